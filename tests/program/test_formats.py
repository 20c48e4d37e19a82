import gzip
import json
import shutil
import tarfile
import zipfile

import pytest
from conftest import FIXTURES, ask, run, write

RECORDED, WRITTEN = FIXTURES / "recorded", FIXTURES / "written"


def read(path, *flags):
    return {(m["benchmark"], m["metric"]): m for one in ask("show", path, *flags)["runs"] for m in one["measurements"]}


def recorded(name):
    return json.loads((RECORDED / name).read_text())


@pytest.mark.parametrize("name, raw", [("pytest-raw.json", True), ("pytest-summary.json", False)])
def test_pytest_benchmark(name, raw):
    found = read(RECORDED / name)
    for entry in recorded(name)["benchmarks"]:
        assert found[entry["name"], "time"]["value"] == entry["stats"]["mean"]
        assert found[entry["name"], "time"]["samples"] == (entry["stats"]["rounds"] if raw else 0)


@pytest.mark.parametrize("name", ["google.json", "google-aggregates.json"])
def test_google_benchmark(name):
    found = read(RECORDED / name)
    median = next(row for row in recorded(name)["benchmarks"] if row["name"] == "sum/1000_median")
    assert found["sum/1000", "time"]["value"] == pytest.approx(median["real_time"] * 1e-6)
    assert found["sum/1000", "time"]["trials"] == 1
    assert found["sum/1000", "bytes_per_second"]["better"] == "higher"
    assert found["broken", "time"]["status"] == "failed"
    assert {benchmark for benchmark, _ in found} == {"sum/1000", "broken"}


def test_hyperfine_and_pyperf_have_a_trial_for_each_process():
    found = read(RECORDED / "hyperfine.json")
    assert found["sleep 0.01", "time"]["value"] == recorded("hyperfine.json")["results"][0]["mean"]
    assert found["sleep 0.01", "time"]["trials"] == 5
    assert found["false", "time"]["status"] == "failed"
    assert [read(RECORDED / "pyperf.json")["sum_range", "time"][key] for key in ("trials", "samples")] == [3, 12]


def test_go():
    found = read(RECORDED / "go.txt")
    assert [found["BenchmarkAllocate", "allocs/op"][key] for key in ("value", "samples", "trials")] == [1, 3, 1]
    assert found["BenchmarkAllocate", "throughput"]["better"] == "higher"
    assert found["BenchmarkBroken", "time"]["status"] == "failed"


def test_catch2_names_are_unwrapped():
    assert read(RECORDED / "catch2.txt").keys() == read(RECORDED / "catch2.xml").keys()
    assert len(read(RECORDED / "catch2.txt")) == 2


def test_libtest():
    written = (RECORDED / "libtest.txt").read_text().split("bench:")[1].split()[0]
    assert read(RECORDED / "libtest.txt")["sum_range", "time"]["value"] == pytest.approx(float(written.replace(",", "")) / 1e9)


def test_asv_folder():
    assert run("show", RECORDED / "asv").stderr == ""
    found = {name.split(".")[-1]: m["status"] for (name, _), m in read(RECORDED / "asv").items()}
    assert found == {"time_sum(10, 'list')": "ok", "time_sum(10, 'tuple')": "ok", "time_sum(1000, 'list')": "ok",
                     "time_sum(1000, 'tuple')": "skipped", "time_broken": "failed"}


@pytest.mark.parametrize("file, name, metric, expected", [
    ("jmh.json", "sums.Sums.add", "throughput", {"value": 2.5e6, "better": "higher", "trials": 2}),
    ("jmh.json", "sums.Sums.scan", "time", {"value": 0.015, "samples": 2}),
    ("dotnet.json", "Sums.Add(N=10)", "time", {"value": 1.5e-7, "trials": 2}),
    ("dotnet.json", "Sums.Broken", "time", {"status": "failed"}),
    ("bencher.json", "parse", "latency", {"value": 2.5e-7}),
    ("action-data.txt", "frames", "value", {"value": 58, "better": "higher"}),
    ("criterion.txt", "crash", "time", {"status": "failed"}),
    ("userbenchmark", "net-eval_latency", "time", {"value": 0.0125}),
    ("userbenchmark", "slow-eval_latency", "time", {"status": "timeout"}),
    ("phone.json", "vision", "avg_inference_latency", {"value": 0.0075}),
    ("phone.json", "speech", "model_load_time", {"status": "failed"}),
    ("v3.jsonl", "chat", "token_per_sec", {"value": 32, "better": "higher", "trials": 3}),
    ("v3.jsonl", "lost", "job", {"status": "failed"}),
    ("xctest.txt", "tiny_net", "memory_peak_physical", {"value": 2e6}),
    ("table.csv", "parse", "time", {"value": 0.01275}),
])
def test_written_formats(file, name, metric, expected):
    found = read(WRITTEN / file)[name, metric]
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_criterion_gives_one_figure_in_its_text_and_its_folder():
    assert run("show", RECORDED / "criterion").stderr == ""
    [(key, found)] = read(RECORDED / "criterion").items()
    slope = recorded("criterion/sum/short/new/estimates.json")["slope"]["point_estimate"] * 1e-9
    assert (key, found["value"], found["samples"]) == (("sum/short", "time"), pytest.approx(slope), 10)
    printed = read(RECORDED / "criterion.txt")
    assert printed[key]["value"] == pytest.approx(slope, rel=1e-4)
    assert printed["sum/a_name_too_long_for_its_column", "throughput"]["better"] == "higher" and len(printed) == 4


def stamped(text):
    return "".join(f"2026-01-02T03:04:05.1234567Z {line}" for line in text.splitlines(True)).encode()


@pytest.mark.parametrize("source", [RECORDED / "go.txt", RECORDED / "google.json", RECORDED / "catch2.txt", WRITTEN / "table.csv"])
@pytest.mark.parametrize("save", [
    lambda text: text.encode("utf-8-sig"), lambda text: text.encode("utf-16"), lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\x1b[0m\n").encode(), lambda text: gzip.compress(text.encode()), stamped,
    lambda text: text.replace("\n", "\r").encode(), lambda text: text.replace("\n", "\r\r\n").encode()])
def test_a_file_as_it_is_really_saved(source, save):
    assert read(write("saved", save(source.read_text()))) == read(source)


def test_a_spreadsheets_table():
    write("t.csv", "Nightly results;;;\n\nTime;Commit;parse (ms);size_bytes\n13.01.2026;c1;12,5;1.500\n15.01.2026;c3;12,75;2.500\n")
    assert read("t.csv") == read(WRITTEN / "table.csv")


@pytest.mark.parametrize("table, cause, flags", [
    ("time,a\n01/02/2026,1\n02/03/2026,2\n", "day or the month", ["--dates", "day-first"]),
    ('time,a\n1,"1,234"\n', "thousands separator", ["--decimal", "comma"])])
def test_what_is_ambiguous_is_asked(table, cause, flags):
    message = run("show", write("t.csv", table), code=2).stderr
    assert "t.csv: line 2" in message and cause in message
    assert read("t.csv", *flags)


def test_a_first_row_that_failed_is_no_row_of_units():
    write("t.csv", "date,benchmark,value,unit\n46035,a,failed,ms\n46036,a,2,ms\n")
    runs = [(one["time"][:10], one["measurements"][0]["status"]) for one in ask("show", "t.csv")["runs"]]
    assert runs == [("2026-01-13", "failed"), ("2026-01-14", "ok")]


def test_archives_and_standard_input():
    shutil.copy(WRITTEN / "phone.json", "benchmark_results.json")
    with tarfile.open("inner.tar.gz", "w:gz") as archive:
        archive.add("benchmark_results.json")
    with zipfile.ZipFile("outer.zip", "w") as archive:
        archive.write("inner.tar.gz")
    assert read("outer.zip") == read("benchmark_results.json")
    assert "vision" in run("show", "-", input=(WRITTEN / "phone.json").read_text()).stdout


def test_a_harness_that_switches_units_has_not_changed():
    for name, time, unit in (("a", 1500.5, "ns"), ("b", 1.5005, "us")):
        write(name, {"context": {}, "benchmarks": [{"name": "x", "real_time": time, "time_unit": unit}]})
    assert ask("compare", "a", "b")["comparisons"][0]["verdict"] == "unchanged"


def test_a_host_name_or_clock_speed_does_not_split_the_history():
    for night in range(3):
        write(f"r/{night}.json", {"context": {"host_name": f"vm{night}", "mhz_per_cpu": night},
                                  "benchmarks": [{"name": "x", "real_time": 5}]})
    assert [series["points"] for series in ask("detect", "r")["series"]] == [3]
