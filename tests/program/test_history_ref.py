"""`history push` and `pull`, against a real bare repository."""

import subprocess
from pathlib import Path

import pytest
from conftest import REGRESS, Repo, ask, many_nights, night, result_file, run, write

REF = "refs/regress/history"


@pytest.fixture(autouse=True)
def repo(scratch):
    repo = Repo()
    repo.commit(code=1)
    repo.git("clone", "-q", "--bare", ".", "../origin.git")
    repo.git("remote", "add", "origin", Path("origin.git").absolute())
    return repo


def sync(verb, db, **more):
    return run("history", verb, "--db", db, "--repo", "repo", **more)


def exported(db):
    return run("history", "export", "--db", db, "--format", "json").stdout


def ids(db):
    return sorted(each["id"] for each in ask("history", "list", "--db", db)["runs"])


def level(b, number):
    return 1.3 if (b < 2 and 14 <= number < 24) or (b == 5 and number >= 19) else 1


def one_signal(db):
    run("history", "add", "--db", db, *[night(number, level) for number in range(1, 18)])
    [signal] = ask("nightly", "--db", db)["signals"]
    return signal


@many_nights
def test_a_clean_machine_every_night_is_as_good_as_one_database():
    for number in range(1, 31):
        folder, db = night(number, level), f"job{number}.db"
        sync("pull", db)
        own, kept = (ask("nightly", folder, "--db", each)["signals"] for each in (db, "kept.db"))
        assert [(s["id"], s["state"], s["benchmarks"]) for s in own] == [(s["id"], s["state"], s["benchmarks"]) for s in kept]
        sync("push", db)
    assert exported("job30.db") == exported("kept.db") and len(ask("triage", "--db", "job30.db")["signals"]) == 2


def test_iterations_come_back_whole_unless_a_setting_thins_them(repo):
    run("history", "add", "--db", "a.db", result_file("gh1/a.json", {"work": 1}, "c1").parent)
    sync("push", "a.db"), sync("pull", "b.db")
    assert exported("a.db") == exported("b.db") and "Pushed 0 runs and 0" in sync("push", "b.db").stdout
    write("regress.yaml", {"history": {"keep_iterations": 4}})
    run("history", "add", "--db", "a.db", result_file("gh2/a.json", {"work": 1}, "c2").parent)
    sync("push", "a.db"), sync("pull", "b.db")
    [whole], [thinned] = (ask("history", "show", "gh2", "--db", db)["runs"][0]["measurements"] for db in ("a.db", "b.db"))
    assert whole["value"] == thinned["value"] and len(exported("b.db")) < len(exported("a.db"))
    assert repo.git("status", "--porcelain") == "" and repo.git("branch") == "* main"


def test_jobs_that_push_at_once_lose_nothing(repo):
    for job in range(8):
        repo.git("clone", "-q", "../origin.git", f"../clone{job}")
        run("history", "add", "--db", f"{job}.db", night(1, level, [job], part=job) / f"{job}.csv", "--run", "shared")
        run("history", "add", "--db", f"{job}.db", night(job + 2, level))
    jobs = [subprocess.Popen([REGRESS, "history", "push", "--db", f"{job}.db", "--repo", f"clone{job}"]) for job in range(8)]
    assert [job.wait() for job in jobs] == [0] * 8
    sync("pull", "all.db")
    assert sorted(each["measurements"] for each in ask("history", "list", "--db", "all.db")["runs"]) == [8] + [12] * 8


def test_edits_and_their_undoing_travel():
    signal = one_signal("a.db")
    sync("push", "a.db"), sync("pull", "b.db")
    edits = [("history", "rename", "b0", "renamed"), ("history", "prune", "--keep", 15), ("triage", "bad-run", "gh5", "--reason", "fan"),
             ("triage", "accept", signal["id"], "--reason", "worth it"), ("triage", "mute", "b7", "--until", "2099-01-01"),
             ("triage", "bad-run", "gh5", "--undo"), ("triage", "accept", signal["id"], "--undo")]
    for number, edit in enumerate(edits):
        run(*edit, "--db", "a.db")
        sync("push", "a.db"), sync("pull", "b.db"), sync("pull", f"new{number}.db")
        views = [(exported(db), ask("triage", "--db", db)) for db in ("a.db", "b.db", f"new{number}.db")]
        assert views[0] == views[1] == views[2], edit


def test_a_decision_and_a_culprit_from_two_jobs_both_stay():
    signal = one_signal("a.db")
    sync("push", "a.db"), sync("pull", "b.db")
    run("triage", "accept", signal["id"], "--reason", "worth it", "--db", "a.db")
    run("triage", "link", signal["id"], "--culprit", "abc1234", "--db", "b.db")
    sync("push", "a.db"), sync("push", "b.db"), sync("pull", "c.db")
    [decision] = [each["decision"] for each in ask("triage", "--db", "c.db")["signals"]]
    assert (decision["verdict"], decision["culprit"]) == ("accepted", "abc1234")


def test_a_lost_ref_deletes_nothing_and_is_filled_again(repo):
    run("history", "add", "--db", "a.db", night(1, level), night(2, level))
    sync("push", "a.db")
    repo.git("push", "-q", "origin", f":{REF}")
    sync("pull", "a.db"), sync("push", "a.db"), sync("pull", "b.db")
    assert ids("a.db") == ids("b.db") == ["gh1", "gh2"]


def test_no_stale_clone_undoes_a_removal_even_if_it_added_the_run_itself(repo):
    for db in ("a.db", "stale.db"):
        run("history", "add", "--db", db, night(1, level), night(2, level))
    sync("push", "a.db")
    run("history", "remove", "gh1", "--db", "a.db")
    repo.git("push", "-q", "origin", f":{REF}")
    sync("push", "stale.db"), sync("push", "a.db"), sync("push", "stale.db"), sync("pull", "new.db")
    assert ids("stale.db") == ids("new.db") == ["gh2"]
    assert repo.git("-C", "../origin.git", "ls-tree", "-r", "--name-only", REF).count("results.0") == 1


def test_two_clones_signals_for_one_step_become_the_older_and_keep_one_issue(hub):
    run("history", "add", "--db", "a.db", *[night(number, level, range(3)) for number in range(1, 14)])
    sync("push", "a.db"), sync("pull", "b.db")
    for number in range(14, 21):
        db = "ab"[number % 2] + ".db"
        run("nightly", night(number, level, range(3)), "--db", db, "--save", "s.json")
        run("publish", "s.json", "--pause", 0, env=hub.env)
    [older], [younger] = (ask("triage", "--db", db)["signals"] for db in ("a.db", "b.db"))
    assert older["id"] != younger["id"]
    run("triage", "link", younger["id"], "--culprit", "c14", "--db", "b.db")
    sync("push", "a.db"), sync("push", "b.db")
    [one] = ask("nightly", night(21, level, range(3)), "--db", "b.db", "--save", "s.json")["signals"]
    assert (one["id"], one["state"], one["start"], one["end"], one["decision"]["culprit"]) == (older["id"], "ongoing", "c13", "c14", "c14")
    run("publish", "s.json", "--pause", 0, env=hub.env)
    assert [issue["state"] for issue in hub.issues[3:]] == ["open", "closed"]
    assert ask("triage", "accept", younger["id"], "--reason", "known", "--db", "b.db")["signal"] == older["id"]


def test_one_suspicion_that_two_clones_confirm_as_two_changes_is_told_once_by_each():
    def judge(db, number, slow):
        levels = lambda b, n: 1.3 if b in slow else 1  # noqa: E731
        signals = ask("nightly", night(number, levels), "--db", db)["signals"]
        return [s["benchmarks"][0]["benchmark"] for s in signals if s["state"] == "new"]

    run("history", "add", "--db", "a.db", *[night(number, lambda b, n: 1) for number in range(1, 20)])
    judge("a.db", 20, [0, 1])
    sync("push", "a.db"), sync("pull", "b.db")
    for db, first, slow in (("a.db", 21, 0), ("b.db", 31, 1)):
        assert [name for number in range(first, first + 4) for name in judge(db, number, [slow])] == [f"b{slow}"]
    sync("push", "b.db"), sync("push", "a.db")
    assert "b0" not in [name for number in range(35, 38) for name in judge("a.db", number, [1])]


@many_nights
def test_a_remote_that_is_slow_is_waited_for_and_one_that_is_silent_is_not(repo):
    run("history", "add", "--db", "a.db", night(1, level))
    awake = Path("awake").absolute()
    repo.git("config", "remote.origin.uploadpack", f"test -e {awake} || {{ touch {awake}; sleep 60; }}; git upload-pack")
    assert "Pushed 1 run" in sync("push", "a.db").stdout
    repo.git("config", "remote.origin.uploadpack", "sleep 60; git upload-pack")
    assert "no answer" in sync("push", "a.db", code=3).stderr


def test_a_lock_that_stays_is_named():
    run("history", "add", "--db", "a.db", night(1, level))
    write(f"origin.git/{REF}.lock", "")
    assert "history.lock" in sync("push", "a.db", code=3).stderr


def test_what_is_not_a_history_of_this_format_is_left_alone(repo):
    run("history", "add", "--db", "a.db", night(1, level))
    assert "something else" in run("history", "push", "--db", "a.db", "--repo", "repo", "--ref", "refs/heads/main", code=2).stderr
    repo.git("push", "-q", "origin", f"{repo.commit(**{'regress-history': 99})}:{REF}")
    assert "newer format 99" in sync("pull", "a.db", code=2).stderr


def test_a_refused_push_is_an_error_and_can_be_repeated():
    run("history", "add", "--db", "a.db", night(1, level))
    write("origin.git/hooks/pre-receive", "#!/bin/sh\necho closed today; exit 1\n").chmod(0o755)
    assert "closed today" in sync("push", "a.db", code=3).stderr
    Path("origin.git/hooks/pre-receive").unlink()
    assert "Pushed 1 run" in sync("push", "a.db").stdout
