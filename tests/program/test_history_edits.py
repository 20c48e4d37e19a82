"""Commands that change a history do just what was meant, and those that look change nothing."""

import json
from pathlib import Path

import pytest
from conftest import MEASURE, Repo, ask, night, result_file, run, write

DB = ["--db", "h.db"]


def flat(b, number):
    return 1


def step(b, number):
    return 1.3 if b == 0 and number >= 20 else 1


def stored(field="id"):
    return [one[field] for one in ask("history", "list", *DB)["runs"]]


def judge(number, level, *flags):
    return ask("nightly", night(number, level), *DB, *flags)


def states(answer):
    return [(signal["id"], signal["state"]) for signal in answer["signals"]]


def told(level=step, last=22):
    run("history", "add", *DB, *[night(n, level) for n in range(1, 20)])
    [signal] = [s for n in range(20, last + 1) for s in judge(n, level)["signals"] if s["state"] == "new"]
    return signal["id"]


def refused(*words):
    before = Path("h.db").read_bytes()
    message = run(*words, *DB, code=2).stderr
    assert Path("h.db").read_bytes() == before
    return message


def test_a_name_that_fits_several_runs_deletes_none():
    for number, commit in enumerate(["abcd1", "abcd2", "ffff", "ffff"], 1):
        run("history", "add", *DB, night(number, flat, commit=commit) / "a.csv", "--run", number + 1)
    assert "id:2 or number:2" in refused("history", "remove", 2)
    assert "id:2 or number:2" in refused("triage", "bad-run", 2, "--reason", "fan")
    assert "commit:abcd1 or commit:abcd2" in refused("history", "remove", "abcd", "--all")
    assert "--all" in refused("history", "remove", "ffff")
    refused("history", "remove", "id:2", "nothing")
    assert [one["commit"] for one in ask("history", "remove", *DB, "id:2", "number:1")["runs"]] == ["abcd1"]
    assert "Removed 2 runs" in run("history", "remove", *DB, "ffff", "--all").stdout
    assert stored("commit") == ["abcd2"]


@pytest.mark.parametrize("words", [["remove", "gh2"], ["prune", "--keep", 1], ["rename", "b0", "new"]])
def test_a_dry_run_says_the_same_and_changes_nothing(words):
    run("history", "add", *DB, *[night(n, flat) for n in range(1, 4)])
    before = Path("h.db").read_bytes()
    planned = ask("history", *words, *DB, "--dry-run")
    assert Path("h.db").read_bytes() == before
    assert planned | {"dry_run": False} == {"dry_run": False} | ask("history", *words, *DB) and Path("h.db").read_bytes() != before


def test_pruning_counts_each_branchs_good_runs_and_leaves_no_gap():
    for numbers, flags in ((range(1, 5), []), (range(5, 8), ["--branch", "main"]), ([8], ["--branch", "topic"])):
        run("history", "add", *DB, *[night(n, flat) for n in numbers], *flags)
    run("triage", "bad-run", "gh7", *DB, "--reason", "fan")
    for keep, left in ((3, [3, 4, 5, 6, 7, 8]), (1, [6, 7, 8])):
        run("history", "prune", *DB, "--keep", keep)
        assert stored() == [f"gh{n}" for n in left]
    assert "every run" in refused("history", "prune", "--before", "2099-01-01")
    run("history", "prune", *DB, "--before", "2099-01-01", "--branch", "topic")
    assert stored() == ["gh6", "gh7"]


def test_a_rename_spares_later_results_and_can_be_undone():
    points = lambda: {s["benchmark"]: s["points"] for s in ask("detect", *DB)["series"]}  # noqa: E731
    run("history", "add", *DB, *[night(n, flat, [0, 1]) for n in range(1, 4)])
    assert "side by side" in refused("history", "rename", "b0", "b1")
    run("history", "rename", *DB, "b0", "first b0")
    assert ask("history", "add", *DB, "gh1", night(4, flat, [0, 1]))["added"] == 1
    assert points() == {"first b0": 3, "b0": 1, "b1": 4}
    run("history", "rename", *DB, "b0", "first b0", "--undo")
    assert points() == {"b0": 4, "b1": 4}


def test_looking_writes_nothing_and_leads_to_no_issue():
    small = lambda b, number: 1.04 if b == 0 and number >= 20 else 1  # noqa: E731
    write("regress.yaml", "min_effect: 10")
    run("history", "add", *DB, *[night(n, small) for n in range(1, 25)])
    before = Path("h.db").read_bytes()
    assert ask("triage", *DB, "--min-effect", 1)["signals"]
    for words in (["report", "--min-effect", 1], ["detect"], ["backtest"], ["noise"], ["compare", "gh24"], ["history", "export"]):
        run(*words, *DB)
    assert Path("h.db").read_bytes() == before and not judge(25, small)["signals"]
    assert "history itself" in refused("history", "export", "--out", "h.db")


def test_each_fact_has_its_own_undo():
    signal = told()
    run("triage", "accept", signal, *DB, "--reason", "known", "--issue", 7, "--culprit", "c20")
    for words, left in ((["link", "--issue", 7], ("accepted", None, "c20")), (["accept"], ("linked", None, "c20")), (["link"], None)):
        run("triage", *words, signal, *DB, "--undo")
        decision = ask("triage", *DB)["signals"][0]["decision"]
        assert (decision and (decision["verdict"], decision["issue"], decision["culprit"])) == left
    assert "no signal" in refused("triage", "accept", "nothing", "--undo")


@pytest.mark.parametrize("edit", [["history", "remove"], ["triage", "bad-run", "--reason", "fan"]])
def test_a_signal_without_its_runs_is_withdrawn_and_returns_with_them(edit, hub):
    def publish():
        answer = ask("nightly", *DB, "--save", "s.json")
        run("publish", "s.json", "--pause", 0, env=hub.env)
        return answer

    signal = told()
    publish()
    for number in (20, 21, 22):
        run(*edit, f"gh{number}", *DB)
    answer = publish()
    assert (answer["signals"], answer["withdrawn"], hub.issues[-1]["state"]) == ([], [signal], "closed")
    for number in (20, 21, 22):
        run(*(["history", "add"] if edit[1] == "remove" else [*edit, "--undo"]), f"gh{number}", *DB)
    judge(23, step)
    assert states(publish()) == [(signal, "ongoing")] and [issue["state"] for issue in hub.issues[3:]] == ["open"]


def test_a_signal_on_figures_that_were_corrected_is_withdrawn():
    signal = told()
    run("history", "remove", *DB, "gh20", "gh21", "gh22")
    run("history", "add", *DB, *[night(n, flat) for n in (20, 21, 22)])
    answer = judge(23, flat)
    assert (answer["signals"], answer["withdrawn"]) == ([], [signal])


def test_two_signals_stay_two_when_the_run_between_them_goes():
    twice = lambda b, number: (1.3 if b == 0 and number >= 20 else 1) * (1.5 if b == 0 and number >= 26 else 1)  # noqa: E731
    run("history", "add", *DB, *[night(n, twice) for n in range(1, 20)])
    before = [states(judge(n, twice)) for n in range(20, 31)][-1]
    run("history", "remove", *DB, *[f"gh{n}" for n in range(20, 26)])
    assert len(before) == 2 and [sorted(states(judge(n, twice))) for n in (31, 32)] == [sorted(before)] * 2


def test_a_bad_run_withdraws_nothing_that_was_pruned():
    signal = told(last=26)
    run("history", "prune", *DB, "--keep", 4)
    judge(27, step)
    run("triage", "bad-run", "gh23", *DB, "--reason", "fan")
    assert states(judge(28, step)) == [(signal, "ongoing")]


def test_a_benchmark_that_is_still_missing_stays_a_signal():
    run("history", "add", *DB, *[night(n, flat) for n in range(1, 10)])
    before = [states(ask("nightly", night(n, flat, range(11)), *DB)) for n in range(10, 16)][-1]
    run("triage", "bad-run", "gh10", *DB, "--reason", "fan")
    assert len(before) == 1 and states(ask("nightly", *DB)) == before


def test_a_bad_run_is_of_one_branch():
    for branch in ("main", "topic"):
        run("history", "add", *DB, night(1, flat), "--branch", branch)
    assert "--branch" in refused("triage", "bad-run", "gh1", "--reason", "fan")
    run("triage", "bad-run", "gh1", *DB, "--reason", "fan", "--branch", "topic")
    assert stored("bad") == [None, "fan"]


def test_a_signal_follows_a_rename_and_its_undoing():
    signal = told(last=26)
    for number, flags, name in ((27, [], "new"), (28, ["--undo"], "b0")):
        run("history", "rename", *DB, "b0", "new", *flags)
        folder = night(number, step, range(1, 12))
        run("triage", "bad-run", f"gh{number - 8}", *DB, "--reason", "so that the signal is stored again")
        [after] = ask("nightly", folder, *DB)["signals"]
        assert after["id"] == signal and [member["benchmark"] for member in after["benchmarks"]] == [name]


def test_a_signal_that_other_runs_bear_out_stays():
    signal = told(last=26)
    for number in (19, 20, 21):
        run("triage", "bad-run", f"gh{number}", *DB, "--reason", "fan")
    [after] = judge(27, step)["signals"]
    assert (after["id"], after["state"], after["start"], after["end"]) == (signal, "ongoing", "c18", "c22")
    assert [event["stage"] for event in after["events"]] == ["suspected", "confirmed", "told"]


def test_a_decision_holds_on_every_branch_that_shares_the_runs_but_a_recovery_does_not():
    run("history", "add", *DB, *[night(n, step) for n in range(1, 24)])
    [signal] = judge(24, step, "--branch", "topic")["signals"]
    run("triage", "accept", signal["id"], *DB, "--reason", "known")
    assert (signal["id"], "recovered") in [states(judge(n, flat, "--branch", "topic")) for n in range(25, 29)][-1]
    [on_main] = judge(29, step, "--branch", "main")["signals"]
    assert (on_main["id"], on_main["state"], on_main["decision"]["verdict"]) == (signal["id"], "ongoing", "accepted")


def test_run_measures_again_what_the_branch_lacks():
    Repo().commit(level=1)

    def measure(milliseconds, branch="main"):
        write("now", str(milliseconds))
        script = MEASURE.replace("cat level", f"cat {Path.cwd()}/now")
        return ask("run", *DB, "--repo", "repo", "--run", script, "--repeats", 1, "--branch", branch)["measured"]

    assert (measure(100), measure(200)) == (1, 0)
    run("history", "remove", *DB, 1)
    assert measure(300) == 1
    run("triage", "bad-run", 2, *DB, "--reason", "fan")
    assert (measure(400), measure(500, "topic")) == (1, 1)
    runs = ask("history", "show", *DB, *stored("number"))["runs"]
    assert [(one["branch"], int(one["measurements"][0]["value"])) for one in runs] == [("main", 300), ("main", 400), ("topic", 500)]


@pytest.mark.parametrize("form", ["csv", "json", "v3"])
@pytest.mark.parametrize("dated", [False, True])
def test_every_export_reads_back_as_the_same_runs(form, dated):
    when = ["--time", "2025-03-01T10:00:00.25Z"] if dated else []
    run("history", "add", *DB, result_file("a.json", {"=1+1": 1, "latency_ms": 2}), "--cpu", 'a "big", one', *when)
    for branch in ("main", "topic"):
        run("history", "add", *DB, result_file("b.json", {"work": 1, "rest": 2}, "c1"), "--run", "nightly, 7", "--branch", branch, *when)
    table = 'benchmark,Host Name,unit,status,value\n"two\nlines",x,widgets,ok,3\n"two\nlines",x,widgets,ok,3\nbroken,y,ms,timeout,\n'
    run("history", "add", *DB, write("c.csv", table), "--commit", "c2", *when)
    run("history", "export", *DB, "--format", form, "--out", "all")
    assert ask("history", "add", *DB, "all")["added"] == 0
    run("history", "add", "--db", "copy.db", "all")

    def essence(db):
        runs = json.loads(run("history", "export", "--db", db, "--format", "json").stdout)["history"]
        for one in runs:
            del one["source"], one["format"]
            for result in one["measurements"] * (form != "json"):
                result["value"] = [trial["centre"] for trial in result.pop("trials")] or [result["value"]]
        return runs

    assert essence("copy.db") == essence("h.db") and len(essence("h.db")) == 4
