"""The harnesses of ML teams: what each figure is, that a worse one fails a gate, and that a broken run does."""

import json
import math
import re
import shutil
import statistics

import pytest
from conftest import FIXTURES, ask, run, write

WRITTEN, TORCH = FIXTURES / "written", FIXTURES / "recorded/torch-benchmark"
AIPERF, AIPERF_CSV = (WRITTEN / f"aiperf/profile_export_aiperf.{ending}" for ending in ("json", "csv"))
SCORES, SAMPLES = sorted((WRITTEN / "lm-eval").iterdir())
ADD = "void add<float, 4>(float *, int)"


def shown(path):
    [only] = ask("show", path)["runs"]
    return only


def figures(path, *dimensions):
    """Values, or statuses, by benchmark, metric and some dimensions."""
    results = shown(path)["measurements"]
    found = {(m["benchmark"], m["metric"], *({**m["dimensions"], **m.get("scope", {})}.get(name) for name in dimensions)):
             float(f"{m['value']:.9g}") if m["status"] == "ok" else m["status"] for m in results}
    assert len(found) == len(results)
    return found


def edited(source, old, new, name="new"):
    assert old in source.read_text()
    return write(f"{name}/{source.name}", source.read_text().replace(old, new))


def gate(base, new, code):
    rows = ask("compare", base, new, "--fail-on", "regressed", code=code)["comparisons"]
    return {(row["metric"], row["verdict"]) for row in rows if row["verdict"] != "unchanged" and "as before" not in (row["note"] or "")}


@pytest.mark.parametrize("source, metric, old, new", [
    (WRITTEN / "nvbench.csv", "time", ",0.0011,", ",0.00143,"),
    (WRITTEN / "nvbench.csv", "items_per_second", "0.012,41943040000", "0.012,29360128000"),
    (SCORES, "exact_match", ": 0.75,", ": 0.525,"),
    (SCORES, "word_perplexity", "18.5", "24.05"),
    (AIPERF, "time_to_first_token", "170.5", "221.65"),
    (AIPERF, "output_token_throughput", "409.6", "286.72"),
    (AIPERF_CSV, "inter_token_latency", "8.50", "11.05"),
    (AIPERF_CSV, "request_throughput", "3.20", "2.24"),
    (WRITTEN / "genai-perf.json", "request_latency", "1250.0", "1625.0"),
    (WRITTEN / "genai-perf.csv", "output_token_throughput", '"1,409.60"', "986.72"),
    (WRITTEN / "ncu-details.csv", "time", '"1.25"', '"1.63"'),
    (WRITTEN / "ncu-raw.csv", "dram__bytes_read.sum", "16.78", "21.81"),
    (WRITTEN / "trtexec.txt", "throughput", "500 qps", "350 qps"),
    (WRITTEN / "trtexec-7.txt", "latency", "mean: 4.4 ms", "mean: 5.72 ms"),
    (WRITTEN / "trtexec-times.json", "latency", '"latencyMs" : 2.', '"latencyMs" : 3.'),
    (WRITTEN / "tflite.txt", "time", "12500.5", "16250.7"),
    (WRITTEN / "tflite.txt", "overall_memory", "21.25", "27.63"),
    (WRITTEN / "tflite-1.txt", "init_time", "Init: 4400", "Init: 5720"),
    (WRITTEN / "litert.txt", "time", "5.02 ms", "6.53 ms")])
def test_one_worse_figure_fails_the_gate(source, metric, old, new):
    base = edited(source, old, old, "base")
    assert gate(base, edited(source, old, old), 0) == set()
    assert gate(base, edited(source, old, new), 1) == {(metric, "regressed")}


def test_nvbench_csv_finds_the_axes_of_later_benchmarks():
    found = figures(WRITTEN / "nvbench.csv", "Elements", "Stride")
    assert {key: value for key, value in found.items() if key[1] == "time"} == {
        ("add", "time", str(2**20), None): 2.5e-5, ("add", "time", str(2**24), None): 4e-4, ("add", "time", str(2**36), None): "failed",
        ("gather", "time", None, "1"): 5.5e-4, ("gather", "time", None, "8"): 1.1e-3, ("plan", "time", None, None): 0.003}
    one = shown(WRITTEN / "nvbench.csv")
    assert {name for m in one["measurements"] for name in m["dimensions"]} == {"device", "T", "Elements", "Stride"}
    assert one["environment"] == {"clock_mhz": "1395", "throttled": "no"}


def test_nvbench_csv_has_the_series_of_its_json_and_gives_way_to_it():
    def first_state(path):
        return [[m[key] for key in ("metric", "dimensions", "unit", "better", "value")] for m in shown(path)["measurements"]
                if m["dimensions"].get("Elements") == str(2**20)]

    assert first_state(WRITTEN / "nvbench.csv") == first_state(WRITTEN / "nvbench.json") != []
    for name in "nvbench.csv", "nvbench.json":
        write(f"both/{name}", (WRITTEN / name).read_text())
    assert shown("both")["measurements"] == shown(WRITTEN / "nvbench.json")["measurements"]


def test_nvbench_state_that_stops_running_fails_the_gate():
    table = WRITTEN / "nvbench.csv"
    crashed = edited(table, "No,,450,0.001106,0.006,0.0011,0.003,,,,1395000000,0.99,470,0.00109,8,512", "Yes,,,,,,,,,,,,,,8,")
    assert ("time", "failed") in gate(table, crashed, 1)
    document = json.loads((WRITTEN / "nvbench.json").read_text())
    document["benchmarks"][1]["states"][0] |= {"is_skipped": True, "skip_reason": "Out of memory"}
    assert gate(WRITTEN / "nvbench.json", write("a.json", document), 1) == {("time", "failed")}
    document["benchmarks"][1]["states"][0]["skip_reason"] = "Not a narrowing conversion"
    assert ("time", "failed") not in gate(WRITTEN / "nvbench.json", write("a.json", document), 2)


def scores(path, right, count):
    share = right / count
    return write(path, {
        "results": {"sums": {"acc,none": share, "acc_stderr,none": math.sqrt(share * (1 - share) / (count - 1))}},
        "higher_is_better": {"sums": {"acc": True}}, "n-samples": {"sums": {"original": count, "effective": count}}})


def test_lm_eval():
    assert figures(SCORES, "filter", "questions", "shots") == {
        ("sums", "exact_match", "strict-match", "40", "5"): 0.75, ("sums", "exact_match", "flexible-extract", "40", "5"): 0.8,
        ("prose", "word_perplexity", None, "40", "0"): 18.5}
    assert {m["metric"]: m["better"] for m in shown(SCORES)["measurements"]} == {"exact_match": "higher", "word_perplexity": "lower"}
    folder = run("show", SCORES.parent, "--format", "json")
    assert json.loads(folder.stdout)["runs"][0]["measurements"] == shown(SCORES)["measurements"] and folder.stderr == ""
    assert figures(SAMPLES, "filter") == {("sums", "exact_match", "strict-match"): 0.75, ("sums", "exact_match", "flexible-extract"): 0.8}


@pytest.mark.parametrize("count, before, after, code", [
    (1319, 1253, 877, 1), (1319, 1253, 1251, 0), (100, 30, 21, 2), (100, 30, 29, 0), (30, 15, 14, 0), (200, 80, 0, 1)])
def test_lm_eval_is_judged_by_its_standard_errors(count, before, after, code):
    verdicts = gate(scores("a.json", before, count), scores("b.json", after, count), code)
    assert (("acc", "regressed") in verdicts) == (code == 1)


def test_lm_eval_before_it_gave_directions():
    old = {"results": {"quiz": {"acc": 0.5, "acc_stderr": 0.01, "ppl": 9.5, "ppl_stderr": 0.2, "own": 3}}, "versions": {"quiz": 0},
           "config": {"model": "hf-causal", "model_args": "pretrained=org/tiny,token=secret", "num_fewshot": 0}}
    found = shown(write("a.json", old))
    assert {m["metric"]: m["better"] for m in found["measurements"]} == {"acc": "higher", "ppl": "lower", "own": "lower"}
    assert run("show", "a.json").stdout.count("direction guessed") == 1
    assert "secret" not in json.dumps(found)


def test_lm_eval_with_a_function_for_its_metric():
    metrics = [{"metric": "def pass_at_k(references, predictions): ...", "higher_is_better": True}]
    file = {"results": {"code": {"pass@1,none": 0.25}}, "n-shot": {"code": 0}, "configs": {"code": {"metric_list": metrics}}}
    assert [(m["better"], m["better_guessed"]) for m in shown(write("a.json", file))["measurements"]] == [("higher", False)]


def test_aiperf():
    found = figures(AIPERF, "concurrency", "dataset")
    assert {key[:1] + key[2:] for key in found} == {("org/tiny", "4", "sharegpt")}
    values = {key[1]: value for key, value in found.items()}
    assert [values[metric] for metric in ("request_latency", "request_latency_p99", "request_throughput", "error_rate")] == [
        1.25, 1.875, 3.2, 0]
    assert {key[1]: value for key, value in figures(AIPERF_CSV).items()} == values
    assert shown(AIPERF)["environment"].items() >= {"clock_mhz": "1410", "temperature_c": "61", "gpu": "Sums 100"}.items()
    shutil.copytree(AIPERF.parent, "artifacts")
    write("artifacts/server_metrics_export.csv", "Endpoint,Metric,avg\nlocalhost,queue,3\n")
    assert shown("artifacts")["measurements"] == shown(AIPERF)["measurements"]


def test_aiperf_in_its_first_layout():
    document = json.loads(AIPERF.read_text())
    first = {"records": document, "input_config": document["input_config"], "error_summary": [{"count": 1}]}
    assert figures(write("a.json", first)) == figures(AIPERF) | {("org/tiny", "error_rate"): pytest.approx(100 / 201)}


def test_genai_perf():
    assert figures(WRITTEN / "genai-perf.json", "concurrency", "input_len")["org/tiny", "request_latency", "4", "550"] == 1.25
    found = figures(WRITTEN / "genai-perf.csv")
    assert (found["serving", "request_latency_p90"], found["serving", "output_token_throughput"]) == (1.5, 1409.6)
    assert ("serving", "error_rate") not in found
    assert [shown(WRITTEN / f"genai-perf.{ending}")["environment"] for ending in ("csv", "json")] == [{"clock_mhz": "1410"}] * 2


@pytest.mark.parametrize("source, old, new", [
    (AIPERF, '"error_summary": []', '"error_summary": [{"error_details": {"code": 500}, "count": 20}]'),
    (AIPERF, '"was_cancelled": false', '"was_cancelled": true'),
    (AIPERF_CSV, "Request Count,", "Error Request Count,20.00\nRequest Count,"),
    (AIPERF_CSV, AIPERF_CSV.read_text(), "Metric,Value\nError Request Count,200.00\n")], ids=["errors", "cancelled", "csv", "all"])
def test_aiperf_with_failed_requests_has_no_speed(source, old, new):
    assert ("request_latency", "failed") in gate(source, edited(source, old, new), 1)


def test_aiperf_may_lose_the_odd_request():
    found = figures(edited(AIPERF_CSV, "Request Count,", "Error Request Count,1.00\nRequest Count,"))
    assert (found["serving", "request_latency"], found["serving", "error_rate"]) == (1.25, pytest.approx(100 / 201))


def test_ncu():
    both = {(ADD, "time"): 41e-6, (ADD, "cycles"): 45100, ("reduce(float *)", "time"): 1.25e-3, ("reduce(float *)", "cycles"): 1375000}
    assert figures(WRITTEN / "ncu-details.csv") == both
    assert figures(WRITTEN / "ncu-raw.csv") == both | {
        (kernel, counter): value for kernel, _ in both for counter, value in (("dram__bytes_read.sum", 16.78e6),
                                                                              ("lts__t_sector_hit_rate.pct", 48.25))}
    assert shown(WRITTEN / "ncu-details.csv")["environment"]["clock_mhz"] == "1100"


def test_ncu_in_another_locale_and_with_several_grids():
    rows = "".join(f'"{i}","1","k","({grid}, 1, 1)","gpu__time_duration.sum","ns","{time}"\n'
                   for i, (grid, time) in enumerate([(8, "117.344"), (64, "900.000")]))
    write("a.csv", '"ID","Process ID","Kernel Name","Grid Size","Metric Name","Metric Unit","Metric Value"\n' + rows)
    assert figures("a.csv", "detail.grid") == {("k", "time", "(8, 1, 1)"): 117.344e-6, ("k", "time", "(64, 1, 1)"): 9e-4}


@pytest.mark.parametrize("page, old, new", [("details", '"1.25"', '"2.50"'), ("raw", '"1,250.00"', '"2,500.00"')])
def test_ncu_explains_by_kernel(page, old, new):
    source = WRITTEN / f"ncu-{page}.csv"
    told = run("explain", source, edited(source, old, new)).stdout
    assert re.search(r"reduce.* 1\.25 ms +2\.50 ms", told) and "add<" not in told


def test_trtexec():
    found = figures(WRITTEN / "trtexec.txt", "fp16", "device")
    assert {key[1]: value for key, value in found.items() if key[2] and "_p9" not in key[1]} == {
        "throughput": 800, "latency": 1.375e-3, "latency_p50": 1.36813e-3, "gpu_compute_time": 1.25e-3, "gpu_compute_time_p50": 1.24375e-3}
    assert found["tiny", "gpu_compute_time_p99", None, "Sums 100"] == 2.16e-3
    assert {key[1]: value for key, value in figures(WRITTEN / "trtexec-7.txt").items()} == {
        "throughput": 880, "latency": 4.4e-3, "latency_p50": 4.35e-3, "latency_p99": 4.8e-3,
        "gpu_compute_time": 4.2e-3, "gpu_compute_time_p50": 4.15e-3, "gpu_compute_time_p99": 4.6e-3}
    times = shown(WRITTEN / "trtexec-times.json")["measurements"]
    assert {m["metric"]: (round(m["value"], 5), m["trials"], m["samples"]) for m in times} == {
        "latency": (2.2e-3, 1, 12), "gpu_compute_time": (2e-3, 1, 12)}


def test_trtexec_times_that_were_joined_stay_apart():
    joined = write("a.json", (WRITTEN / "trtexec-times.json").read_text() * 2)
    assert {key[2] for key in figures(joined, "occurrence")} == {None, "2"}


def test_trtexec_that_only_builds_has_no_result():
    build = "".join(f"&&&& {word} TensorRT.trtexec # trtexec --onnx=big.onnx --skipInference\n" for word in ("RUNNING", "PASSED"))
    assert figures(write("a.txt", build + (WRITTEN / "trtexec-7.txt").read_text())) == figures(WRITTEN / "trtexec-7.txt")


def test_tflite():
    mebibyte = 2**20
    assert {key[1]: value for key, value in figures(WRITTEN / "tflite.txt").items()} == {
        "time": 0.0125005, "init_time": 0.0072, "first_inference_time": 0.0185,
        "init_memory": 6.5 * mebibyte, "overall_memory": 21.25 * mebibyte, "peak_memory": 24.5 * mebibyte}
    assert figures(WRITTEN / "tflite-1.txt", "num_threads") == {("tiny", "time", "1"): 1.375, ("tiny", "init_time", "1"): 0.0044}
    assert {key[1]: value for key, value in figures(WRITTEN / "litert.txt").items()} == {
        "time": 0.00502, "init_time": 0.0455, "first_inference_time": 0.00925,
        "init_memory": 25.5 * mebibyte, "overall_memory": 32.25 * mebibyte}
    log = (WRITTEN / "tflite.txt").read_text()
    logcat = (log + log.replace("[4]", "[2]")).replace("INFO: ", "03-04 10:15:02.250  7001  7001 I tflite  : ")
    assert {key for key in figures(write("a.txt", logcat), "num_threads") if key[1] == "time"} == {("tiny", "time", n) for n in "24"}


@pytest.mark.parametrize("source, cut_at, ending, metric", [
    (WRITTEN / "trtexec-7.txt", "&&&& PASSED", "&&&& FAILED TensorRT.trtexec # trtexec\n", "latency"),
    (WRITTEN / "trtexec.txt", "Timing trace", "\nSegmentation fault\n", "throughput"),
    (WRITTEN / "tflite.txt", "INFO: count=100", "ERROR: Benchmarking failed.\n", "time"),
    (WRITTEN / "tflite-1.txt", "count=50", "Segmentation fault\n", "time"),
    (WRITTEN / "ncu-raw.csv", '"2","310"', "==ERROR== The application returned an error code (11).\n", "job"),
    (WRITTEN / "ncu-raw.csv", '"ID"', "==ERROR== LaunchFailed\n", "job"),
    (TORCH / "printed.txt", "<torch", "Traceback (most recent call last):\nRuntimeError: out of memory\n", "job")])
def test_a_broken_run_fails_the_gate(source, cut_at, ending, metric):
    text = source.read_text()
    assert (metric, "failed") in gate(source, write("new.txt", text[:text.rindex(cut_at)] + ending), 1)


def test_torch_printed_measurements():
    text = (TORCH / "printed.txt").read_text()
    times = [float(number) * {"ns": 1e-9, "us": 1e-6}[unit] for number, unit in re.findall(r"^  (?:Median: )?([\d.]+) (.s)$", text, re.M)]
    names = [("Square: (64, 64)", "time", "sum"), ("sum(range(100))", "time", None), ("y = 1; z = y + 1: two lines", "time", "plain")]
    assert figures(TORCH / "printed.txt", "description") == pytest.approx(dict(zip(names, times)))
    as_list = "[" + text.strip().replace("\n<torch", ", <torch") + "]\n"
    assert figures(write("list.txt", as_list)) == figures(TORCH / "printed.txt")
    median = re.search(r"Median: ([\d.]+)", text)
    assert gate(TORCH / "printed.txt", edited(TORCH / "printed.txt", median[0], f"Median: {float(median[1]) * 1.3:.2f}"), 1) == {
        ("time", "regressed")}


def test_torch_compare_table():
    plain = re.sub(r"\x1b\[\d+m| \(! \d+%\)", "", (TORCH / "compare.txt").read_text())
    names = [(f"Square: ({size}, {size})", "time", column, env, threads) for threads, env in (("1", "branch"), ("1", "main"), ("2", "main"))
             for size in (64, 128) for column in ("sum", "product") if (column, size, threads) != ("sum", 128, "2")]
    unit = {"ns": 1e-9, "us": 1e-6}[re.search(r"\((.s)\)", plain)[1]]
    times = [float(number) * unit for number in re.findall(r"\d+\.\d", plain)]
    assert figures(TORCH / "compare.txt", "description", "env", "threads") == pytest.approx(dict(zip(names, times)))
    slower = re.sub(r"\d+\.\d", lambda time: f"{float(time[0]) * 1.3:.1f}", plain, count=1)
    assert gate(TORCH / "compare.txt", write("new.txt", slower), 1) == {("time", "regressed")}
    assert "line 1: a table ends before" in run("show", write("cut.txt", plain[:plain.index("Times")]), code=2).stderr


def test_torch_saved_measurements():
    saved = json.loads((TORCH / "measurements.json").read_text())
    assert figures(TORCH / "measurements.json", "description", "env") == pytest.approx({
        ("Square: (64, 64)", "time", one["task_spec"]["description"], one["task_spec"]["env"]):
        statistics.median(one["raw_times"]) / one["number_per_run"] for one in saved})
    assert {m["trials"] for m in shown(TORCH / "measurements.json")["measurements"]} == {1}
    assert shown(TORCH / "measurements.pickle")["measurements"] == shown(TORCH / "measurements.json")["measurements"]
    assert "cut.pickle" in run("show", write("cut.pickle", (TORCH / "measurements.pickle").read_bytes()[:300]), code=2).stderr


def test_show_says_what_each_field_is():
    assert re.search(r"Stride.* parameter +an axis", run("show", WRITTEN / "nvbench.csv").stdout)
    assert re.search(r"--iterations.* remark", run("show", WRITTEN / "trtexec.txt").stdout)


@pytest.mark.parametrize("source", [SCORES, AIPERF_CSV, WRITTEN / "ncu-raw.csv", WRITTEN / "trtexec.txt", WRITTEN / "tflite.txt"])
def test_a_history_keeps_the_series_and_their_meanings(source):
    run("history", "add", source, "--db", "history.db", "--commit", "c1")
    write("export.json", run("history", "export", "--db", "history.db").stdout)
    assert gate("export.json", source, 0) == set()


def history(path):
    return [(one["commit"], {(m["benchmark"], m["metric"]): m["value"] if m["status"] == "ok" else m["status"]
                             for m in one["measurements"]})
            for one in ask("show", path)["runs"]]


def test_a_reader_takes_a_list_of_runs():
    write("regress.yaml", """readers:
      - {runs: /nights, commit: /sha, time: /date, results: /cases, benchmark: /id, value: /s, unit: s}
      - {runs: /nights, results: /cases, benchmark: /id, metric: memory, value: /bytes, unit: B}""")
    nights = [{"sha": f"c{day}", "date": f"2026-03-0{day}", "cases": [{"id": "load", "s": day, "bytes": 10 * day}]} for day in (1, 2)]
    assert history(write("a.json", {"nights": nights})) == [
        (f"c{day}", {("load", "time"): day, ("load", "memory"): 10 * day}) for day in (1, 2)]
    nights[1]["date"] = "soon"
    assert "/nights[1]: 'soon' is not a time" in run("show", write("a.json", {"nights": nights}), code=2).stderr


def test_a_reader_gathers_the_records_of_one_commit():
    write("regress.yaml", "readers: [{runs: /, commit: /sha, benchmark: /id, value: /s, unit: s}]")
    records = [{"sha": "c1", "id": "a", "s": 1}, {"sha": "c1", "id": "b", "s": 2},
               {"sha": "c2", "id": "a", "s": 3}, {"sha": "c2", "id": "b"}]
    assert history(write("a.json", records)) == [
        ("c1", {("a", "time"): 1, ("b", "time"): 2}), ("c2", {("a", "time"): 3, ("b", "time"): "failed"})]
