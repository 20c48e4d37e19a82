"""The commands, held against each other and against the results, on drawn histories that are as untidy as real ones."""

import json
import math
import os
import random
import re
import statistics
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

import pytest
from conftest import ask, run, write

SEEDS = range(2 if os.environ.get("REGRESS_SANITIZE") else 12)
LARGE, CLEAR = math.log(1.2), math.log(1.1)


def draw_series(rng, runs):
    """Logarithms with noise, spikes, steps, short levels, and perhaps a second mode."""
    noise, level, logs = rng.uniform(0.002, 0.02), 0, []
    spell, spell_left = 0, 0
    mode = rng.choice([0, 0, 0, 0, rng.uniform(0.1, 0.5)])
    for _ in range(runs):
        if rng.random() < 0.015:
            level += rng.choice([-1, 1]) * rng.choice([0.05, 0.3, 0.8, 4])
        if spell_left == 0 and rng.random() < 0.015:
            spell, spell_left = rng.choice([-0.4, 0.3, 4]), rng.randint(1, 6)
        logs.append(level + rng.gauss(0, noise) + spell * (spell_left > 0) + mode * (rng.random() < 0.3))
        spell_left = max(0, spell_left - 1)
    return logs


class Ragged:
    """Two machines that skip runs, of which one may be a pool, with benchmarks that start late or run seldom."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.runs, self.results, self.pooled = rng.randint(40, 90), defaultdict(dict), set()
        for machine in ("a", "b"):
            is_pool = machine == "b" and seed % 3 == 0
            kinds = [rng.randrange(2) * is_pool if rng.random() < 0.85 else None for _ in range(self.runs)]
            self.pooled |= {machine} if is_pool else set()
            for b in range(10):
                offset, first, period = rng.uniform(0.05, 0.25), rng.choice([0, 0, 0, 25]), rng.choice([1, 1, 1, 3])
                for n, log in enumerate(draw_series(rng, self.runs)):
                    if kinds[n] is not None and n >= first and n % period == 0:
                        self.results[machine, f"b{b}"][n] = round(100 * math.exp(log + offset * kinds[n]), 4)
        write("all.csv", "time,commit,machine,benchmark,unit,value\n" + "".join(
            f"{date(2025, 1, 1) + timedelta(n)},c{n},{machine},{name},s,{own[n]}\n"
            for n in range(self.runs) for (machine, name), own in self.results.items() if n in own))

    def logs(self, key, first=0, last=math.inf):
        return [math.log(value) for n, value in self.results[key].items() if first <= n <= last]


def key_of(item):
    return item["dimensions"]["machine"], item["benchmark"]


def run_of(commit):
    return int(commit[1:])


def is_shown(before, after, change):
    return any((statistics.median(after[:n]) - statistics.median(before[-n:])) / math.log1p(change) >= 0.5 for n in (3, 6))


def page_of(*source):
    run("report", *source, "--out", "page.html")
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', Path("page.html").read_text(), re.S)[1])


def steps_of(signals):
    return [(signal, member) for signal in signals if signal["kind"] == "step" and signal["state"] != "suspected"
            for member in signal["benchmarks"]]


@pytest.fixture(params=SEEDS)
def history(request):
    return Ragged(request.param)


def test_detect_has_every_large_step_that_nightly_told_and_that_held(history):
    changes = {key_of(series): series["changes"] for series in ask("detect", "all.csv")["series"]}
    held = 0
    for signal, member in steps_of(ask("backtest", "all.csv")["signals"]):
        key, size = key_of(member), math.log1p(member["change"])
        before, after = history.logs(key, last=run_of(signal["start"])), history.logs(key, run_of(signal["end"]))
        lasts = len(after) >= 3 and all((x - math.log(member["before"])) / size >= 0.5 for x in after[:3])
        if lasts and abs(size) >= max(LARGE, 4 * member["noise"]):
            held += 1
            assert any(c["change"] * size > 0 and abs(c["index"] - len(before)) <= 2 for c in changes[key]), (key, signal["end"])
    assert held > 0


def test_the_results_show_every_step_and_every_signals_figure_at_its_own_commits(history):
    for series in ask("detect", "all.csv")["series"]:
        logs = history.logs(key_of(series))
        for change in series["changes"]:
            if change["kind"] == "step" and abs(math.log1p(change["change"])) >= CLEAR and key_of(series)[0] not in history.pooled:
                assert is_shown(logs[:change["index"]], logs[change["index"]:], change["change"]), (key_of(series), change)
    for signal, member in steps_of(ask("backtest", "all.csv")["signals"]):
        key = key_of(member)
        before, after = history.logs(key, last=run_of(signal["start"])), history.logs(key, run_of(signal["end"]))
        # What was told on its first results may have gone since.
        has_gone = signal["told"]["commit"] in [f"c{n}" for n in history.results[key] if n >= run_of(signal["end"])][:2]
        if abs(math.log1p(member["change"])) >= CLEAR and key[0] not in history.pooled and not has_gone:
            assert is_shown(before, after, member["change"]), (key, signal["end"])


def test_no_move_is_in_two_signals(history):
    told = defaultdict(list)
    for signal, member in steps_of(page_of("all.csv")["signals"]):
        told[key_of(member), member["worse"]].append((member["runs"]["start"], member["runs"]["end"]))
    for key, ranges in told.items():
        ranges.sort()
        assert all(earlier[1] <= later[0] for earlier, later in zip(ranges, ranges[1:])), key


def test_a_new_regression_is_never_undone_already(history):
    for signal in ask("backtest", "all.csv")["signals"]:
        if signal["kind"] == "step" and signal["regression"]:
            newest = [history.logs(key_of(member), last=run_of(signal["told"]["commit"]))[-1] for member in signal["benchmarks"]]
            assert any(log > math.log(member["before"]) for log, member in zip(newest, signal["benchmarks"])), signal["title"]


def test_a_series_has_one_noise_and_one_list_of_changes(history):
    detected = {key_of(series): series for series in ask("detect", "all.csv")["series"]}
    drawn = {key_of(series): series for series in page_of("all.csv")["series"]}
    for series in ask("noise", "all.csv")["series"]:
        key = key_of(series)
        assert series["noise"] == detected[key]["noise"] == drawn[key]["noise"], key
        assert [(c["kind"], c["before"], c["after"]) for c in drawn[key]["changes"]] == [
            (c["kind"], c["before"], c["after"]) for c in detected[key]["changes"]], key


def test_a_signal_has_one_title_cause_and_remainder(history):
    def views(signals):
        return {s["id"]: (s["title"], s["cause"], [(key_of(b), b["remaining"]) for b in s["benchmarks"]]) for s in signals}
    run("history", "add", "all.csv", "--db", "h.db")
    told = views(ask("nightly", "--db", "h.db")["signals"])
    assert told and told == views(ask("triage", "--db", "h.db")["signals"])
    assert told.items() <= views(page_of("--db", "h.db")["signals"]).items()


def test_compare_calls_what_detect_finds_between_two_runs_and_nothing_else(history):
    run("history", "add", "all.csv", "--db", "h.db")
    changes = {key_of(series): series["changes"] for series in ask("detect", "all.csv")["series"]}
    rng = random.Random(history.runs)
    measured = sorted({n for own in history.results.values() for n in own})
    for _ in range(3):
        first, last = sorted(rng.sample(measured, 2))
        for row in ask("compare", f"c{first}", f"c{last}", "--db", "h.db")["comparisons"]:
            if not {first, last} <= set(history.results[key_of(row)]):
                continue
            between = [c for c in changes[key_of(row)]
                       if c["kind"] != "variance" and first < run_of(c["end"]) and run_of(c["start"]) < last]
            if row["verdict"] in ("regressed", "improved"):
                assert any(c["change"] * row["change"] > 0 for c in between), row
            elif row["verdict"] == "unchanged" and len(between) == 1 and between[0]["kind"] == "step":
                assert abs(math.log1p(between[0]["change"])) < CLEAR or not first < run_of(between[0]["commit"]) <= last, row


@pytest.mark.parametrize("bad", [(0,), (1,), (20,), (37, 39), (38,), (39,)])
def test_a_bad_night_leaves_no_lasting_change_wherever_it_falls(bad):
    rng = random.Random(1)
    write("all.csv", "commit,benchmark,unit,value\n" + "".join(
        f"c{n},b{b},s,{(b + 1) * (1.25 if n in bad else 1) * rng.gauss(1, 0.005)}\n" for n in range(40) for b in range(12)))
    assert [cause["title"] for cause in ask("detect", "all.csv")["causes"]] == []
    assert [signal["title"] for signal in ask("backtest", "all.csv")["signals"]] == []
