import random
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from conftest import FIXTURES, MEASURE, REGRESS, Repo, ask, result_file, run, write_nights

DB = ["--db", "h.db"]


def stored():
    return ask("history", "list", *DB)["runs"]


def test_the_database_gives_the_verdicts_that_folders_give():
    for night in write_nights(14, ["work"], 9):
        from_folders = ask("nightly", "--benchmark-dir", night)["signals"]
        assert ask("nightly", "--benchmark-dir", night, *DB)["signals"] == from_folders
    assert from_folders[0]["state"] == "ongoing"
    assert ask("detect", *DB) == ask("detect", "results")


def test_adding_twice_changes_nothing_and_a_new_trial_joins():
    nights = write_nights(3, ["work"], 9)
    assert ask("history", "add", *DB, *nights)["added"] == 3
    before = Path("h.db").read_bytes()
    assert ask("history", "add", *DB, "results")["added"] == 0 and Path("h.db").read_bytes() == before
    result_file(f"{nights[0]}/again.json", {"work": 1})
    run("history", "add", *DB, nights[0])
    trials = {m["benchmark"]: m["trials"] for m in ask("history", "show", *DB, "gh95")["runs"][0]["measurements"]}
    assert trials.pop("work") == 2 and set(trials.values()) == {1}


def test_rename_remove_and_prune():
    run("history", "add", *DB, *write_nights(6, ["old"], 99))
    run("history", "add", *DB, result_file("gh200/a.json", {"new": 1}).parent)
    run("history", "rename", *DB, "old", "new")
    assert ask("detect", *DB, "--filter", "new")["series"][0]["points"] == 7
    run("history", "remove", *DB, "gh100"), run("history", "prune", *DB, "--keep", 3)
    assert [one["id"] for one in stored()] == ["gh98", "gh99", "gh200"]


def test_thirty_jobs_add_at_once_and_kills_lose_nothing_acknowledged():
    rng = random.Random(1)
    jobs = [subprocess.Popen([REGRESS, "history", "add", *DB, result_file(f"{job}.json", {f"b{job}": 1})], stdout=subprocess.DEVNULL,
                             env={"GITHUB_RUN_ID": "7", "GITHUB_SHA": "abc"}) for job in range(36)]
    for job in jobs[30:]:
        time.sleep(rng.uniform(0, 0.02))
        job.kill()
    done = {f"b{number}" for number, job in enumerate(jobs) if job.wait() == 0}
    [night] = ask("history", "show", *DB, "gh7")["runs"]
    assert len(done) >= 30 and done <= {m["benchmark"] for m in night["measurements"]}


def test_the_first_format_opens_whole_and_a_newer_one_is_left_alone():
    shutil.copy(FIXTURES / "stored" / "history-1.sqlite", "h.db")
    assert [one["bad"] for one in stored()] == [None, None, None, "the fan failed"]
    assert ask("history", "show", *DB, 1)["runs"][0]["measurements"][0]["samples"] == 12
    assert ask("triage", *DB)["signals"][0]["decision"]["reason"] == "on purpose"
    sqlite3.connect("h.db").execute("PRAGMA user_version = 99").connection.close()
    before = Path("h.db").read_bytes()
    assert "newer format" in run("history", "add", *DB, result_file("a.json", {"a": 1}), code=2).stderr
    assert Path("h.db").read_bytes() == before


def test_ancestry_orders_late_results_and_finds_the_merge_base():
    repo = Repo()
    commits = repo.line(16, 99)
    for order, night in enumerate(random.Random(1).sample(range(16), 16)):
        run("history", "add", *DB, result_file(f"gh{order}/a.json", {"work": 1.5 if night >= 10 else 1}, commits[night]).parent)
    [change] = ask("detect", *DB, "--repo", "repo")["series"][0]["changes"]
    assert change["commit"] == commits[10]
    repo.git("checkout", "-q", commits[8])
    result_file("branch.json", {"work": 1.08}, repo.commit(x=1))
    [row] = ask("compare", "branch.json", *DB, "--repo", "repo")["comparisons"]
    assert (row["verdict"], row["noise_from"]) == ("regressed", "history")


@pytest.mark.parametrize("decision", [["false-alarm", "ID", "--reason", "noise"], ["mute", "wo*", "--until", "2999-01-01"]])
def test_what_is_decided_never_fires(decision):
    nights = write_nights(18, ["work"], 12)
    run("history", "add", *DB, *nights[:13])
    [suspected] = ask("triage", *DB)["signals"]
    run("triage", *[suspected["id"] if word == "ID" else word for word in decision], *DB)
    assert not [s for night in nights[13:] for s in ask("nightly", "--benchmark-dir", night, *DB)["signals"] if s["state"] == "new"]


def test_a_decision_outlives_a_rename():
    run("history", "add", *DB, *write_nights(18, ["old"], 12))
    [before] = ask("triage", *DB)["signals"]
    run("triage", "accept", before["id"], *DB, "--reason", "on purpose")
    run("history", "rename", *DB, "old", "new")
    [after] = ask("triage", *DB)["signals"]
    assert (after["id"], after["decision"]["reason"], after["benchmarks"][0]["benchmark"]) == (before["id"], "on purpose", "new")


def test_a_bisection_records_its_culprit():
    commits = Repo().line(14, 9)
    for night in write_nights(14, ["work"], 9, commits):
        if any(s["state"] == "new" for s in ask("nightly", "--benchmark-dir", night, *DB, "--out", "b.yaml")["signals"]):
            run("bisect", "--config", "b.yaml", "--repo", "repo", "--run", MEASURE, *DB)
    assert ask("triage", *DB)["signals"][0]["decision"]["culprit"] == commits[9]


def test_export_keeps_iterations_and_formulas_stay_text():
    run("history", "add", *DB, *write_nights(3, ["=1+1"], 9))
    assert ",'=1+1," in run("history", "export", *DB).stdout
    run("history", "export", *DB, "--format", "json", "--out", "all.json")
    run("history", "add", "--db", "copy.db", "all.json")
    first, second = (ask("history", "show", "--db", name, 3)["runs"][0] for name in ("h.db", "copy.db"))
    assert (first["commit"], first["measurements"]) == (second["commit"], second["measurements"])


def test_commands_that_only_record_something_answer_in_json_too():
    nights = write_nights(12, ["slow"], 8)
    run("history", "add", "--db", "h.db", *nights)
    signal = ask("triage", "--db", "h.db")["signals"][0]["id"]
    assert ask("triage", "accept", signal, "--db", "h.db", "--reason", "known") == {"schema": 1, "signal": signal, "verdict": "accepted"}
    assert ask("triage", "bad-run", "gh96", "--db", "h.db", "--reason", "fan")["bad"] == "fan"
    assert ask("triage", "mute", "s*", "--db", "h.db", "--until", "2099-01-01")["until"] == "2099-01-01T00:00:00Z"
    assert ask("report", "--db", "h.db")["out"] == "index.html"
    assert sorted(len(ask("noise", "--db", "h.db", "--shard", f"{i}/2")["series"]) for i in (1, 2)) == [0, 13]
