"""From `regress init` to closed issues, by running the workflows' own steps."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from conftest import REGRESS, ROOT, Repo, ask, many_nights, run, write
from mock_actions import Actions

# Each benchmark reports its file's figure, with noise of 0.3% that is new in every run. One whose file holds 0 fails.
BENCH = """#!/bin/sh
count=$(($(cat "$COUNTER") + 1)); echo $count >"$COUNTER"
[ "$count" != "$STALL_AT" ] || sleep 100
awk -v seed=$count -v machine="${MACHINE:-1}" 'BEGIN { srand(seed); print "benchmark,value,unit,status" }
  { print FILENAME "," $1 * machine * (1 + (rand() + rand() + rand() - 1.5) * 0.006) ",ms," ($1 ? "ok" : "failed") }' \\
  parse print sort search >"$REGRESS_OUTPUT"
"""


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setenv("COUNTER", str(write("counter", "0").absolute()))
    repo = Repo()
    repo.commit(parse=10, print=20, sort=30, search=40, **{"bench.sh": BENCH})
    run("init", "repo", "--run", "sh bench.sh", "--measure", "results", "--action", "o/regress@v1")
    repo.commit("Add the benchmarks' workflow")
    repo.origin = Path("origin.git").absolute()
    repo.git("clone", "-q", "--bare", ".", repo.origin)
    return repo


def land(project, **files):
    """A day's five commits; gives the one that changed each file."""
    changes = iter(files.items())
    found = {}
    for place in range(5):
        change = dict([next(changes)]) if place % 2 and len(found) < len(files) else {}
        found |= dict.fromkeys(change, project.commit(**change, notes=project.git("rev-parse", "HEAD")))
    project.git("push", "-q", project.origin, "main")
    return found


def test_forty_nights(hub, project):
    actions = Actions(hub, project.origin, project.path / ".github/workflows/benchmarks.yml")
    hub.drops_labels = True
    culprits, failed_nights = {}, []
    for night in range(40):
        culprits |= land(project, **{20: {"parse": 12, "sort": 0}}.get(night, {}))
        if night == 30:
            land(project, parse=10, sort=30)
        # A failure is announced on its third night, so after this outage both signals are published at once.
        hub.faults["POST"] = [(422, "Validation Failed", {})] * 9 if night in (20, 21) else []
        passed, log = actions.run(actions.trigger("schedule"))
        failed_nights += [] if passed else [(night, log)]
        hub.faults["POST"] = []
        if len(actions.queued()) == 2:
            # The slowdown's bisection is cut off, and goes on with a machine that is slower by as much.
            [slowdown] = [run for run in actions.queued() if "parse" in run["context"]["inputs"]["config"]]
            actions.edit = lambda script: script.replace("--stop-after 5h", "--stop-after 4s")
            passed, log = actions.run(slowdown, STALL_AT=str(int(Path("counter").read_text()) + 5))
            assert passed and "ran out of time" in log, log
            actions.edit = lambda script: script
        while actions.queued():
            passed, log = actions.run(actions.queued()[0], MACHINE="1.2")
            assert passed, log
        if night == 29:
            assert [issue["state"] for issue in hub.issues[3:]] == ["open", "open"]

    assert [night for night, _ in failed_nights] == [20, 21], failed_nights
    assert len(hub.dispatches) == 3 and not any(run["conclusion"] == "cancelled" for run in hub.runs)
    for name in culprits:
        [issue] = [issue for issue in hub.issues[3:] if name in issue["title"]]
        assert issue["state"] == "closed"
        assert f"The culprit is {culprits[name][:10]}" in issue["body"] and culprits[name][:10] in issue["title"]
    first, second = [journal for key, journal in actions.cache.items() if key.startswith(next(iter(actions.cache))[:48])]
    assert second.startswith(first) and len(second) > len(first)

    run("history", "pull", "--db", "kept.db", "--repo", "repo", "--remote", project.origin)
    assert len(ask("history", "list", "--db", "kept.db")["runs"]) == 40
    assert all(f'"culprit":"{commit}"' in actions.artifacts["dashboard.html"] for commit in culprits.values())


def open_pull_request(hub, project, source="o/r", **files):
    """Gives what runs the gate on it."""
    project.git("checkout", "-qb", "topic")
    project.commit(**files, notes="new")
    project.git("checkout", "-q", "--detach", "main")
    project.git("merge", "-q", "--no-ff", "topic", "-m", "Merge")
    project.git("push", "-q", "--no-verify", project.origin, "main", "HEAD:refs/pull/2/merge")
    actions = Actions(hub, project.origin, project.path / ".github/workflows/benchmarks-pull-request.yml")
    pull = {"number": 2, "state": "open", "head": {"sha": project.git("rev-parse", "topic"), "repo": {"full_name": source}}}
    hub.pulls.append(pull)

    def gate(*labels):
        pull["labels"] = [{"name": label} for label in labels]
        started = actions.trigger("pull_request", ref="refs/pull/2/merge", event={"pull_request": pull})
        return started and actions.run(started)
    return gate


@pytest.mark.parametrize("level, passes", [(10, True), (13, False)])
def test_the_pull_request_gate(hub, project, level, passes):
    passed, log = open_pull_request(hub, project, parse=level)()
    [comment] = hub.comments
    assert passed == passes and ("`parse`" in comment["body"] or passes), log


def nights(hub, project, count):
    actions = Actions(hub, project.origin, project.path / ".github/workflows/benchmarks.yml")
    for _ in range(count):
        land(project)
        passed, log = actions.run(actions.trigger("schedule"))
        assert passed, log
    return actions


def test_the_gate_uses_the_nights_history(hub, project):
    nights(hub, project, 6)
    passed, log = open_pull_request(hub, project)()
    assert passed and "The base was not built" in hub.said_on({"number": 2}), log


@many_nights
@pytest.mark.parametrize("later, is_accepted", [({}, True), ({"parse": 20}, False), ({"sort": 45}, False)])
def test_what_a_label_accepts_gets_no_issue(hub, project, later, is_accepted):
    nights(hub, project, 8)
    gate = open_pull_request(hub, project, parse=13)
    assert not gate()[0] and gate("regress:accepted")[0]
    assert "### Passed\n\nA maintainer has accepted parse" in hub.said_on({"number": 2})
    hub.pulls[0].update(state="closed", merged_at="2025-01-01T00:00:00Z", merge_commit_sha=project.git("rev-parse", "HEAD"))
    project.git("checkout", "-qB", "main")
    project.commit(**later)
    actions = nights(hub, project, 3)
    assert (len(hub.issues) == 3 and not actions.queued()) == is_accepted
    run("history", "pull", "--db", "kept.db", "--repo", "repo", "--remote", project.origin)
    assert ("accepted on pull request 2" in run("triage", "--db", "kept.db", "--format", "json").stdout) == is_accepted


def test_a_fork_gets_its_comment_from_a_job_without_its_code(hub, project):
    passed, log = open_pull_request(hub, project, source="stranger/r", parse=13)()
    assert not passed and not hub.comments, log
    actions = Actions(hub, project.origin, project.path / ".github/workflows/benchmarks-comment.yml")
    assert "checkout" not in str(actions.workflow)

    def follow(source):
        ended = {"id": 1, "event": "pull_request", "conclusion": "failure", "head_sha": hub.pulls[0]["head"]["sha"],
                 "head_repository": {"full_name": source}}
        started = actions.trigger("workflow_run", event={"workflow_run": ended})
        return started and actions.run(started)[0]
    assert follow("o/r") is None and follow("other/r") and not hub.comments
    assert follow("stranger/r") and "### Failed" in hub.said_on({"number": 2})
    # The pull request's code may have written the file.
    signal = {"id": "a", "state": "new", "decision": None, "age": 0, "title": "t", "markdown": "m"}
    hub.artifacts["comparison", "1"] = "comparison.json", json.dumps({"signals": [signal], "markdown": "@all <img> [a](https://b) #1"})
    assert follow("stranger/r") and len(hub.issues) == 3
    assert not any(part in hub.said_on({"number": 2}) for part in ("@all", "<img", "](", "://", "#1", "Failed"))


def test_a_dear_gate_starts_by_a_label(hub, project):
    (project.path / ".github/workflows/benchmarks-pull-request.yml").unlink()
    run("init", "repo", "--action", "o/regress@v1", "--start-label", "run: benchmarks")
    project.commit()
    gate = open_pull_request(hub, project, parse=13)
    assert gate() is None and gate("other") is None and gate("run: benchmarks")[0] is False


def keep_in_lfs(server, project):
    """Moves the figure of `parse` to Git LFS, on a server that also has the figure 13."""
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "parse")
    project.git("add", "--renormalize", ".")
    project.commit()
    server.large_files = {hashlib.sha256(content).hexdigest(): content for content in (b"10", b"13")}


def test_the_gate_gets_private_large_files_and_the_pull_request_gets_no_token(hub, project):
    hub.is_private = True
    keep_in_lfs(hub, project)
    seen = Path("seen").absolute()
    look = f'{{ env; git -C "$RUNNER_TEMP/workspace" config --list; }} >{seen}\n'
    passed, log = open_pull_request(hub, project, parse=13, **{"bench.sh": BENCH + look})()
    assert not passed and "`parse`" in hub.said_on({"number": 2}), log
    assert "remote.origin.url" in seen.read_text()
    assert not any(secret in seen.read_text() + log for token in hub.tokens for secret in token.split()[1:])


def test_another_server_of_large_files_gets_no_token(hub, elsewhere, project):
    keep_in_lfs(elsewhere, project)
    passed, log = open_pull_request(hub, project, **{".lfsconfig": f"[lfs]\nurl = {elsewhere.url}/o/r.git/info/lfs\n"})()
    assert passed and set(elsewhere.tokens) == {None}, log


def test_a_night_gets_private_large_files(hub, project):
    hub.is_private = True
    keep_in_lfs(hub, project)
    project.git("push", "-q", "--no-verify", project.origin, "main")
    actions = Actions(hub, project.origin, project.path / ".github/workflows/benchmarks.yml")
    passed, log = actions.run(actions.trigger("schedule"))
    assert passed and any(str(token).startswith("basic") for token in hub.tokens), log


def test_the_gitlab_example(project):
    job = yaml.safe_load((ROOT / "examples" / "gitlab-ci.yml").read_text())["benchmarks"]
    env = {**os.environ, "HISTORY_REMOTE": str(project.origin), "PATH": f"{Path(REGRESS).parent}:{os.environ['PATH']}"}
    codes = []
    for night in range(13):
        found = land(project, **({"parse": 13} if night == 11 else {}))
        project.git("clone", "-q", project.origin, Path(f"job{night}").absolute())
        codes.append([subprocess.run(["sh", "-ec", "\n".join(job[part])], cwd=f"job{night}", env=env).returncode
                      for part in ("script", "after_script")])
        if found:
            assert found["parse"] in Path(f"job{night}/public/bisection.html").read_text()
    assert codes == [[0, 0]] * 11 + [[1, 0], [0, 0]]
    assert Path("job12/public/index.html").exists()
