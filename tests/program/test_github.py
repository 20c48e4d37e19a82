import json
import subprocess
from pathlib import Path

import pytest
from conftest import MEASURE, Repo, ask, many_nights, night, result_file, run, write, write_nights
from mock_github import GitHub

MATRIX = {"matrix": {
    "axes": {"model": {"values": ["net1", "work"], "default": ["net1"]}, "dtype": {"values": ["half", "full"]},
             "device": {"aliases": {"phone": "pool/1", "tablet": "pool/2"}, "default": ["phone"]}},
    "exclude": [{"model": "work", "dtype": "half"}], "triggers": {"ciflow/tablet/*": {"device": "tablet"}}}}


def publish(hub, *args, code=0):
    done = run("publish", *args, "--pause", 0.001, env=hub.env, code=code)
    assert "hush" not in done.stdout + done.stderr
    return done


def comparison(slowdown=2):
    run("compare", result_file("a.json", {"@all": 1}), result_file("b.json", {"@all": slowdown}), "--save", "c.json")
    return ["c.json", "--pull-request", 2]


@pytest.mark.parametrize("stormy", [False, pytest.param(True, marks=many_nights)])
def test_the_whole_story(hub, stormy):
    commits = Repo().line(26, 10)
    write("regress.yaml", {"repo": "repo", "run": MEASURE, "github": {"labels": ["perf"], "bisection_workflow": "bisect.yml"}})
    if stormy:
        hub.faults["POST"] = [(403, "You have exceeded a secondary rate limit", {}), (429, "", {"retry_after": 0}), "drop",
                              (502, "", {}), None, "502 after"]
        hub.faults["GET"] = ["drop", (403, "", {"x_ratelimit_remaining": 0, "x_ratelimit_reset": 1}),
                             (301, "", {"location": "/api/v3/repos/o/moved/issues"})]
    for folder in write_nights(26, ["work"], 10, commits, last_slow=17):
        run("nightly", "--benchmark-dir", folder, "--save", "signals.json")
        publish(hub, "signals.json"), publish(hub, "signals.json")
        if hub.dispatches and not Path("work").exists():
            run("bisect", "--config", hub.dispatches[0][1]["inputs"]["issue_name"] + "/config.yaml", "--work-dir", "work")
            publish(hub, "work/result.json"), publish(hub, "work/result.json")
    [issue] = hub.issues[3:]
    assert (issue["state"], issue["labels"]) == ("closed", [{"name": "perf"}, {"name": "regress"}])
    assert issue["title"].startswith("work got worse")
    assert [name for name, _ in hub.dispatches] == ["bisect.yml"]
    assert [comment["issue"] for comment in hub.comments] == [4, 4, 10, 4] and commits[10][:10] in hub.comments[1]["body"]
    assert [token for _, token in hub.messages] == [None] * 3 and set(hub.tokens) == {"Bearer hush"}
    assert not hub.faults["POST"] and not hub.faults["GET"]


def two_signals(*flags):
    """A slowdown of b0 and a speed-up of b1, both young enough for an issue."""
    steps = {0: (15, 1.3), 1: (17, 0.7)}
    folders = [night(number, lambda b, n: steps[b][1] if b in steps and n >= steps[b][0] else 1) for number in range(1, 21)]
    run("history", "add", "--db", "h.db", *folders)
    run("nightly", "--db", "h.db", "--save", "signals.json")
    return ["signals.json", *flags]


@pytest.mark.parametrize("user", [{"login": "app[bot]", "type": "Bot"}, {"login": "ci", "type": "User"}])
@pytest.mark.parametrize("has_database", [True, False])
def test_dropped_labels_bring_no_second_issue(hub, user, has_database):
    hub.drops_labels, hub.user = True, user
    arguments = two_signals()
    if not has_database:
        Path("h.db").unlink()
    for _ in range(3):
        publish(hub, *arguments)
    assert len(hub.issues[3:]) == 2


def test_a_remembered_issue_is_found_without_its_marker_and_stays_deleted(hub):
    publish(hub, *two_signals())
    hub.issues[3].update(body="Edited", labels=[])
    hub.issues[4]["state"] = "deleted"
    publish(hub, "signals.json")
    assert len(hub.issues[3:]) == 2


def test_a_refused_dispatch_holds_up_nothing_and_is_made_up_for(hub):
    arguments = two_signals("--workflow", "w.yml", "--send-config")
    hub.grants["hush"] = {"issues": "write"}
    assert "actions: write" in publish(hub, *arguments, code=3).stderr and len(hub.issues[3:]) == 2 and not hub.comments
    hub.grants["hush"] = {"issues": "write", "actions": "write"}
    publish(hub, *arguments), publish(hub, *arguments)
    assert len({body["inputs"]["config"] for _, body in hub.dispatches}) == len(hub.dispatches) == 2


def test_a_bisection_whose_job_is_lost_starts_again_but_not_for_ever(hub):
    write("regress.yaml", {"github": {"issues": "regressions"}})
    arguments = two_signals("--workflow", "w.yml", "--send-config")
    for _ in range(5):
        publish(hub, *arguments)
        hub.runs[-1].update(status="completed", conclusion="cancelled")
    [issue] = hub.issues[3:]
    assert "worse" in issue["title"] and len(hub.dispatches) == 3 and "not started again" in hub.said_on(issue)


@pytest.mark.parametrize("action, verdict", [
    ({"state": "closed", "state_reason": "not_planned"}, "accepted"), ({"state": "closed", "state_reason": "completed"}, None),
    ({"labels": [{"name": "regress:false-alarm"}]}, "false-alarm")])
def test_triage_on_the_issue_and_its_undoing(hub, action, verdict):
    write("regress.yaml", {"github": {"issues": "regressions"}})
    publish(hub, *two_signals())
    for change, expected in ((action, verdict), ({"state": "open", "labels": []}, None)):
        hub.issues[3].update(change)
        publish(hub, "signals.json")
        signals = ask("triage", "--db", "h.db")["signals"]
        assert [signal["decision"]["verdict"] for signal in signals if signal["decision"]] == [expected] * bool(expected)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "SSL_CERT_DIR"])
def test_a_private_authority(variable, monkeypatch):
    for name in ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    subprocess.run("mkdir trusted && openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out trusted/own.pem -subj /CN=mock "
                   "-addext subjectAltName=IP:127.0.0.1 && openssl rehash trusted", shell=True, check=True, capture_output=True)
    hub = GitHub(("trusted/own.pem", "key"))
    assert "SSL_CERT_FILE" in publish(hub, *comparison(), code=3).stderr and not hub.tokens
    hub.env[variable] = "trusted" if variable.endswith("DIR") else "trusted/own.pem"
    publish(hub, *comparison())
    assert len(hub.comments) == 1
    hub.shutdown()


def test_one_comment_is_kept_up_to_date(hub):
    assert "POST issues/2/comments" in publish(hub, *comparison(), "--dry-run").stdout and not hub.tokens
    publish(hub, *comparison()), publish(hub, *comparison(0.4))
    [comment] = hub.comments
    assert "improved" in comment["body"] and "`@all`" in comment["body"]


def test_a_forks_read_only_token_is_no_failure(hub):
    hub.faults["POST"] = [(403, "Resource not accessible by integration", {})]
    assert "fork" in publish(hub, *comparison()).stderr


def test_retries_are_bounded_and_the_token_stays_home(hub):
    hub.faults["GET"] = [(502, "hush", {})] * 50
    publish(hub, *comparison(), code=3)
    assert len(hub.tokens) == 6
    elsewhere = GitHub()
    hub.faults["GET"] = [(307, "", {"location": elsewhere.url})]
    assert "another host" in publish(hub, *comparison(), code=3).stderr and not elsewhere.tokens
    elsewhere.shutdown()


@pytest.mark.parametrize("event, expected", [
    ({"schedule": "0 0 * * *"}, ["net1 half pool/1", "net1 full pool/1"]),
    ({"ref": "refs/tags/ciflow/tablet/123"}, ["net1 half pool/2", "net1 full pool/2"]),
    ({"inputs": {"model": " all, ", "dtype": "half", "device": "", "other": 1}}, ["net1 half pool/1"])])
def test_matrix_from_the_event(event, expected):
    write("regress.yaml", MATRIX)
    run("matrix", env={"GITHUB_EVENT_PATH": str(write("event.json", event)), "GITHUB_OUTPUT": "out"})
    outputs = {name: json.loads(value) for name, value in (line.split("=", 1) for line in Path("out").read_text().splitlines())}
    assert [f"{job['model']} {job['dtype']} {job['device']}" for job in outputs["include"]] == expected
    assert outputs["model"] == ["net1"]


def test_matrix_errors_and_signals():
    write("regress.yaml", MATRIX)
    assert "Allowed: half, full" in run("matrix", "--input", "dtype=int8", code=2).stderr
    assert "empty" in run("matrix", "--input", "dtype=half", "--input", "model=work", code=2).stderr
    [signal] = ask("nightly", "--benchmark-dir", write_nights(13, ["work"], 12)[-1])["signals"]
    assert [job["model"] for job in ask("matrix", "--signal", signal["id"], "--history", "results")["include"]] == ["work"]
    write("regress.yaml", {"matrix": {"axes": {"a": list(range(17)), "b": list(range(17))}}})
    assert "256" in run("matrix", code=2).stderr


@pytest.mark.parametrize("renamed", [False, True])
def test_an_issues_title_follows_its_signal_until_somebody_changes_it(hub, renamed):
    def publish_night(number):
        run("nightly", folders[number], "--save", "signals.json")
        publish(hub, "signals.json")
    folders = [night(number, lambda b, n: 1 if b > 0 or n < 20 else 1.6 if n < 25 else 1.2) for number in range(31)]
    publish_night(22)
    [issue] = hub.issues[3:]
    assert issue["title"].startswith("b0 got worse: +")
    issue["title"] = "Ours" if renamed else issue["title"]
    publish_night(28), publish_night(30)
    assert "remains" in issue["body"] and (issue["title"] == "Ours" if renamed else issue["title"].endswith("remains"))
