"""What the readers of general harnesses declare, where the words of a title would mislead."""

import csv

import pytest
from conftest import FIXTURES, ask, run, write


def measurements(name, content):
    return ask("show", write(name, content))["runs"][0]["measurements"]


@pytest.mark.parametrize("fixture", [
    *(f"recorded/{name}" for name in ("asv", "catch2.txt", "catch3.xml", "criterion", "criterion.txt", "divan", "fio.json", "go.txt",
                                      "gungraun", "hyperfine.json", "libtest.txt", "nanobench.json", "perf-stat.csv", "pyperf.json",
                                      "pytest-raw.json", "tinybench.json", "vitest.json")),
    *(f"written/{name}" for name in ("Sums-report.csv", "action.json", "androidx.json", "bencher.json", "divan.txt", "dotnet.json",
                                     "mlperf_log_summary.txt", "xctest.txt"))])
def test_a_history_stored_without_meanings_has_the_same_keys(fixture):
    run("history", "add", FIXTURES / fixture, "--db", "h.db")
    rows = csv.DictReader(run("history", "export", "--db", "h.db", "--format", "csv").stdout.splitlines())
    assert {row["declared_meaning"] for row in rows} == {""}


def test_a_benchmarks_name_does_not_settle_a_direction():
    benches = [{"name": "cache hit", "unit": "widgets", "value": 5}, {"name": "cache miss", "unit": "ops/s", "value": 5}]
    assert [one["better_guessed"] for one in measurements("action.json", benches)] == [True, False]
    history = {"entries": {"suite": [{"commit": {"id": "c1"}, "tool": "go", "benches": benches[:1]}]}}
    assert [(one["better"], one["better_guessed"]) for one in measurements("data.json", history)] == [("lower", False)]
    asv = {"commit_hash": "c1", "results": {"a.track_hit": 5, "a.time_hit": 5}}
    assert [one["better_guessed"] for one in measurements("asv.json", asv)] == [True, False]


def test_a_scroll_may_have_no_hitches():
    line = "Test Case '-[A testScroll]' measured [{}] average: 0.000, relative standard deviation: 0%, values: [0.0, 0.0]\n"
    log = line.format("Hitches Total Duration (Scroll), ms") + line.format("Hitch Time Ratio (Scroll), ms per s")
    assert [(one["status"], one["value"]) for one in measurements("log.txt", log)] == [("ok", 0), ("ok", 0)]


def test_a_count_of_memory_loads_is_no_size():
    [loads] = measurements("perf.csv", "1200,,mem-loads,1000,100.00,,\n")
    assert (loads["sort"], loads["better"]) == ("other", "lower")


def test_loadgens_rate_without_overhead_is_no_difference():
    summary = ("MLPerf Results Summary\nSUT name : a\nScenario : SingleStream\n90.0th percentile latency (ns) : 900\n"
               "Result is : VALID\nQPS w/o loadgen overhead : 1200\n")
    assert [(one["sort"], one["range"]) for one in measurements("log.txt", summary)] == [("tail", "positive"), ("speed", "positive")]
