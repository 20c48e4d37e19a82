"""Where a series has been, on which host and at which clock, as `nightly`, `detect` and a gate see it."""

import random
from datetime import date, timedelta
from pathlib import Path

import pytest
from conftest import ask, many_nights, night, run, write

DB = ["--db", "h.db"]


def history(nights, level, **columns):
    """A table of twelve benchmarks. Each further column is a function of the night."""
    rng = random.Random(1)
    rows = [",".join(map(str, [date(2025, 1, 1) + timedelta(n), f"c{n}", *(value(n) for value in columns.values()), f"b{b}", "s",
                               f"{(b + 1) * level(b, n) * rng.gauss(1, 0.004):.6g}"])) for n in range(nights) for b in range(12)]
    return write("all.csv", "\n".join([",".join(["time", "commit", *columns, "benchmark", "unit", "value"]), *rows, ""]))


def told(path):
    return [(s["end"], s["told"]["commit"], s["regression"]) for s in ask("backtest", path)["signals"] if s["kind"] == "step"]


def flips(n):
    return n % 11 in (5, 6, 7)


def test_a_series_that_keeps_flipping_is_listed_as_unstable_and_opens_no_more_issues():
    def level(b, n):
        return 1.1 if b == 0 and flips(n) else 1
    assert [end for end, _, _ in told(history(70, level))] in ([], ["c5"])
    listed = set()
    for nights in range(28, 70, 3):
        signals = ask("nightly", history(nights, level), "--github-issue", "issue.md")["signals"]
        listed |= {s["id"] for s in signals if s["kind"] == "unstable"}
        assert not Path("issue.md").exists()
    assert len(listed) == 1


@pytest.mark.parametrize("size, wait", [(1.1, 12), (1.5, 6)])
def test_a_series_that_settles_in_its_worse_mode_is_told_late(size, wait):
    path = history(80, lambda b, n: size if b == 0 and (n >= 60 or flips(n)) else 1)
    end, when, regression = told(path)[-1]
    assert (end, regression) == ("c60", True) and wait <= int(when[1:]) - 59 <= 12


def test_the_end_of_a_short_gain_says_so_and_ranks_below_a_smaller_loss():
    path = history(46, lambda b, n: {0: 0.7 if 25 <= n < 37 else 1, 1: 1.06 if n >= 34 else 1}.get(b, 1))
    losses = [s for s in ask("nightly", path)["signals"] if s["regression"] and s["state"] == "ongoing"]
    assert [s["benchmarks"][0]["benchmark"] for s in losses] == ["b1", "b0"]
    assert "short gain" in losses[1]["title"] and "lasted 12 results" in losses[1]["remarks"][0]


def test_the_end_of_a_dip_opens_no_issue():
    assert not any(regression for _, _, regression in told(history(45, lambda b, n: 0.7 if b == 0 and 25 <= n < 29 else 1)))


def test_a_signal_leads_with_evidence_that_the_results_bear_out():
    [signal] = ask("nightly", history(43, lambda b, n: 1.2 if b == 0 and n >= 40 else 1))["signals"]
    noise = signal["benchmarks"][0]["noise"]
    assert noise == pytest.approx(0.004, rel=0.4)
    assert "3 results" in signal["evidence"]
    assert float(signal["evidence"].split("which is ")[1].split()[0]) == pytest.approx(0.182 / noise, rel=0.06)


def host_of(n):
    return f"gpu{random.Random(n // 2).randrange(4)}"


def test_one_slow_host_in_four_is_never_the_code_and_hides_no_step():
    path = history(80, lambda b, n: (1.15 if host_of(n) == "gpu2" else 1) * (1.05 if b == 3 and n >= 60 else 1), host=host_of)
    signals = ask("backtest", path)["signals"]
    assert [(s["end"], [b["benchmark"] for b in s["benchmarks"]]) for s in signals if s["cause"] != "environment"] == [("c60", ["b3"])]
    series = ask("detect", path)["series"]
    assert len(series) == 12 and max(one["noise"] for one in series) < 0.007


def test_a_move_that_follows_the_host_names_it():
    path = history(33, lambda b, n: 1.2 if n >= 30 else 1, host=lambda n: "gpu7" if n >= 30 else "gpu1")
    [signal] = ask("nightly", path)["signals"]
    assert signal["cause"] == "environment" and "gpu7" in signal["title"] + signal["remarks"][0]


@pytest.mark.parametrize("clock, cause, verb", [(1500, "environment", "explains"), (1780, "code", "does not explain")])
def test_a_clock_explains_a_slowdown_only_if_it_fell_about_as_far(clock, cause, verb):
    path = history(33, lambda b, n: 1.2 if b < 2 and n >= 30 else 1, clock_mhz=lambda n: clock if n >= 30 else 1800)
    [signal] = ask("nightly", path)["signals"]
    assert (signal["cause"], signal["remarks"]) == (cause, [f"The clock went from 1800 to {clock} MHz, which {verb} it."])


def test_a_spike_on_mains_last_night_is_no_base():
    run("history", "add", *DB, *[night(n, lambda b, n: 1.3 if (b, n) == (0, 29) else 1) for n in range(30)])
    run("compare", night(30, lambda b, n: 1), *DB, "--fail-on", "regressed")
    assert "too early" in run("compare", night(31, lambda b, n: 1.3 if b == 0 else 1), *DB, "--fail-on", "regressed", code=2).stderr
    run("compare", night(32, lambda b, n: 1.8 if b == 0 else 1), *DB, "--fail-on", "regressed", code=1)


def test_a_kind_of_runner_that_takes_over_for_weeks_keeps_its_name():
    def level(b, n):
        is_fast = 70 <= n < 110 or random.Random(n).random() < 0.45
        return 1 if is_fast else 1.3 + 0.04 * (b % 5)
    assert [cause["title"] for cause in ask("detect", history(200, level))["causes"]] == []


@many_nights
@pytest.mark.parametrize("seed", range(4))
def test_a_tenfold_rise_in_noise_is_told_while_the_history_is_pruned_each_night(seed):
    rng, kinds = random.Random(seed), set()
    for number in range(64):
        noise = rng.gauss(1, 0.05) if number >= 35 else 1
        signals = ask("nightly", night(number, lambda b, n: noise if b == 0 else 1), *DB)["signals"]
        kinds |= {s["kind"] for s in signals if s["state"] == "new"}
        run("history", "prune", *DB, "--keep", 30)
    assert "variance" in kinds


def test_what_creeps_on_after_a_plain_step_is_no_part_of_its_figure():
    def level(b, n):
        return {0: 1.3 if n >= 30 else 1, 1: (1.02 if n >= 30 else 1) * 1.02 ** max(0, (n - 36) // 8)}.get(b, 1)
    [signal] = [s for s in ask("backtest", history(100, level))["signals"] if s["end"] == "c30"]
    assert all(b["change"] < 0.03 for b in signal["benchmarks"] if b["benchmark"] == "b1")


def test_a_regression_that_comes_back_after_its_fix_ends_no_gain():
    path = history(70, lambda b, n: 1.3 if b == 0 and (30 <= n < 40 or n >= 50) else 1)
    [signal] = [s for s in ask("nightly", path)["signals"] if s["state"] == "ongoing" and s["regression"]]
    assert signal["end"] == "c50" and "gain" not in signal["title"]


def test_a_better_last_night_does_not_undo_the_verdict_on_a_lasting_loss():
    run("history", "add", *DB, history(30, lambda b, n: (2.4 if n == 29 else 3) if b == 0 and n >= 20 else 1))
    run("compare", "c10", "c29", *DB, "--fail-on", "regressed", code=1)


def test_two_results_have_one_noise_too():
    path = history(8, lambda b, n: 1)
    write(path, path.read_text() + "2025-01-07,c6,late,s,1\n2025-01-08,c7,late,s,1.1\n")
    assert {s["benchmark"]: s["noise"] for s in ask("noise", path)["series"]} == {
        s["benchmark"]: s["noise"] for s in ask("detect", path)["series"]}


def test_a_series_that_was_slow_every_other_night_is_told_once_it_always_is():
    slow = random.Random(5).sample(range(39), 20)
    [(end, when, regression)] = told(history(70, lambda b, n: 1.3 if b == 0 and (n >= 40 or n in slow) else 1))[-1:]
    assert (end, regression) == ("c40", True) and int(when[1:]) < 60
