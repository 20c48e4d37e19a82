"""Logs in which several harnesses print, and programs print between them."""

import re

import pytest
from conftest import FIXTURES, ask, run, write

RECORDED, WRITTEN = FIXTURES / "recorded", FIXTURES / "written"


def figures(path, metric=None):
    """By name, each value or status."""
    done = run("show", path)
    assert done.stderr == ""
    return {m["benchmark"] if metric else (m["benchmark"], m["metric"], m["unit"]): m["status"] if m["value"] is None else m["value"]
            for one in ask("show", path)["runs"] for m in one["measurements"] if metric in (None, m["metric"])}


SUMS = ["sums::group::plain", "sums::group::sized varied"]
LONG = [f"long::group::{name}" for name in ("listed wrapped", "listed several_0", "listed several_1", "text lines", "text with_setup")]


@pytest.mark.parametrize("layout, names", [
    *((layout, SUMS) for layout in ("first", "second", "grid", "no-cache-sim", "cache-sim-dropped", "named-baseline", "tolerance",
                                    "rates", "regressed", "tools", "tools-grid")),
    ("long", LONG), ("long-untruncated", LONG), ("binary", ["binary::group::plain", "binary::group::sized large"]),
    ("nocapture", ["prints::group::lines", "prints::group::no_newline ten"]), ("threads", ["threads::group::spawns"])])
def test_gungraun(layout, names):
    path = RECORDED / "gungraun" / f"{layout}.txt"
    counts = re.findall(r"^[ |] Instructions: +(\d+)\|", path.read_text(), re.M)
    assert figures(path, "instructions") == dict(zip(names, map(int, counts), strict=True))
    assert "failed" not in figures(path).values()


def test_gungrauns_totals_comparisons_tools_and_json():
    def of(layout, metric="instructions"):
        return figures(RECORDED / "gungraun" / f"{layout}.txt", metric)
    assert of("intermediate") == of("intermediate-grid") == of("threads")
    assert of("compared")["compared::group::twice small"] == 4376 and len(of("compared")) == 4
    assert of("dhat", "dhat_total_bytes") == of("tools-grid", "dhat_total_bytes") == dict(zip(SUMS, (80, 1200)))
    assert list(of("cachegrind", "cachegrind_instructions")) == SUMS
    assert of("json") == of("second")
    assert of("panics")["panics::group::broken"] == "failed"


def test_divans_counters_and_allocations():
    for layout in ("counters", "counters-binary"):
        found = figures(RECORDED / "divan" / f"{layout}.txt")
        seconds = found["counters::all::10", "time", "s"]
        assert {unit: value * seconds for (name, metric, unit), value in found.items() if (name, metric) == (
            "counters::all::10", "throughput")} == pytest.approx({"B/s": 80, "char/s": 20, "cycle/s": 30, "item/s": 10}, rel=0.01)
    for layout in ("allocations", "allocations-binary"):
        path = RECORDED / "divan" / f"{layout}.txt"
        assert figures(path, "alloc_bytes")["allocations::returned::t=1"] == 4096
        assert figures(path, "grow_count")["allocations::churn::1000"] == 8


def test_what_a_divan_benchmark_prints_splits_its_line():
    path = RECORDED / "divan" / "prints.txt"
    medians = [float(median) / 1e6 for median in re.findall(r"µs +│ .*? │ ([\d.]+) µs", path.read_text())]
    names = [f"prints::{name}" for name in ("lines", "no_newline", "quiet", "to_stderr")]
    assert figures(path, "time") == pytest.approx(dict(zip(names, medians, strict=True)))
    assert figures(RECORDED / "divan" / "panics.txt", "time")["panics::broken"] == "failed"


def test_one_log_of_many_harnesses_reads_as_each_alone():
    assert {"sum/short", "sums::sized::10", "sums::group::plain"} <= {name for name, *_ in figures(RECORDED / "cargo-workspace.txt")}
    parts = [RECORDED / name for name in ("divan/tree.txt", "go.txt", "gungraun/grid.txt", "criterion.txt", "catch3.txt", "libtest.txt")]
    parts += [WRITTEN / "mlperf_log_summary.txt", WRITTEN / "xctest.txt"]
    whole = figures(write("all.log", "\n".join(part.read_text() for part in parts)))
    assert whole == {key: value for part in parts for key, value in figures(part).items()}


def test_two_packages_with_targets_of_one_name():
    write("a.log", "".join(f"  Running benches/b.rs (target/release/deps/b-{digest})\ntest x ... bench: {time} ns/iter (+/- 1)\n"
                           for digest, time in (("0a", 10), ("0b", 20), ("0a", 10))))
    assert [(m["value"], m["trials"]) for m in ask("show", "a.log")["runs"][0]["measurements"]] == [(1e-8, 2), (2e-8, 1)]


def test_text_between_a_name_and_its_figure():
    write("a.log", "test a ... ERROR: no baseline\nbench: 1,500 ns/iter (+/- 9)\ntest b ... warm bench: 20 ns/iter (+/- 1)\n"
                   "test unit ... hello\nok\ntest later ... ignored\ntest c ... \n")
    assert figures("a.log", "time") == pytest.approx({"a": 1.5e-6, "b": 2e-8, "c": "failed"})
    write("a.log", "Benchmarking a/long: Analyzing\na/long\n[INFO] flushed\n   time:   [1.0 ┬╡s 1.5 ┬╡s 2.0 ┬╡s]\n"
                   "BenchmarkC-2 \t100 200 items\n  100\t  3200 ns/op\n")
    assert figures("a.log", "time") == pytest.approx({"a/long": 1.5e-6, "BenchmarkC": 3.2e-6})


@pytest.mark.parametrize("line", ["bench: 7 ns/iter (+/- 1)", "BM_Sort/8   120 ns   119 ns   5000", "  Time (mean ± σ):  1.2 s ± 0.1 s",
                                  "slow   time:   [1.0 ms 1.1 ms"])
def test_a_line_that_looks_like_a_result_and_is_not_read_is_named(line):
    write("a.log", f"test a ... bench: 5 ns/iter (+/- 1)\n{line}\n")
    assert "a.log: line 2: looks like a result, but was not read" in run("show", "a.log").stderr


@pytest.mark.parametrize("name", ["TS throughput", "Facets,throughput", "x time:   [", "Test Case '-[", "dev batch size speedup"])
def test_a_name_does_not_decide_a_tables_format(name):
    write("t.csv", f'benchmark,metric,value\n"{name}",throughput,32\nFacets,throughput,33\n')
    assert ask("show", "t.csv")["runs"][0]["format"] == "csv"


def test_mlperfs_folders():
    summary = (WRITTEN / "mlperf_log_summary.txt").read_text()
    places = ["one/net/Server/performance/run_1", "one/net/Interactive/performance/run_1", "one/net/Server/TEST04/performance/run_1",
              "one/other/server/performance/run_1", "two/net/Server/performance/run_1"]
    for number, place in enumerate(places):
        write(f"gh1/closed/Maker/results/{place}/mlperf_log_summary.txt", summary.replace("250.5", f"25{number}.5"))
    write("gh1/closed/Maker/results/one/net/Server/accuracy/mlperf_log_summary.txt", "\nNo errors encountered during test.\n")
    assert run("show", "gh1").stderr == ""
    rates = [m["value"] for m in ask("show", "gh1")["runs"][0]["measurements"] if m["better"] == "higher"]
    assert sorted(rates) == [250.5, 251.5, 252.5, 253.5, 254.5]
