"""Stored signals through a team's ordinary mishaps."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from conftest import FIXTURES, REGRESS, Repo, ask, many_nights, night, run, write

DB = ["--db", "h.db"]


def judge(folder, *flags):
    return ask("nightly", folder, *DB, *flags)["signals"]


def step(b, number):
    return 1.3 if number >= 20 and b < 2 else 1


def new(signals):
    return [signal for signal in signals if signal["state"] == "new"]


@pytest.mark.parametrize("seed", range(1 if os.environ.get("REGRESS_SANITIZE") else 12))
def test_each_step_is_told_once_under_one_id_in_any_order(seed):
    rng = random.Random(seed)
    onsets = {0: rng.randint(16, 20), 1: rng.randint(26, 30), 2: rng.randint(36, 40)}
    level = lambda b, number: 1.3 if number >= onsets.get(b, 99) else 1  # noqa: E731
    jobs = [(n, part) for n in range(1, 48) for part in (["a", "b"] if rng.random() < 0.2 else ["whole"])]
    jobs += rng.sample(jobs, 8)
    jobs.sort(key=lambda job: job[0] + rng.choice([0, 0, rng.uniform(0, 4)]))
    told, ids, latest = {b: set() for b in onsets}, {b: set() for b in onsets}, {}
    for number, part in jobs:
        folder = night(number, level, {"a": range(6), "b": range(6, 12), "whole": range(12)}[part], part=part)
        if rng.random() < 0.15 and number < 46:
            run("history", "add", *DB, folder)
            continue
        for signal in judge(folder):
            members = [member["benchmark"] for member in signal["benchmarks"]]
            for b in onsets:
                if signal["state"] != "suspected" and signal["kind"] == "step" and f"b{b}" in members:
                    ids[b].add(signal["id"])
                    told[b] |= {number} if signal["state"] == "new" else set()
                    latest[b] = signal
        if rng.random() < 0.3:
            run("history", "prune", *DB, "--keep", 15)
    for b, onset in onsets.items():
        assert len(told[b]) == len(ids[b]) == 1
        assert (latest[b]["state"], latest[b]["start"], latest[b]["end"]) == ("ongoing", f"c{onset - 1}", f"c{onset}")


def test_a_retried_job_gets_the_same_answer_and_an_import_files_no_flood():
    run("history", "add", *DB, *[night(n, lambda b, n: 1.3 if n >= 10 + 12 * b else 1) for n in range(1, 40)])
    first = judge(night(40, lambda b, n: 1.3 if b < 3 else 1))
    assert [s["benchmarks"][0]["benchmark"] for s in new(first)] == ["b2"] and len(first) == 3
    assert judge("gh40") == first
    assert [event["stage"] for event in first[0]["events"]] == ["suspected", "confirmed", "told"]
    write("regress.yaml", "settle_after: 10 days")
    assert {s["benchmarks"][0]["benchmark"]: s["open"] for s in ask("triage", *DB)["signals"]} == {"b0": False, "b1": False, "b2": True}


@pytest.mark.parametrize("mishap", ["bad-run", "rename", "settings", "damaged state", "upgrade"])
@many_nights
def test_an_id_survives(mishap):
    [told] = [s for n in range(1, 26) for s in new(judge(night(n, step)))]
    if mishap == "bad-run":
        run("triage", "bad-run", "gh20", *DB, "--reason", "the fan")
    elif mishap == "rename":
        run("history", "rename", *DB, "b0", "renamed")
    elif mishap == "settings":
        write("regress.yaml", "min_effect: 4")
    else:
        with sqlite3.connect("h.db") as db:
            db.execute("UPDATE records SET body = json_set(body, '$.method', 'older') WHERE kind = 'progress'" if mishap == "upgrade"
                       else "UPDATE states SET bytes = substr(bytes, 9)")
    assert [(s["id"], s["state"]) for s in judge(night(26, step, range(1, 12)))] == [(told["id"], "ongoing")]


def test_a_force_push_back_to_good_code_recovers():
    repo = Repo()
    commits = repo.line(26, 99)
    [told] = [s for n in range(1, 26) for s in new(judge(night(n, step, commit=commits[n]), "--repo", "repo"))]
    repo.git("reset", "-q", "--hard", commits[17])
    for n in range(26, 30):
        signals = judge(night(n, lambda b, n: 1, commit=commits[17]), "--repo", "repo")
        assert not new(signals)
    assert [(s["id"], s["state"]) for s in signals] == [(told["id"], "recovered")]


def test_runs_with_no_branch_are_the_past_of_the_branch_that_follows():
    run("history", "add", *DB, *[night(n, step) for n in range(1, 19)])
    [told] = [s for n in range(19, 25) for s in new(judge(night(n, step), "--branch", "main"))]
    assert [s["id"] for s in ask("triage", *DB)["signals"]] == [told["id"]]


def test_shards_never_share_an_id():
    for n in range(1, 8):
        write(f"r/gh{n}/a.csv", "commit,benchmark,device,status,value\n" + "".join(
            f"c{n},b,{device},{'failed' if n > 5 else 'ok'},{n % 2 + 100}\n" for device in "abcd"))
    ids = [s["id"] for shard in (1, 2) for s in ask("nightly", "r/gh7", "--shard", f"{shard}/2")["signals"]]
    assert len(ids) == len(set(ids)) == 2


@many_nights
def test_kills_and_thirty_jobs_lose_no_signal():
    run("history", "add", *DB, *[night(n, step) for n in range(1, 20)])
    rng, folders = random.Random(1), [night(n, step) for n in range(20, 26)]
    jobs = [subprocess.Popen([REGRESS, "nightly", folders[job % 6], *DB], stdout=subprocess.DEVNULL) for job in range(36)]
    for job in jobs[30:]:
        time.sleep(rng.uniform(0, 0.02))
        job.kill()
    assert not any([job.wait() for job in jobs][:30])
    [signal] = ask("triage", *DB)["signals"]
    assert (signal["start"], signal["end"], [e["stage"] for e in signal["events"]].count("told")) == ("c19", "c20", 1)


def test_the_first_format_keeps_its_open_signals_and_decisions():
    shutil.copy(FIXTURES / "stored" / "history-1-signals.sqlite", "h.db")
    known = json.loads((FIXTURES / "stored" / "history-1-signals.json").read_text())
    summary = lambda signals: {s["id"]: [s["state"], s["end"], s["decision"] and s["decision"]["verdict"]] for s in signals}  # noqa: E731
    before = Path("h.db").read_bytes()
    assert summary(ask("triage", *DB)["signals"]) == known and Path("h.db").read_bytes() == before
    run("history", "prune", *DB, "--keep", 100)
    assert sqlite3.connect("h.db").execute("PRAGMA user_version").fetchone() == (5,)
    assert summary(ask("nightly", *DB)["signals"]) == known


def test_the_second_format_opens_whole():
    shutil.copy(FIXTURES / "stored" / "history-2.sqlite", "h.db")
    known = json.loads((FIXTURES / "stored" / "history-1-signals.json").read_text())
    assert {s["id"]: [s["state"], s["end"], s["decision"] and s["decision"]["verdict"]] for s in ask("triage", *DB)["signals"]} == known


def test_new_hardware_says_so_and_starts_no_bisection():
    for n in range(1, 25):
        folder = night(n, lambda b, n: 1.2 + 0.03 * b if n >= 20 else 1)
        if told := new(judge(folder, "--cpu", "new" if n >= 20 else "old", "--out", "b.yaml", "--save", "s.json")):
            break
    assert n == 22 and told[0]["cause"] == "environment" and told[0]["title"].startswith("Environment: ")
    assert "tests" not in yaml.safe_load(Path("b.yaml").read_text())
    assert json.loads(Path("s.json").read_text())["signals"][0]["config"] is None
    assert ask("show", folder, "--cpu", "this")["runs"][0]["environment"]["kernel"] == os.uname().release


def pool(b, number):
    return [1, 0.7 + 0.05 * b, 1.3 - 0.04 * (b * 5 % 12)][random.Random(f"cpu{number}").randrange(3)]


@many_nights
def test_a_pool_of_runners_is_no_change_and_hides_none():
    for n in range(1, 80):
        night(n, lambda b, n: pool(b, n) * (1.05 if b == 3 and n >= 60 else 1))
    folders = [f"gh{n}" for n in range(1, 80)]
    [told] = ask("backtest", *folders)["signals"]
    assert (told["end"], [m["benchmark"] for m in told["benchmarks"]]) == ("c60", ["b3"])
    assert told["told"]["commit"] in ("c61", "c62", "c63")
    assert [(c["end"], c["cause"], len(c["benchmarks"])) for c in ask("detect", *folders)["causes"]] == [("c60", "code", 1)]

    run("history", "add", *DB, *folders)
    other = next(n for n in range(90, 99) if pool(0, n) != pool(0, 79))
    branch = night(other, lambda b, n: pool(b, n) * {3: 1.05, 7: 1.06}.get(b, 1))
    rows = ask("compare", branch, *DB)["comparisons"]
    assert [row["benchmark"] for row in rows if row["verdict"] in ("regressed", "improved")] == ["b7"]


def test_backtest_says_what_faded():
    folders = [night(n, lambda b, n: 1.3 if b == 0 and 20 <= n < 24 else 1) for n in range(1, 45)]
    [told] = ask("backtest", *folders)["signals"]
    assert told["faded"] and told["recovered"]["commit"] in ("c25", "c26")
    assert "1 that faded" in run("backtest", *folders).stdout
