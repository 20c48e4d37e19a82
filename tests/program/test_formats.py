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
    assert found["false", "time"]["status"] == "ok"  # recorded with -i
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
    ("androidx.json", "sums.Start.coldStart", "timeToInitialDisplayMs", {"value": 0.32025, "trials": 3}),
    ("androidx.json", "sums.Start.coldStart", "memoryRssAnonLastKb", {"value": 2**21}),
    ("androidx.json", "sums.Start.coldStart", "frameDurationCpuMs P90", {"value": 0.009, "trials": 2}),
    ("androidx.json", "sums.Add.add[n=10]", "timeNs", {"value": 4.2e-8, "trials": 1, "samples": 3}),
    ("vllm", "sums/tiny", "median_ttft_ms", {"value": 0.07, "better": "lower"}),
    ("vllm", "sums/tiny", "output_throughput", {"value": 1700.5, "better": "higher"}),
    ("vllm", "sums/tiny", "failed_requests", {"value": 2}),
    ("serving.pytorch.json", "sums/tiny", "failed_requests", {"value": 2}),
    ("llama-bench.csv", "tiny pp16", "throughput", {"value": json.loads((RECORDED / "llama-bench.json").read_text())[0]["avg_ts"]}),
    ("vllm", "latency_tiny", "time", {"value": 1.5, "samples": 3}),
    ("vllm", "throughput_tiny", "tokens_per_second", {"value": 4500, "better": "higher"}),
    ("divan.txt", "sums::add::10", "time", {"value": 3.25e-9}),
    ("divan.txt", "sums::add::1000", "throughput", {"value": 666.6e6, "better": "higher"}),
    ("divan.txt", "sums::copy", "time", {"value": 0.01}),
    ("divan.txt", "sums::crash", "time", {"status": "failed"}),
    ("iai.txt", "sums::small::add short", "instructions", {"value": 1500, "unit": "count"}),
    ("iai.txt", "sums::small::add long", "instructions", {"value": 90000}),
    ("mlperf_log_summary.txt", "Sums", "completed_samples_per_second", {"value": 250.5, "better": "higher"}),
    ("mlperf_log_summary.txt", "Sums", "99.00_percentile_latency", {"value": 0.009}),
    ("jmh.csv", "sums.Sums.fill", "time", {"value": 1.25e-5}),
    ("jmh.csv", "sums.Sums.fill", "gc.alloc.rate.norm", {"value": 56}),
    ("Sums-report.csv", "Sums.Add(N=10)", "time", {"value": 1.2345e-6}),
    ("Sums-report.csv", "Sums.Add(N=10)", "allocated", {"value": 1536}),
    ("Sums-report.csv", "Sums.Add(N=20)", "time", {"status": "failed"}),
    ("table.csv", "parse", "time", {"value": 0.01275}),
])
def test_written_formats(file, name, metric, expected):
    found = read(WRITTEN / file)[name, metric]
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def measurements(path):
    return [m for one in ask("show", path)["runs"] for m in one["measurements"]]


@pytest.mark.parametrize("name", ["go-packages.txt", "go.jsonl"])
def test_go_with_packages_failures_and_printed_text(name):
    found = {(m["dimensions"]["pkg"], m["benchmark"], m["status"]) for m in measurements(RECORDED / name)}
    assert found == {("sums/first", "BenchmarkSum/items-10", "ok"), ("sums/first", "BenchmarkTalks", "ok"),
                     ("sums/first", "BenchmarkFailsLate", "failed"), ("sums/second", "BenchmarkFailsFirst", "failed"),
                     ("sums/second", "BenchmarkSum", "ok")}
    assert {m["samples"] for m in measurements(RECORDED / name) if m["status"] == "ok"} == {1}


@pytest.mark.parametrize("name", ["catch3.txt", "catch3.xml"])
def test_catch2_sections_generators_and_failures(name):
    assert [(m["benchmark"], m["scope"], m["status"]) for m in measurements(RECORDED / name)] == [
        ("fill", {"test_case": "sections", "section": "small"}, "ok"), ("fill", {"test_case": "sections", "section": "large"}, "ok"),
        ("grow", {"test_case": "generated"}, "ok"), ("grow", {"test_case": "generated", "occurrence": "2"}, "ok"),
        ("throws", {"test_case": "broken"}, "failed")]


@pytest.mark.parametrize("harness", ["hyperfine", "google", "pytest"])
def test_a_csv_export_reads_as_its_json_and_not_beside_it(harness):
    table, whole = (read(RECORDED / "exports" / f"{harness}.{kind}") for kind in ("csv", "json"))
    assert {key: m["value"] for key, m in table.items()} == pytest.approx({key: m["value"] for key, m in whole.items()}, rel=1e-5)
    assert [m.get("scope") for m in table.values()] == [whole[key].get("scope") for key in table]
    for folder in ("flat", "nights/gh1"):
        write(f"{folder}/a.json", (RECORDED / "exports" / f"{harness}.json").read_text())
        write(f"{folder}/b.csv", (RECORDED / "exports" / f"{harness}.csv").read_text())
        assert measurements(folder) == list(whole.values())


def test_vitest_and_tinybench():
    found = read(RECORDED / "vitest.json")
    mean = recorded("vitest.json")["files"][0]["groups"][1]["benchmarks"][0]["mean"]
    assert found["long > sum", "time"]["value"] == pytest.approx(mean / 1e3)
    assert found["long > broken", "time"]["status"] == "failed" and len(found) == 3
    found = read(RECORDED / "tinybench.json")
    assert found["sum", "time"]["value"] == pytest.approx(recorded("tinybench.json")[0]["latency"]["mean"] / 1e3)
    assert found["broken", "time"]["status"] == "failed"


@pytest.mark.parametrize("name", ["k6-summary.json", "k6-export.json"])
def test_k6(name):
    found, duration = read(RECORDED / name), recorded(name)["metrics"]["http_req_duration"]
    assert found["http_req_duration", "p(95)"]["value"] == pytest.approx(duration.get("values", duration)["p(95)"] / 1e3)
    assert [(found[key]["value"], found[key]["better"]) for key in (("checks", "share"), ("http_req_failed", "share"))] == [
        (1, "higher"), (0, "lower")]
    assert found["http_reqs", "throughput"]["better"] == "higher"


def test_llama_bench_keeps_its_settings_apart():
    found = [(m["benchmark"], m["scope"]["n_threads"], m["value"], m["samples"]) for m in measurements(RECORDED / "llama-bench.json")]
    assert found == [("tiny pp16" if row["n_prompt"] else "tiny tg4", str(row["n_threads"]), row["avg_ts"], 3)
                     for row in recorded("llama-bench.json")]
    assert "tiny tg4 throughput (n_threads=2)" in run("show", RECORDED / "llama-bench.json").stdout


@pytest.mark.parametrize("name", ["perf-stat.csv", "perf-stat.jsonl"])
def test_perf_stat(name):
    found = read(RECORDED / name)
    assert 0.01 < found["run", "duration_time"]["value"] < 0.1 and found["run", "task-clock"]["unit"] == "s"
    assert found["run", "page-faults"]["value"] > 10 and len(found) == 4


def test_nanobench_and_fio():
    [result] = recorded("nanobench.json")["results"]
    assert read(RECORDED / "nanobench.json")["fill", "time"]["value"] == pytest.approx(result["median(elapsed)"] / 1000)
    found, jobs = read(RECORDED / "fio.json"), recorded("fio.json")["jobs"]
    assert found["mixed", "write_iops"]["value"] == pytest.approx(jobs[0]["write"]["iops"] + jobs[1]["write"]["iops"])
    assert found["scan", "read_latency"]["value"] == pytest.approx(jobs[2]["read"]["lat_ns"]["mean"] / 1e9)
    assert ("scan", "write_iops") not in found


def test_any_json_through_pointers():
    write("a.json", {"git": {"sha": "abc"}, "cases": [{"id": "load", "n": 5, "t": {"p50": 2.5}, "state": "ok"},
                                                      {"id": "save", "state": "timeout"}],
                     "rates": {"scan": {"all": [7, 9, 8]}}})
    write("regress.yaml", {"readers": [
        {"results": "/cases", "benchmark": "/id", "value": "/t/p50", "unit": "ms", "dimensions": {"size": "/n"}, "status": "/state",
         "commit": "/git/sha"},
        {"results": "/rates", "iterations": "/all", "metric": "rows", "better": "higher"}]})
    [one] = ask("show", "a.json")["runs"]
    assert one["commit"] == "abc"
    assert [(m["benchmark"], m["dimensions"], m["status"], m["value"], m["better"]) for m in one["measurements"]] == [
        ("load", {"size": "5"}, "ok", 0.0025, "lower"), ("save", {}, "timeout", None, "lower"), ("scan", {}, "ok", 8, "higher")]
    assert ask("show", RECORDED / "google.json")["runs"][0]["format"] == "google-benchmark"
    write("regress.yaml", "readers:\n  - value: p50\n")
    assert "line 2" in run("show", "a.json", code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_letters_beyond_ascii(encoding):
    found = read(write("t.csv", "benchmark,value,unit\r\ncafé – €,1,µs\r\ngröße,2,µs\r\n".encode(encoding)))
    assert {name: m["value"] for (name, _), m in found.items()} == {"café – €": 1e-6, "größe": 2e-6}


def test_json_as_harnesses_and_people_write_it():
    write("a.json", '''// tonight
        {"context": {"big": 123456789012345678901234567890}, /* no date */
         "benchmarks": [{"name": "x // y", "real_time": 1.5, "rate": -Infinity, "odd": NaN,},]}''')
    assert {key: m["value"] for key, m in read("a.json").items()} == pytest.approx(
        {("x // y", "time"): 1.5e-9, ("x // y", "rate"): None, ("x // y", "odd"): None})
    assert "line 2, column 8" in run("show", write("a.json", '{"a": 1}\n{"b": 1;}'), code=2).stderr


@pytest.mark.parametrize("date", ["2016/08/02-17:44:46", "2016-08-02 17:44:46", "08/02/16 17:44:46", "Tue Aug  2 17:44:46 2016"])
def test_google_benchmarks_older_dates(date):
    write("a.json", {"context": {"date": date}, "benchmarks": [{"name": "x", "real_time": 5}]})
    assert ask("show", "a.json")["runs"][0]["time"] == "2016-08-02T17:44:46Z"


def test_what_was_once_taken_for_failure_or_lost():
    assert "has no real_time" in run("show", write("a.json", {"context": {}, "benchmarks": [{"name": "x", "took": 5}]}), code=2).stderr
    write("phone.json", [{"benchmarkModel": {"name": "net"}, "metric": "load(ms)", "actual": 12}])
    assert read("phone.json")["net", "load"]["value"] == 0.012
    write("asv.json", {"commit_hash": "c", "result_columns": ["result", "params"], "results": {"a.time_b": [None, [["1", "2"]]]}})
    assert {name: m["status"] for (name, _), m in read("asv.json").items()} == {"a.time_b(1)": "failed", "a.time_b(2)": "failed"}
    log = (WRITTEN / "xctest.txt").read_text()
    assert read(write("ios.txt", log.replace("_pte_", "_pte_tokenizer_bin_"))) == read(WRITTEN / "xctest.txt")
    write("p.json", {"commit_info": {"id": "c", "branch": "(detached head)"}, "benchmarks": [{"name": "x", "stats": {"mean": 1}}]})
    assert ask("show", "p.json", "--branch", "main")["runs"][0]["branch"] == "main"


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
