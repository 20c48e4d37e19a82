"""What `nightly` tells of fleets, gaps, versions and fixes, from folders and from a database."""

import json
import random
import shutil
import statistics
import subprocess
from datetime import date, timedelta
from pathlib import Path

import pytest
import yaml
from conftest import FIXTURES, ask, many_nights, night, run, write

DB = ["--db", "h.db"]


def table(number, rows, folder="r"):
    """A run of (dimensions, benchmark, level) rows, with 0.5% noise."""
    rng = random.Random(number)
    lines = [f"{date(2025, 1, 1) + timedelta(number)},c{number},{','.join(where.values())},{name},s,{level * rng.gauss(1, 0.005):.6g}\n"
             for where, name, level in rows]
    return write(f"{folder}/gh{number}/a.csv", f"time,commit,{','.join(rows[0][0])},benchmark,unit,value\n" + "".join(lines)).parent


def suite(where, level=lambda b: 1):
    return [(where, f"b{b}", (b + 1) * level(b)) for b in range(6)]


@pytest.fixture(params=["folders", "database"])
def judge(request):
    """Lists the signals after the last of some runs."""
    def after(folders, *flags):
        if request.param == "database":
            run("history", "add", *DB, *folders[:-1])
        return ask("nightly", folders[-1], *(DB if request.param == "database" else []), *flags)["signals"]
    return after


def test_one_commit_is_one_signal_that_says_where_it_shows(judge):
    def rows(n):
        machine = ["orin", "thor", "desktop"][n % 3]
        return suite({"machine": machine}, lambda b: {"orin": 1.2, "thor": 1.6}.get(machine, 1) if b == 0 and n >= 40 else 1)
    [signal] = judge([table(n, rows(n)) for n in range(1, 50)], "--save", "s.json")
    assert (signal["start"], signal["end"]) == ("c39", "c40")
    assert [(m["machine"], m["outcome"]) for m in signal["machines"]] == [("thor", "moved"), ("orin", "moved"), ("desktop", "unchanged")]
    [saved] = json.loads(Path("s.json").read_text())["signals"]
    assert saved["title"].startswith("b0 got worse on 2 machines") and "It is unchanged on `desktop`" in saved["markdown"]
    config = yaml.safe_load(saved["config"])
    assert config["machine"] == "thor" and config["details"]["b0"] == pytest.approx(0.6, abs=0.03)


def test_a_new_system_is_a_change_of_environment_with_a_measured_step(judge):
    def rows(n):
        return suite({"device": "A", "os": "Android 11" if n >= 20 else "Android 10"}, lambda b: 1.5 if b == 1 and n >= 20 else 1)
    folders = [table(n, rows(n)) for n in range(1, 28)]
    [signal] = judge(folders)
    assert (signal["kind"], signal["cause"], signal["end"]) == ("step", "environment", "c20")
    assert signal["environment"] == [{"name": "os", "before": "Android 10", "after": "Android 11"}]
    assert [(b["benchmark"], round(b["change"], 1)) for b in signal["benchmarks"]] == [("b1", 0.5)]
    assert [(c["cause"], c["end"]) for c in ask("detect", *folders)["causes"]] == [("environment", "c20")]


def test_two_systems_side_by_side_are_two_series(judge):
    def rows(n):
        is_new = n >= 15 and n % 2
        return suite({"device": "A", "os": "Android 11" if is_new else "Android 10"}, lambda b: 1.5 if is_new else 1)
    assert judge([table(n, rows(n)) for n in range(1, 30)]) == []


def test_an_open_signal_goes_on_under_a_new_version():
    def rows(n):
        return suite({"device": "A", "os": "iOS 18" if n >= 20 else "iOS 17"}, lambda b: 1.3 if b == 0 and 12 <= n < 22 else 1)
    run("history", "add", *DB, *[table(n, rows(n)) for n in range(1, 16)])
    [told] = ask("nightly", *DB)["signals"]
    run("history", "add", *DB, *[table(n, rows(n)) for n in range(16, 26)])
    assert [(s["id"], s["state"]) for s in ask("nightly", *DB)["signals"]] == [(told["id"], "recovered")]


def test_a_weekly_benchmark_runs_on_its_own_clock(judge):
    def rows(n):
        return suite({"machine": "m"}) + [({"machine": "m"}, "weekly", 1.2 if n >= 70 else 1)] * (n % 7 == 0)
    [signal] = judge([table(n, rows(n)) for n in range(1, 85)])
    assert (signal["kind"], signal["start"], signal["end"], signal["state"]) == ("step", "c63", "c70", "new")


def test_a_silent_machine_is_missing_and_a_weekly_one_is_not(judge):
    def rows(n):
        return [row for name, runs in (("a", True), ("b", n <= 30), ("weekly", n % 7 == 0)) if runs for row in suite({"machine": name})]
    [signal] = judge([table(n, rows(n)) for n in range(1, 41)])
    assert (signal["kind"], signal["start"], len(signal["benchmarks"])) == ("missing", "c30", 6)
    assert [m["machine"] for m in signal["machines"]] == ["b"]


def test_a_partial_fix_says_what_remains_in_medians_of_the_results(judge):
    folders = [table(n, suite({"machine": "m"}, lambda b: 1 if b or n < 20 else 1.2 if n < 30 else 1.08)) for n in range(1, 36)]
    [signal] = judge(folders)
    values = [float((folder / "a.csv").read_text().splitlines()[1].split(",")[-1]) for folder in folders]
    [episode] = signal["benchmarks"]
    assert episode["before"] == pytest.approx(statistics.median(values[:19]))
    assert episode["after"] == pytest.approx(1.2, abs=0.01) and episode["now"] == pytest.approx(statistics.median(values[29:]))
    assert episode["remaining"] == pytest.approx(episode["now"] / episode["before"] - 1)
    assert signal["open"] and signal["title"].endswith("remains")


def step(b, number):
    return 1.3 if b == 0 and number >= 20 else 1


def test_a_regression_is_new_however_many_runs_were_stored_meanwhile():
    run("history", "add", *DB, *[night(n, step) for n in range(1, 19)])
    run("nightly", *DB)
    run("history", "add", *DB, *[night(n, step) for n in range(19, 70)])
    assert [s["state"] for s in ask("nightly", *DB)["signals"]] == ["new"]
    assert [(s["state"], s["open"], s["age"]) for s in ask("nightly", night(70, step), *DB)["signals"]] == [("ongoing", True, 1)]


def test_a_regression_is_new_when_its_mute_ends():
    run("history", "add", *DB, *[night(n, step) for n in range(1, 24)])
    run("triage", "mute", "b0", *DB, "--until", "2025-03-10")
    assert ask("nightly", night(24, step), *DB)["signals"] == []
    run("history", "add", *DB, *[night(n, step) for n in range(25, 66)])
    assert ask("nightly", night(66, step), *DB)["signals"] == []
    assert [s["state"] for s in ask("nightly", night(70, step), *DB)["signals"]] == ["new"]


@many_nights
def test_a_regression_that_comes_back_after_its_recovery_is_told_again():
    folders = [night(n, lambda b, n: 1.3 if b == 0 and (20 <= n < 30 or n >= 33) else 1) for n in range(1, 45)]
    assert [(s["end"], s["recovered"] is None) for s in ask("backtest", *folders)["signals"]] == [("c20", False), ("c33", True)]


def test_backtest_lists_the_plain_steps_that_were_missed():
    # A level that keeps shifting for four runs teaches the detector to wait.
    folders = [night(n, lambda b, n: 1.06 if (b == 0 and (n >= 60 or n % 10 < 4)) or (b == 1 and n >= 12) else 1) for n in range(4, 75)]
    report = ask("backtest", *folders)
    assert report["plain_steps"] == 2
    assert [(step["benchmark"], step["end"]) for step in report["missed"]] == [("b0", "c60")]
    assert sum(band["signals"] for band in report["calibration"]) >= len(report["signals"])
    assert "Of 2 plain steps, it would have told 1 by their third result" in run("backtest", *folders).stdout


def figures(signals):
    return {s["id"]: (s["state"], {b["benchmark"]: round(b["change"], 1) for b in s["benchmarks"]}) for s in signals}


@pytest.mark.parametrize("stored", ["history-2-suite.sqlite", "history-ref-1.bundle", "history-3-unmeasured.sqlite",
                                    "history-ref-2-unmeasured.bundle"])
def test_signals_of_earlier_formats_keep_their_ids_and_get_measured_figures(stored):
    if stored.endswith("bundle"):
        subprocess.run(["git", "clone", "-q", "--mirror", FIXTURES / "stored" / stored, "origin.git"], check=True)
        subprocess.run(["git", "init", "-q", "repo"], check=True)
        run("history", "pull", *DB, "--repo", "repo", "--remote", Path("origin.git").absolute())
    else:
        shutil.copy(FIXTURES / "stored" / stored, "h.db")
    expected = {"f67bd1582f": ("ongoing", {f"b{b}": 0.5 for b in range(2, 12)} | {"b1": pytest.approx(9, abs=0.15)})}
    assert figures(ask("triage", *DB)["signals"]) == figures(ask("nightly", *DB)["signals"]) == expected
