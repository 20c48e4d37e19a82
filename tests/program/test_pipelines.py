"""The files of PyTorch's pipelines and their like, in the shapes that their writers give them."""

import json

import pytest
from conftest import FIXTURES, ask, run, write

GATE = ["--fail-on", "regressed"]
DB = ["--db", "h.db"]
REPORT = "inductor_huggingface_float16_inference_xpu_"


def measurements(path):
    return [m for one in ask("show", path)["runs"] for m in one["measurements"]]


def by_metric(path):
    return {m["metric"]: m for m in measurements(path)}


def verdicts(*args, **more):
    return {row["metric"]: row["verdict"] for row in ask("compare", *args, **more)["comparisons"]}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def torchbench(path, value, metric="latencies", model="net"):
    return write(path, {"name": "test_bench", "environ": {"pytorch_git_version": "1" * 40},
                        "metrics": {f"model={model}, test=eval, device=cuda, bs=None, extra_args=[], metric={metric}": value}})


@pytest.mark.parametrize("metric, word, status", [
    ("latencies", "skip", "skipped"), ("latencies", "skip_by_dryrun", "skipped"), ("latencies", "not_implemented", "skipped"),
    ("latencies", "Exceeded timeout: 300", "timeout"), ("latencies", "the function is marked as skipped", "failed"),
    ("latencies", "'addmm' not implemented for 'Half'", "failed"), ("latencies", "unexpected keyword 'timeout'", "failed"),
    ("accuracy", "pass", "ok"), ("accuracy", "fail_accuracy", "failed"), ("memleak", "False", "ok"), ("memleak", "True", "failed")])
def test_torchbenchs_own_words_and_its_exceptions(metric, word, status):
    assert [m["status"] for m in measurements(torchbench("a.json", word, metric))] == [status]


@pytest.mark.parametrize("metric, better", [("latencies", "lower"), ("throughputs", "higher"), ("gpu_peak_mem", "lower"),
                                            ("ttfb", "lower"), ("pt2_graph_breaks", "lower"), ("model_flops", "lower")])
def test_a_torchbench_metric_means_the_same_for_any_model(metric, better):
    found = [measurements(torchbench("a.json", 2.5, metric, model))[0] for model in ("net", "throughput_wait", "loss_memory")]
    assert [m["better"] for m in found] == [better] * 3
    assert len({(m["sort"], m["range"]) for m in found}) == 1 and not any(m["better_guessed"] for m in found)


def cuda_job(folder, number, encoder, card="Card A", model="tiny"):
    """One artifact of ExecuTorch's cuda-perf."""
    wobble = 1 + number % 3 / 400
    figures = {"encoder_time(ms)": encoder * wobble, "total_inference_time(ms)": 1400.5 * wobble, "first_token_latency(ms)": 0,
               "throughput(tokens/sec)": 90.5 / wobble, "prefill_encoder_throughput(tokens/sec)": 0}
    write(f"{folder}/benchmark_results_v3.json", [
        {"benchmark": {"name": "ExecuTorch", "mode": "inference", "extra_info": {
            "backend": "cuda", "quantization": "none", "git_sha": f"{number + 160:x}" * 20, "workflow_run_id": str(number)}},
         "model": {"name": f"org/{model}_none", "type": "OSS model", "backend": "cuda-aoti"}, "runners": [{"name": card, "type": "580.1"}],
         "metric": {"name": name, "benchmark_values": [mean], "target_value": 0,
                    "extra_info": {"min": int(mean) - number % 4, "max": int(mean) + number % 5, "stdev": 0.5, "trimmed_runs": 50}}}
        for name, mean in figures.items()])
    write(f"{folder}/benchmark_results.json", {"model_name": f"{model}_none", "trimmed_runs": 50, "throughput_mean": 90.5 / wobble,
                                               "encoder_time_mean": encoder * wobble, "encoder_time_min": 1})
    write(f"{folder}/metadata.json", {"model": model, "quantization": "none", "num_runs": 50, "runner": "r", "workflow_run_id": "1"})


def test_executorchs_cuda_artifacts():
    cuda_job("gh3/results-a", 3, 60.5), cuda_job("gh3/results-b", 3, 20.5, "Card B", "large")
    assert run("show", "gh3").stderr == ""
    [one] = ask("show", "gh3")["runs"]
    assert (one["commit"], one["environment"]["driver"]) == ("a3" * 20, "580.1")
    assert {(m["benchmark"], m["dimensions"]["device"]) for m in one["measurements"]} == {
        ("org/tiny_none", "Card A"), ("org/large_none", "Card B")}
    assert {metric: m["status"] for metric, m in by_metric("gh3/results-a").items()} == {
        "encoder_time": "ok", "total_inference_time": "ok", "first_token_latency": "ok", "throughput": "ok",
        "prefill_encoder_throughput": "skipped"}
    summary = by_metric("gh3/results-a/benchmark_results.json")
    assert {metric: m["value"] for metric, m in summary.items()} == pytest.approx({"throughput": 90.5, "encoder_time": 0.0605})


def test_a_step_in_executorchs_records_is_told():
    for number in range(1, 16):
        cuda_job(f"r/gh{number}/results-a", number, 78.5 if number >= 13 else 60.5)
    [signal] = ask("nightly", "r/gh15")["signals"]
    assert (signal["kind"], [one["metric"] for one in signal["benchmarks"]]) == ("step", ["encoder_time"])


def test_a_phone_that_infers_in_no_time_has_failed():
    write("a.json", [{"benchmarkModel": {"name": "net"}, "metric": metric, "actualValue": value}
                     for metric, value in (("avg_inference_latency(ms)", 0), ("model_load_time(ms)", 12.5))])
    assert by_metric("a.json")["avg_inference_latency"]["status"] == "failed"


@pytest.mark.parametrize("conclusion, status", [("TIMED_OUT", "timeout"), ("FAILED", "failed")])
def test_a_job_timed_out_only_if_its_conclusion_says_so(conclusion, status):
    extra = {"job_conclusion": conclusion, "job_report": json.dumps({"name": "test_timeout"})}
    write("a.json", [{"benchmark": {"name": "ExecuTorch", "extra_info": extra}, "model": {"name": "net"},
                      "metric": {"name": "FAILURE_REPORT", "benchmark_values": [0]}}])
    assert [m["status"] for m in measurements("a.json")] == [status]


def record(value, **extra):
    return {"benchmark": {"name": "ops"}, "model": {"name": "add"},
            "metric": {"name": "latency_ms", "benchmark_values": [value], "extra_info": extra}}


def test_what_stands_beside_a_metric_starts_no_series():
    [one] = measurements(write("a.json", [record(10.5, min=9, p90=12, iqr=1, kernel="a"), record(10.7, min=8, p90=13, iqr=2, kernel="a")]))
    assert (one["trials"], one["scope"]) == (2, {"suite": "ops"})
    assert len(measurements(write("a.json", [record(10.5, max_tokens=8), record(20.5, max_tokens=16)]))) == 2


def test_the_gpu_that_the_uploader_names_is_of_the_environment():
    write("a.json", [record(1.5) | {"runners": [{"name": "cuda", "type": "Card A"}]}])
    assert ask("show", "a.json")["runs"][0]["environment"] == {"gpu": "Card A"}


def test_vllms_latencies_are_one_process():
    write("a.json", [{"benchmark": {"name": "vLLM benchmark", "extra_info": {"args": {"model": "m"}}}, "model": {"name": "m"},
                      "metric": {"name": "latency", "benchmark_values": [1.5, 1.51, 1.52], "extra_info": {"avg_latency": 1.51}}}])
    assert [(m["trials"], m["samples"]) for m in measurements("a.json")] == [(1, 3)]


def inductor(path, **cells):
    """Both files, as the harness writes a row."""
    write(f"{path}.csv", f"dev,name,batch_size,{','.join(cells)}\nxpu,net,4,{','.join(map(str, cells.values()))}\n")
    write(f"{path}.json", lines(
        {"benchmark": {"name": "TorchInductor", "mode": "inference", "dtype": "float16", "extra_info": {"device": "xpu"}},
         "model": {"name": "net", "backend": "inductor"},
         "metric": {"name": name,
                    **({"extra_info": {"benchmark_values": [cell]}} if isinstance(cell, str) else {"benchmark_values": [cell]})}}
        for name, cell in cells.items()))


def test_inductors_files_together_give_each_figure_once():
    for side, latency in (("base", 10.5), ("new", 15.5)):
        inductor(f"{side}/{REPORT}performance", speedup=1.5, abs_latency=latency)
        inductor(f"{side}/{REPORT}performance_compilation_metrics", compile_inner="1.2500")
    done = run("compare", "base", "new", "--format", "json")
    assert sorted((row["metric"], row["verdict"]) for row in json.loads(done.stdout)["comparisons"]) == [
        ("abs_latency", "regressed"), ("eager_latency", "regressed"), ("speedup", "unchanged")]
    assert done.stderr == ""


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize("word, check, counts", [
    ("pass", "ok", "ok"), ("pass_due_to_skip", "skipped", "skipped"), ("fail_accuracy", "failed", "ok"), ("timeout", "timeout", "timeout"),
    ("fail_to_run", "failed", "failed"), ("skip_was_not_asked_for", "failed", "failed")])
def test_inductors_accuracy_words(kind, word, check, counts):
    inductor(f"{REPORT}accuracy", accuracy=word, graph_breaks=0)
    found = by_metric(f"{REPORT}accuracy.{kind}")
    assert {metric: m["status"] for metric, m in found.items()} == {"accuracy": check, "graph_breaks": counts}


def test_more_graph_breaks_in_the_accuracy_test_fail_the_gate():
    for side, breaks in (("base", 14), ("new", 40)):
        inductor(f"{side}/{REPORT}accuracy", accuracy="pass", graph_breaks=breaks)
        inductor(f"{side}/{REPORT}performance", speedup=1.5, graph_breaks=3)
    rows = ask("compare", "base", "new", *GATE, code=1)["comparisons"]
    assert [(row["metric"], row["scope"]["test"]) for row in rows if row["verdict"] == "regressed"] == [("graph_breaks", "accuracy")]


def test_a_model_that_no_longer_loads_fails_the_gate():
    """The harness gives it a batch size of 0 and zeros for counts, and writes no record of it."""
    for side, row in (("base", "xpu,big,4,pass,7"), ("new", "xpu,big,0,eager_fail_to_run,0")):
        inductor(f"{side}/{REPORT}accuracy", accuracy="pass", graph_breaks=3)
        with open(f"{side}/{REPORT}accuracy.csv", "a") as table:
            print(row, file=table)
    rows = ask("compare", "base", "new", *GATE, code=1)["comparisons"]
    assert {row["verdict"] for row in rows if row["benchmark"] == "big"} == {"failed"}


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_inductors_ratios_find_their_terms(kind):
    for side, eager in (("base", 1), ("new", 1.5)):
        inductor(side, speedup=1.25 * eager, abs_latency=10.5, compression_ratio=1.25 * eager, eager_peak_mem=2.5 * eager)
    rows = ask("compare", f"base.{kind}", f"new.{kind}")["comparisons"]
    assert {row["metric"] for row in rows if "reference got worse" in (row.get("note") or "")} == {"speedup", "compression_ratio"}


@pytest.mark.parametrize("fact", ["GPU_DEVICE", "AGAMA_VERSION"])
def test_another_gpu_or_driver_in_intels_reports_is_the_cause(fact):
    for number in range(1, 16):
        for mode in ("inference", "inference-with-freezing"):
            top = f"r/gh{number}/logs-huggingface-float16-{mode}-performance"
            write(f"{top}/.env", f"TIMESTAMP=202612{number:02}030000\nGITHUB_RUN_ID={number}\nTRITON_COMMIT_ID={number:040x}\n"
                                 f"{fact}={1200 if number >= 13 else 1100}\n")
            write(f"{top}/huggingface/float16/inductor_huggingface_float16_{mode}_xpu_performance.csv",
                  f"dev,name,batch_size,speedup,abs_latency\nxpu,net,4,1.5,{(30.5 if number >= 13 else 20.5) + number % 3 / 20}\n")
    assert [signal["cause"] for signal in ask("nightly", "r/gh15")["signals"]] == ["environment"]
    assert {m["dimensions"]["mode"] for m in measurements("r/gh1")} == {"inference", "inference-with-freezing"}


def test_torchserve_declares_its_columns():
    report = FIXTURES / "written/torchserve/eager_mode_net_w2_b4/ab_report.csv"
    rounded = {metric: m["resolution"] for metric, m in by_metric(report).items() if m["resolution"]}
    assert rounded == {"TS latency P50": 0.001, "TS latency P99": 0.001, "Queue time p50": 0.001}
    assert ["Workers", "parameter"] in [line.split()[:2] for line in run("show", report).stdout.splitlines()]


def google(path, nanoseconds, counters, **context):
    return write(path, {"context": context, "benchmarks": [
        {"name": "x", "iterations": 977, "real_time": nanoseconds, "cpu_time": nanoseconds * 0.9876, "time_unit": "ns", **counters}]})


def test_a_counter_that_google_benchmark_divided_by_the_time_is_a_rate():
    for side, time in (("base", 1951.23456789), ("new", 951.23456789)):
        google(side, time, {"lookups": 64e9 / time, "batches": 3e9 / (977 * time * 0.9876), "FOM: rate": 1e9 // time, "fill": 0.734561})
    assert {metric: m["better"] for metric, m in by_metric("base").items()} == {
        "time": "lower", "cpu_time": "lower", "lookups": "higher", "batches": "higher", "FOM: rate": "higher", "fill": "lower"}
    assert verdicts("base", "new")["lookups"] == "improved"


@pytest.mark.parametrize("context, commit, branch", [
    ({"GIT_COMMIT_HASH": "fea1234", "GIT_BRANCH": "develop"}, "fea1234", "develop"), ({"git_sha": "0a" * 20}, "0a" * 20, None),
    ({"git_commit": "unknown", "dataset_hash": "0a" * 20}, None, None)])
def test_a_commit_in_google_benchmarks_context(context, commit, branch):
    [one] = ask("show", google("a.json", 5.5, {}, **context))["runs"]
    assert (one["commit"], one["branch"]) == (commit, branch)


def exported(**more):
    run("history", "export", *DB, "--format", "v3", "--out", "records.json", **more)
    with open("records.json") as file:
        return [json.loads(line) for line in file]


def test_an_export_leaves_what_it_does_not_know_to_the_uploader():
    """PyTorch's uploader fills in only the keys that a record lacks, and skips a file with no repository, workflow or job."""
    added = {"timestamp", "repo", "head_branch", "head_sha", "workflow_id", "run_attempt", "job_id", "runners", "dependencies"}
    run("history", "add", *DB, write("a.csv", "time,benchmark,value\n3,a,1.5\n"))
    assert added & exported()[0].keys() == set()
    run("history", "add", *DB, torchbench("gh42/a.json", 12.5).parent, "--time", "2026-01-02T03:04:05Z", "--branch", "main")
    [known] = [one for one in exported(env={"GITHUB_REPOSITORY": "o/r"}) if one["model"]["name"] != "a"]
    assert {key: known[key] for key in added & known.keys()} == {
        "timestamp": 1767323045, "repo": "o/r", "head_branch": "main", "head_sha": "1" * 40, "workflow_id": 42}


def test_an_export_keeps_what_its_readers_declared():
    cuda_job("gh1/a", 1, 60.5), torchbench("gh1/b.json", 2.5, "model_flops"), inductor("gh1/c", accuracy="pass_due_to_skip", graph_breaks=0)
    write("gh1/ab_report.csv", (FIXTURES / "written/torchserve/eager_mode_net_w2_b4/ab_report.csv").read_text())
    run("history", "add", *DB, "gh1")
    assert any(one["metric"]["extra_info"]["declared_meaning"] for one in exported())

    def series(path):
        # A history keeps a status, but not the flaw behind it.
        return sorted(json.dumps(m | {"flaw": None}, sort_keys=True) for m in measurements(path))
    assert series("records.json") == series("gh1")
