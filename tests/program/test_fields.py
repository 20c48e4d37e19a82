"""For each reader: change one field of a record, and the copy is another series, or a repeat for a stated reason."""

import copy
import csv
import io
import json
import re

import pytest
from conftest import FIXTURES, run, write

RESULT = "it is a result"
WHEN = "it says when, where or by which job the run was made"
EFFORT = "it says for how long the run measured"
FARM = "it describes one machine of a farm, or a version that an upgrade changes"
SPELLED = "the name or another field says the same"
LAYOUT = "the harness prints it whatever it measures"

INDUCTOR = "written/inductor/inductor_with_cudagraphs_torchbench_bfloat16_inference_cuda_performance"
STATISTICS = r"min|max|mean|stddev|median|iqr|outliers|ops"
SERVING = r"unit|avg|min|max|p\d+|std"
LLAMA = {RESULT: r"(avg|stddev|samples)_.*", WHEN: r"build_.*|test_time", FARM: r"cpu_info"}

# By fixture, the fields whose change may leave a repeat: JSON paths, columns' titles, or a log's words.
REASONS = {
    "recorded/pytest-summary.json": {
        RESULT: r"benchmarks\.stats\..*", WHEN: r"commit_info\..*|datetime|machine_info\.node",
        EFFORT: r".*options\.(min_rounds|m.._time|warmup)", SPELLED: r"benchmarks\.(fullname|param)",
        FARM: r"version|machine_info\.(processor|release|cpu\..*|python_(compiler|build|implementation_version))"},
    "recorded/exports/pytest.csv": {RESULT: STATISTICS, EFFORT: r"rounds|iterations"},
    "recorded/google.json": {
        RESULT: r"benchmarks\.(real_time|cpu_time|bytes_per_second|misses)", WHEN: r"context\.(date|host_name|load_avg)",
        EFFORT: r"benchmarks\.(repetitions|repetition_index|iterations)", FARM: r"context\.(num_cpus|mhz_per_cpu|cpu_scal.*|caches.*)",
        SPELLED: r"benchmarks\.(run_name|run_type|(per_)?family_.*index)"},
    "recorded/exports/google.csv": {RESULT: r"(real|cpu)_time|bytes_per_second|misses", EFFORT: r"iterations"},
    "recorded/hyperfine.json": {RESULT: rf"results\.({STATISTICS}|user|system|times|exit_codes)"},
    "recorded/exports/hyperfine.csv": {RESULT: rf"{STATISTICS}|user|system"},
    "recorded/pyperf.json": {
        RESULT: r"benchmarks\.runs\..*", WHEN: r"metadata\.(boot_time|hostname|load_avg_1min|python_executable)",
        EFFORT: r"metadata\.loops", FARM: r"version|metadata\.(aslr|cpu_.*|perf_version|platform|timer)"},
    "recorded/asv/desk/run.json": {RESULT: r"results\..*|durations\..*", WHEN: r"commit_hash|date", SPELLED: r"python",
                                   FARM: r"version", LAYOUT: r"result_columns"},
    "recorded/fio.json": {
        RESULT: r"jobs\.((read|write|trim|sync|iodepth_\w+|latency_\w+)(\..*)?|error|eta|elapsed|job_runtime|..._cpu|ctx|m..f)|disk_util.*",
        WHEN: r"time.*|jobs\.groupid", SPELLED: r"jobs\.job options\.name",
        FARM: r"fio version"},
    "recorded/k6-summary.json": {
        RESULT: r"metrics\..*\.values\..*|root_group\.checks\.(passes|fails)|state\.testRun.*",
        SPELLED: r"metrics\..*\.(type|contains)|root_group\.(checks\.)?(id|path)|root_group\.name", LAYOUT: r"options\..*|state\.isStd.*"},
    "recorded/llama-bench.json": LLAMA,
    "written/llama-bench.csv": LLAMA,
    "recorded/nanobench.json": {
        RESULT: r"results\.(median.*|totalTime|measurements\..*|batch)", LAYOUT: r"results\.relative",
        EFFORT: r"results\.(\w*[eE]poch\w*|clockResolution\w*|warmup)"},
    "recorded/perf-stat.jsonl": {RESULT: r"counter-value|event-runtime|pcnt-running|metric-.*"},
    "recorded/perf-stat.csv": {LAYOUT: r"CPUs|utilized"},
    "recorded/tinybench.json": {RESULT: r"(latency|throughput)\..*|period|totalTime|state", FARM: r"timestampProviderName"},
    "recorded/vitest.json": {RESULT: r"files\.groups\.benchmarks\.(?!name).*", SPELLED: r"files\.filepath"},
    "recorded/gungraun/json.txt": {
        RESULT: r"profiles\.summaries\..*", WHEN: r"benchmark_exe|package_dir|project_root|profiles\.\w+_paths",
        SPELLED: r"benchmark_file|function_name|kind", FARM: r"version"},
    "written/jmh.json": {RESULT: r"primaryMetric\.(score|scoreError|rawData)", FARM: r"jmhVersion"},
    "written/jmh.csv": {RESULT: r"Score.*", EFFORT: r"Samples", SPELLED: r"Unit"},
    "written/dotnet.json": {RESULT: r"Benchmarks\.(Statistics|Measurements)\..*"},
    "written/Sums-report.csv": {RESULT: r"Mean|Error|StdDev|Allocated", EFFORT: r"WarmupCount"},
    "written/androidx.json": {RESULT: r"benchmarks\.(totalRunTimeNs|(sampledM|m)etrics\..*)", FARM: r"context\.build\.fingerprint"},
    "written/nvbench.json": {
        RESULT: r"benchmarks\.states\.summaries\..*", EFFORT: r"benchmarks\.states\.(min_samples|timeout)",
        SPELLED: r"benchmarks\.(index|devices|axes\..*|states\.(name|type_config_index|is_skipped|axis_values\.type))",
        FARM: r"meta\.version\..*|devices\.sm_default_clock_rate"},
    "written/nvbench.csv": {RESULT: r"Items|Noise|.*\(.*sec\)|BWUtil", EFFORT: r"Samples", FARM: r"Device|Clock .*",
                            SPELLED: r"Elements \(pow2\)|Skipped"},
    "written/aiperf/profile_export_aiperf.json": {
        RESULT: rf"\w+\.({SERVING})|was_cancelled", WHEN: r"start_time|.*\.urls", FARM: r"\w+_version|telemetry_data.*",
        EFFORT: r"input_config\.phases\..*"},  # the first phase, which warms up
    "written/aiperf/profile_export_aiperf.csv": {RESULT: SERVING},
    "written/genai-perf.json": {RESULT: rf"\w+\.({SERVING})", FARM: r"telemetry_stats.*"},
    "written/lm-eval/results_2026-03-04T10-15-00.250000.json": {
        RESULT: r"results\..*,.*|higher_is_better.*", WHEN: r"git_hash|date", FARM: r"\w+_version",
        SPELLED: r".*\.(alias|task|original|limit|do_sample|temperature)"},  # to sample takes both of the last two
    "recorded/torch-benchmark/measurements.json": {RESULT: r"raw_times", EFFORT: r"number_per_run"},
    "written/trtexec-times.json": {RESULT: r"\w+Ms"},
    "written/ncu-details.csv": {RESULT: r"Metric Value", WHEN: r"ID|Process ID|Host Name|Context|Stream", FARM: r"Device|CC",
                                LAYOUT: r"Section Name"},
    "recorded/torch-benchmark/printed.txt": {},
    "written/trtexec.txt": {LAYOUT: r"RUNNING|trtexec", WHEN: r"saveEngine|plan"},
    "written/tflite.txt": {LAYOUT: r"INFO|tflite"},
    "written/bencher.json": {RESULT: r".*\.value"},
    "written/action.json": {RESULT: r"value|range|extra"},
    "written/phone.json": {RESULT: r"actualValue"},
    "written/v3.jsonl": {RESULT: r"metric\.benchmark_values"},
    "written/serving.pytorch.json": {
        RESULT: r"metric\.(benchmark_values|extra_info\.(duration|completed|\w+_throughput))",
        WHEN: r".*\.(port|request_id_prefix|result_dir|date)", SPELLED: r"metric\.extra_info\.request_rate"},
    "written/vllm/serving.json": {RESULT: r"duration|completed|\w+_throughput|\w+_ms", WHEN: r"date"},
    "written/vllm/throughput_tiny.json": {RESULT: r"elapsed_time|total_num_tokens|\w+_per_second"},
    "written/userbenchmark/metrics-20260102030405.json": {RESULT: r"metrics\..*", WHEN: r"environ\.pytorch_.*"},
    "written/torchserve/eager_mode_net_w2_b4/ab_report.csv": {RESULT: r"TS .*|Model_p50|Queue time p50|\w+_mean"},
    f"{INDUCTOR}.csv": {RESULT: r"speedup|\w+_latency|compression_ratio|\w+_peak_mem|graph_breaks"},
    f"{INDUCTOR}.json": {RESULT: r"metric\.benchmark_values", WHEN: r".*\.(partition_id|output)", EFFORT: r".*\.repeat"},
    "written/sweep.csv": {RESULT: r"latency_ms|allocs", WHEN: r"Remarks|host|seed"},
    "written/table.md": {},
    "recorded/go.txt": {FARM: r"cpu|AMD|EPYC"},
    "recorded/libtest.txt": {LAYOUT: r"iter"},
    "recorded/criterion.txt": {LAYOUT: r"thrpt"},
    "recorded/catch3.txt": {LAYOUT: r"catch|cpp|samples|iterations|est|run|time|mean|low|high|std|dev|us|ns|ms"},
    "recorded/catch3.xml": {LAYOUT: r"TestCase|filename|catch|cpp|line",
                            EFFORT: r"(re)?samples|iterations|clockResolution|estimatedDuration"},
    "recorded/divan/tree.txt": {LAYOUT: r"fastest|slowest|mean|samples|iters"},
    "recorded/gungraun/second.txt": {SPELLED: r"counted|size", LAYOUT: r"No|change"},
    "written/mlperf_log_summary.txt": {LAYOUT: r"Result|is|VALID|Scheduled|per"},
    "written/xctest.txt": {LAYOUT: r"relative|standard|deviation|values|performanceMetricID|average"},
}

# The lines that make up a log's record.
RECORD = r"^(goos|goarch|pkg|cpu|BenchmarkAllocate|test sum|sum/short|\s+thrpt|sums\b|├─ sized|│  ├─ 10 |  Instr" \
         r"|.*task-clock|.*measured \[|(SUT|Scenario|Mode|Completed|Result|Scheduled|Mean|target)\b" \
         r"|\| `sort|sections$|  small$|fill|\s*<(TestCase|Section|BenchmarkResults) )" \
         r"|^(Square:|sum$|&&&& RUNNING|.*Selected Device:|INFO: (Num threads|Graph))"


def first_records(value):
    """With one item in each list of objects, so that no copy can turn into one of its neighbours."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [first_records(next((item for item in value if "values" in item), value[0]))]
    return {key: first_records(member) for key, member in value.items()} if isinstance(value, dict) else value


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from leaves(member, (*path, key))
    elif isinstance(value, list) and value:
        yield from leaves(value[0], (*path, 0))
    elif value is not None and value != []:
        yield path


def changed(value):
    if isinstance(value, bool):
        return not value
    if not isinstance(value, str):
        return abs(value) + 1
    if re.fullmatch(r"[\d.,e-]+( \w+)?", value):
        return re.sub(r"[1-9]|0$", lambda digit: str(int(digit[0]) % 9 + 1), value, count=1)
    return re.sub(r"(\.gguf)?$", r"x\1", value, count=1)


def json_copies(text):
    try:
        document = first_records(json.loads(text))
    except json.JSONDecodeError:
        document = first_records([json.loads(line) for line in text.splitlines() if line.startswith("{")])
    yield "", json.dumps(document)
    for path in leaves(document):
        one = holder = copy.deepcopy(document)
        for step in path[:-1]:
            holder = holder[step]
        holder[path[-1]] = changed(holder[path[-1]])
        yield ".".join(step for step in path if step != 0), json.dumps(one)


def csv_copies(text):
    header, *rows = csv.reader(io.StringIO(text[max(0, text.find("name,iterations"), text.find('"ID"')):]))
    rows = [row + [""] * (len(header) - len(row)) for row in rows if "Duration" in row] or rows
    for column in range(-1, len(header)):
        out = io.StringIO()
        csv.writer(out).writerows([header, *([changed(cell) if i == column else cell for i, cell in enumerate(row)] for row in rows[:1])])
        if column < 0 or rows[0][column]:
            yield header[column], out.getvalue()


def word_copies(text):
    """A log's numbers are results, so only its words are changed."""
    yield "", text
    lines = "\n".join(line for line in text.splitlines() if re.match(RECORD, line))
    for word in dict.fromkeys(re.findall(r"[A-Za-z_]{2,}", lines)):
        yield word, re.sub(rf"(?<![A-Za-z_]){word}(?![A-Za-z_])", word + "x", text)


def copies_of(source):
    is_table = source.suffix == ".csv" and "perf-stat" not in source.name
    return list((json_copies if "json" in source.name else csv_copies if is_table else word_copies)(source.read_text()))


def repeats_among(name, copies):
    """Each copy lies beside the first in a run of its own. One that is refused, or named as unread, is no repeat."""
    for number, (_, content) in enumerate(copies):
        write(f"gh{number}/a/{name}", copies[0][1]), write(f"gh{number}/b/{name}", content)
    done = run("show", *(f"gh{number}" for number in range(len(copies))), "--format", "json")
    first, *others = [{json.dumps([m[key] for key in ("benchmark", "metric", "unit", "dimensions")] + [m.get("scope")])
                       for m in one["measurements"]} for one in json.loads(done.stdout)["runs"]]
    refused = {int(number) for number in re.findall(r"gh(\d+)/b/.*(?:not in a known|going on without|was not read)", done.stderr)}
    assert len(others) == len(copies) - 1 > 0 and 0 not in refused
    return [copies[number][0] for number, one in enumerate(others, 1) if one == first and number not in refused]


@pytest.mark.parametrize("fixture", REASONS)
def test_a_changed_field_is_another_series_or_has_a_reason(fixture):
    source = FIXTURES / fixture
    repeats = repeats_among(source.name, copies_of(source))
    assert [field for field in repeats if not any(re.fullmatch(pattern, field) for pattern in REASONS[fixture].values())] == []
    assert [why for why, pattern in REASONS[fixture].items() if not any(re.fullmatch(pattern, field) for field in repeats)] == []


@pytest.mark.parametrize("fixture, path", [
    ("recorded/pytest-summary.json", ("benchmarks", 0, "extra_info")), ("recorded/google.json", ("context",)),
    ("recorded/google.json", ("benchmarks", 0)), ("recorded/hyperfine.json", ("results", 0)), ("recorded/pyperf.json", ("metadata",)),
    ("recorded/fio.json", ("jobs", 0, "job options")), ("recorded/llama-bench.json", (0,)), ("written/jmh.json", (0,)),
    ("written/dotnet.json", ("Benchmarks", 0)), ("written/androidx.json", ("benchmarks", 0)), ("written/action.json", (0,)),
    ("written/phone.json", (0,)), ("written/v3.jsonl", (0, "benchmark")), ("written/serving.pytorch.json", (0, "metric", "extra_info")),
    ("written/vllm/serving.json", ()), ("written/vllm/latency_tiny.json", ()), (f"{INDUCTOR}.json", (0, "benchmark", "extra_info"))])
def test_a_key_that_no_reader_knows_tells_records_apart_unless_it_varies_by_run(fixture, path):
    def with_key(**key):
        document = holder = json.loads(next(json_copies((FIXTURES / fixture).read_text()))[1])
        for step in path:
            holder = holder[step]
        holder.update({"layout": "rows", "job_id": "17", "stamp": "2026-01-02T03:04:05Z", "note": "cold"} | key)
        return json.dumps(document)
    changes = {"layout": "columns", "job_id": "18", "stamp": "2026-01-03T03:04:05Z", "note": "warm"}
    copies = [("", with_key()), *((key, with_key(**{key: value})) for key, value in changes.items())]
    assert repeats_among("a.json", copies) == ["job_id", "stamp", "note"]


# These three have a row for each metric, and no column that a user could add.
@pytest.mark.parametrize("fixture", [name for name in REASONS if name.endswith(".csv") and not re.search("perf-stat|aiperf|ncu", name)])
def test_a_column_that_no_reader_knows_tells_rows_apart(fixture):
    def with_column(title, cell):
        header, row = csv.reader(io.StringIO(next(csv_copies((FIXTURES / fixture).read_text()))[1]))
        out = io.StringIO()
        csv.writer(out).writerows([[*header, title], [*row, cell]])
        return out.getvalue()
    assert repeats_among("a.csv", [("", with_column("layout", "rows")), ("layout", with_column("layout", "columns"))]) == []
    assert repeats_among("a.csv", [("", with_column("Notes", "cold")), ("Notes", with_column("Notes", "warm"))]) == ["Notes"]


def test_every_format_is_covered():
    known = re.search(r"formats are: (.*)\.", run("show", write("a.txt", "words"), code=2).stderr)[1].split(", ")
    found = {one["format"] for one in json.loads(run("show", *(FIXTURES / name for name in REASONS), "--format", "json").stdout)["runs"]}
    # Exports keep their keys as they were stored. The others wrap a format above, or have no field but a name.
    assert set(known) - found == {"regress", "regress-csv", "go-json", "criterion", "mapped"}
