"""Slowdowns in a minority of iterations, which leave the median alone."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import FIXTURES, Repo, ask, many_nights, run, write

DB = ["--db", "h.db"]
MEAN = {"of iterations": "mean"}


def tail(iteration):
    """The mean is 60% higher."""
    return 4 if iteration % 5 == 4 else 1


def write_night(number, factor, iterations=20, commit=None):
    """Four benchmarks. `factor` is given the benchmark, the night and the iteration."""
    rng = random.Random(number)
    entries = []
    for b in range(4):
        luck = rng.gauss(1, 0.004)
        data = [round((b + 1) * luck * rng.gauss(1, 0.002) * factor(b, number, i), 4) for i in range(iterations)]
        entries.append({"name": f"b{b}", "stats": {"mean": sum(data) / len(data), "data": data}})
    return write(f"r/gh{number}/r.json", {"machine_info": {}, "commit_info": {"id": commit or f"c{number}"}, "benchmarks": entries}).parent


def series_of(entry):
    return entry["benchmark"] + (" mean" if entry["dimensions"] == MEAN else "")


def summary(signals):
    return [(s["id"], s["state"], s["end"], [(series_of(b), b["before"], b["after"], b["now"]) for b in s["benchmarks"]]) for s in signals]


def news_of(count, factor):
    """What is announced, which must be the same from files and from a database."""
    news = []
    for number in range(1, count + 1):
        folder = write_night(number, factor)
        signals = ask("nightly", folder, *DB)["signals"]
        assert summary(signals) == summary(ask("nightly", folder)["signals"])
        news += [(number, s["end"], {series_of(b): round(b["change"], 1) for b in s["benchmarks"]}) for s in signals if s["state"] == "new"]
    return news


def changes(*source):
    return {series_of(s): [round(c["change"], 1) for c in s["changes"]] for s in ask("detect", *source)["series"]}


QUIET = {f"b{b}": [] for b in range(4)}


@many_nights
def test_a_slower_tail_is_told_once_and_a_later_plain_step_lists_its_benchmark_once():
    news = news_of(50, lambda b, n, i: (tail(i) if n >= 20 else 1) * (1.3 if n >= 36 else 1) if b == 1 else 1)
    assert news[0] == (22, "c20", {"b1 mean": 0.6})
    assert [told[1:] for told in news[1:]] == [("c36", {"b1": 0.3})]
    assert changes(*DB) == changes("r") == QUIET | {"b1": [0.3], "b1 mean": [0.6]}
    assert {s["points"] for s in ask("detect", *DB)["series"]} == {50}
    run("report", *DB, "--out", "page.html")
    assert Path("page.html").stat().st_size > 0


@many_nights
def test_a_mended_tail_recovers_without_more_news():
    assert news_of(36, lambda b, n, i: tail(i) if b == 1 and 15 <= n < 30 else 1) == [(17, "c15", {"b1 mean": 0.6})]
    assert [s["state"] for s in ask("triage", *DB)["signals"]] == ["recovered"]


@many_nights
def test_a_signal_of_means_is_followed_after_its_start_was_pruned():
    def factor(b, n, i):
        return tail(i) if b == 1 and 10 <= n < 20 else 1
    for number in range(1, 26):
        signals = ask("nightly", write_night(number, factor), *DB)["signals"]
        if number == 16:
            assert [s["state"] for s in signals] == ["ongoing"]
            run("history", "prune", *DB, "--keep", 5)
    assert [s["state"] for s in ask("triage", *DB)["signals"]] == ["recovered"]


@many_nights
def test_pauses_and_plain_steps_add_no_series():
    pauses = random.Random(1)
    paused = {(b, n): pauses.uniform(5, 50) for b in range(4) for n in range(41) if pauses.random() < 0.2}
    news = news_of(40, lambda b, n, i: (paused.get((b, n), 1) if i == 11 else 1) * (1.6 if b == 1 and n >= 20 else 1))
    assert [told[1:] for told in news] == [("c20", {"b1": 0.6})]
    assert changes(*DB) == changes("r") == QUIET | {"b1": [0.6]}


def test_a_push_that_thins_the_iterations_keeps_their_mean():
    for number in range(1, 17):
        write_night(number, lambda b, n, i: tail(i) if b == 1 and n >= 11 else 1)
    write("regress.yaml", "history: {keep_iterations: 4}\n")  # none of the slow ones
    subprocess.run(["git", "init", "-q", "--bare", "origin.git"], check=True)
    place = ["--repo", Repo().path, "--remote", Path("origin.git").absolute()]
    run("history", "add", *DB, *sorted(Path("r").iterdir()))
    run("history", "push", *DB, *place)
    run("history", "pull", "--db", "clone.db", *place)
    assert changes("--db", "clone.db") == QUIET | {"b1 mean": [0.6]}
    assert ask("detect", "--db", "clone.db")["series"] == ask("detect", *DB)["series"]


def test_the_config_of_such_a_signal_finds_its_commit():
    commits = Repo().line(8, 5)
    script = write("bench.py", """import json, os, random
slow = open("level").read() == "130"
data = [2 * random.gauss(1, 0.002) * (4 if slow and i % 5 == 4 else 1) for i in range(20)]
json.dump({"benchmarks": [{"name": "b1", "stats": {"mean": sum(data) / 20, "data": data}}]}, open(os.environ["REGRESS_OUTPUT"], "w"))
""").absolute()
    write("regress.yaml", {"run": f"{sys.executable} {script}"})
    for number in range(1, 14):
        folder = write_night(number, lambda b, n, i: tail(i) if b == 1 and n >= 11 else 1, commit=commits[0 if number < 11 else -1])
    run("nightly", folder, "--out", "bisection.yaml")
    found = ask("bisect", "--config", "bisection.yaml", "--repo", "repo", "--work-dir", "work")
    assert [culprit["commit"] for culprit in found["culprits"]] == [commits[5]]


def stored_factor(b, n, i):
    """Of the stored history, which has nights 1 to 16. Its signal of b0 was accepted."""
    return 1.3 if b == 0 and n >= 9 else tail(i) if b == 1 and n >= 15 else 1


@pytest.mark.parametrize("stored", ["history-3-iterations.sqlite", "history-ref-2-iterations.bundle"])
def test_runs_that_were_stored_without_their_skew_get_it(stored):
    if stored.endswith("bundle"):
        subprocess.run(["git", "clone", "-q", "--mirror", FIXTURES / "stored" / stored, "origin.git"], check=True)
        run("history", "pull", *DB, "--repo", Repo().path, "--remote", Path("origin.git").absolute())
    else:
        shutil.copy(FIXTURES / "stored" / stored, "h.db")
    told, known = ask("nightly", write_night(17, stored_factor), *DB)["signals"]
    assert (told["state"], told["end"], [series_of(b) for b in told["benchmarks"]]) == ("new", "c15", ["b1 mean"])
    assert (known["id"], known["state"], known["decision"]["verdict"]) == ("128e4ae83b", "ongoing", "accepted")
