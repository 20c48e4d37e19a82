"""A broken run passes no gate, and a branch is not blamed for what it did not do."""

import json
import shutil

import pytest
from conftest import FIXTURES, Repo, ask, night, run, write

WRITTEN = FIXTURES / "written"
GATE = ["--fail-on", "regressed"]
REPORT = (WRITTEN / "torchserve/eager_mode_net_w2_b4/ab_report.csv").read_text()
INDUCTOR = "inductor_with_cudagraphs_torchbench_bfloat16_inference_cuda_"


def verdicts(*args, **more):
    return {(row["benchmark"], row["metric"]): row["verdict"] for row in ask(*args, **more)["comparisons"]}


def k6(failed, ms):
    return {"root_group": {}, "metrics": {"http_req_duration": {"avg": ms}, "http_req_failed": {"passes": 1, "value": failed}}}


def serving(completed, ms):
    return {"model_id": "m", "num_prompts": 200, "completed": completed, "request_throughput": 801 / ms, "mean_ttft_ms": ms}


def record(*values, **extra):
    return [{"benchmark": {"name": "b"}, "model": {"name": "m"},
             "metric": {"name": "mean_ttft_ms", "benchmark_values": values, "extra_info": extra}}]


def mlperf(result, rate):
    return (WRITTEN / "mlperf_log_summary.txt").read_text().replace("VALID", result).replace("250.5", rate)


# A good run, and a broken one that looks faster.
BROKEN = {
    "torchserve.csv": (REPORT, REPORT.replace("1000,0,210.5,45,61,0.0", "1000,1000,1900.5,5,6,100.0")),
    "vllm.json": (serving(200, 80.1), serving(120, 20.1)),
    "vllm-records.json": (record(80.1, num_prompts=200, completed=200), record(20.1, num_prompts=200, completed=3)),
    "zero.json": (record(80.1), record(0)),
    "minus-one.json": (record(80.1), record(-1)),
    "k6.json": (k6(0, 80.1), k6(0.5, 20.1)),
    "mlperf.txt": (mlperf("VALID", "250.5"), mlperf("INVALID", "950.5")),
    "go.txt": ("BenchmarkA 10 80.1 ns/op\n", "BenchmarkA 10 0 ns/op\n"),
    "go-crash.txt": ("pkg: p\nBenchmarkA 10 8 ns/op\nBenchmarkB 10 8 ns/op\nok p\n", "pkg: p\nBenchmarkA 10 8 ns/op\npanic: no\nFAIL\tp\n"),
    "cargo-crash.txt": ("test a ... bench: 8 ns/iter\ntest b ... bench: 8 ns/iter\n",
                        "test a ... bench: 8 ns/iter\nerror: bench failed, to rerun pass `--bench b`\n"),
    "go-killed.txt": ("BenchmarkA 10 8 ns/op\nBenchmarkB 10 8 ns/op\n", "BenchmarkA 10 8 ns/op\nBenchmarkB \t"),
    "nothing-done.csv": ("benchmark,throughput,time_ms\nx,10.1,80.1\n", "benchmark,throughput,time_ms\nx,0,1.1\n"),
    "nothing-done-columns.csv": ("model,Tokens Generated,Total Time (s),Tokens/sec\nm,338,21.03,16.08\n",
                                 "model,Tokens Generated,Total Time (s),Tokens/sec\nm,0,0.01,0\n"),
    "no-throughput.csv": (REPORT, REPORT.replace("210.5", "nan")),
    "word.csv": ("parse,render\n8.1,9.1\n", "parse,render\n8.1,timeout\n"),
    "flag.csv": ("benchmark,time_ms,correct\nx,8.1,1\n", "benchmark,time_ms,correct\nx,1.1,0\n"),
    "errors.csv": ("benchmark,errors,latency_ms\nget,0,80.1\n", "benchmark,errors,latency_ms\nget,500,20.1\n"),
    "columns.csv": ("failed_requests,latency_ms\n0,80.1\n", "failed_requests,latency_ms\n500,20.1\n"),
    "outcome.csv": ("benchmark,accuracy,value\nnet,pass,80.1\n", "benchmark,accuracy,value\nnet,fail,20.1\n"),
    "exit-code.csv": ("benchmark,exit_code,time_s\nx,0,80.1\n", "benchmark,exit_code,time_s\nx,139,0.1\n"),
    "rate.csv": ("benchmark,value,unit\nx,80.1,req/s\n", "benchmark,value,unit\nx,0,req/s\n"),
    "accuracy.csv": ("dev,name,batch_size,accuracy\ncuda,net,1,pass\n", "dev,name,batch_size,accuracy\ncuda,net,1,fail_accuracy\n"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_new_failure_fails_every_gate_and_an_old_one_none(name):
    for side, content in zip(("good", "bad"), BROKEN[name]):
        write(f"{side}/{name}", content)
        shutil.copytree(side, f"ring-{side}/0")
    for gate in ("regressed", "improved", "failed"):
        found = set(verdicts("compare", "good", "bad", "--fail-on", gate, code=1).values())
        assert "failed" in found and "improved" not in found
    run("compare", "bad", "bad", "--fail-on", "regressed,failed")
    run("compare", "bad", "good", "--fail-on", "regressed,failed")
    run("compare", "good", "bad")
    for ring, code in (("ring-good", 1), ("ring-bad", 0), ("no-ring-yet", 1)):
        run("validate", "--input-artifacts-dir", ring, "--input-report-dir", "bad", code=code)


@pytest.mark.parametrize("name", ["torchserve.csv", "zero.json", "accuracy.csv"])
def test_ab_has_the_same_gate(name):
    repo = Repo()
    for content in (*BROKEN[name], BROKEN[name][1]):
        repo.commit(result=content if isinstance(content, str) else json.dumps(content))
    flags = ["--repo", "repo", "--run", 'cp result "$REGRESS_OUTPUT"', "--max-runs", 8, *GATE]
    found = set(verdicts("ab", "HEAD~2", "HEAD~1", *flags, code=1).values())
    assert "failed" in found and "improved" not in found
    assert all(row["failed_before"] for row in ask("ab", "HEAD~1", "HEAD", *flags)["comparisons"] if row["verdict"] == "failed")


def test_ab_fails_what_a_crash_cut_off_and_not_what_was_retired():
    repo = Repo()
    for rows, code in (("a,1\nb,1\n", 1), ("a,1\nb,2\n", 0), ("a,1\n", 139), ("a,1\n", 0)):
        repo.commit(result="benchmark,value\n" + rows, code=code)
    flags = ["--repo", "repo", "--run", 'cp result "$REGRESS_OUTPUT"; exit $(cat code)', "--max-runs", 8, *GATE]
    assert verdicts("ab", "HEAD~2", "HEAD~1", *flags, code=1)["b", "value"] == "failed"
    assert verdicts("ab", "HEAD~2", "HEAD", *flags, code=2)["b", "value"] == "removed"
    assert verdicts("ab", "HEAD~2", "HEAD~3", *flags, code=1)["run", "job"] == "failed"
    run("ab", "HEAD~3", "HEAD~1", *flags, "--filter", "a")


@pytest.mark.parametrize("before, after, verdict", [(0, 1, "unchanged"), (0, 4, "failed"), (1, 4, "unchanged")])
def test_a_benchmark_that_starts_to_fail_in_most_repeats(before, after, verdict):
    for side, failures in (("base", before), ("new", after)):
        for repeat in range(5):
            write(f"{side}/{repeat}.csv", f"benchmark,value\nb,{'timeout' if repeat < failures else 10.101 + repeat / 1000}\n")
    [row] = ask("compare", "base", "new", *GATE, code=int(verdict == "failed"))["comparisons"]
    assert row["verdict"] == verdict and "of its repeats failed" in row["note"]


def test_a_filter_hides_no_crash_of_what_it_picks():
    write("base", BROKEN["go-crash.txt"][0]), write("new", BROKEN["go-crash.txt"][1])
    run("compare", "base", "new", *GATE, "--filter", "BenchmarkB", code=1)
    run("compare", "base", "new", *GATE, "--filter", "BenchmarkA")


@pytest.mark.parametrize("content", ["dev,name,batch_size,speedup,abs_latency,graph_breaks\ncpu,net,2,2.01,5", mlperf("VALID", "1")[:220]])
def test_a_report_that_is_cut_off_gives_no_figure(content):
    assert "may have been cut off" in run("show", write("a", content), code=2).stderr


def test_an_old_crash_hides_no_earlier_one():
    first, second = "test a ... bench: 8 ns/iter\n", "test b ... bench: 8 ns/iter\n"
    crash = "error: bench failed, to rerun pass `--bench t`\n"
    write("late.txt", first + second + crash), write("early.txt", first + crash)
    assert "stops earlier than before" in run("compare", "late.txt", "early.txt", *GATE, code=1).stdout
    run("compare", "early.txt", "late.txt", *GATE)


def test_fewer_completed_requests_fail_where_nothing_says_how_many_were_sent():
    for side, completed, ms in (("base", 1000, 80.1), ("new", 600, 60.1)):
        write(side, {"backend": "sglang", "completed": completed, "output_throughput": 950.5, "median_ttft_ms": ms})
    assert verdicts("compare", "base", "new", *GATE, code=1)["serving", "completed_requests"] == "regressed"
    run("compare", "new", "new", *GATE)


def test_more_requests_in_a_fixed_time_are_no_cost():
    for side, rate in (("base", 1000.5), ("new", 1500.5)):
        write(f"{side}.csv", f"server,Total Reqs,QPS\nselect,{int(5 * rate)},{rate}\n")
    assert sorted(verdicts("compare", "base.csv", "new.csv", *GATE).values()) == ["improved", "inconclusive"]


@pytest.mark.parametrize("stamp", ["2026-02-2{day} 17:0{row}:16", "2026-02-2{day}T17:0{row}:16Z", "177{day}00000{row}"])
@pytest.mark.parametrize("header, cells", [
    ("Server,latency_ms", ""), ("name,Server,latency_ms", "get,"), ("name,Server,value (ms)", "get,")])
def test_rows_with_times_of_their_own_keep_their_names(stamp, header, cells):
    for day, slowdown in ((1, 1), (2, 1.4)):
        write(f"{day}.csv", f"Timestamp,{header}\n" + "".join(
            f"{stamp.format(day=day, row=row)},{cells}{name},{(10.5 + row) * (1 if row else slowdown):.1f}\n"
            for row, name in enumerate(["select", "poll", "epoll", "libuv", "uring"])))
    rows = ask("compare", "1.csv", "2.csv", *GATE, code=1)["comparisons"]
    assert len(rows) == 5 and [(row["verdict"], round(row["change"], 6)) for row in rows if row["change"]] == [("regressed", 0.4)]


@pytest.mark.parametrize("title, cells", [
    ("driver", ["r550 open", "r560 open"]), ("Grund", ["", "neuer Cache"]), ("release", ["rc", "final"])])
def test_what_changes_within_a_day_splits_no_history(title, cells):
    write("a.csv", f"Timestamp,{title},parse_ms\n" + "".join(f"2026-02-21 1{hour}:00,{cells[hour // 4]},10.{hour}\n" for hour in range(8)))
    assert len(ask("detect", "a.csv")["series"]) == 1


def test_numbers_before_a_setting_are_one_too():
    for side, slowdown in (("base", 1), ("new", 1.3)):
        write(f"{side}.csv", "input,strategy,repetition,kernel_ms\n" + "".join(
            f"skewed,{strategy},{repeat},{(1.45 + repeat / 1000) * (slowdown if strategy == 5 else 1):.4f}\n"
            for strategy in (4, 5) for repeat in (1, 2, 3)))
    assert [row["verdict"] for row in ask("compare", "base.csv", "new.csv", *GATE, code=1)["comparisons"]] == ["regressed", "unchanged"]


def test_a_failure_on_main_leaves_the_branch_judged():
    for number in range(9):
        write(f"gh{number}/a.csv", f"commit,a,b\nc{number},5.5,{'failed' if number == 8 else 10 + number % 3 / 100}\n")
    run("history", "add", "--db", "h.db", ".")
    assert verdicts("compare", write("a.csv", "a,b\n5.5,100.5\n"), "--db", "h.db")["b", "value"] == "regressed"
    run("compare", write("a.csv", "a,b\n5.5,failed\n"), "--db", "h.db", *GATE)


def test_errors_successes_and_load_have_their_directions():
    header = "benchmark,errors_per_second,success_rate,requests_per_second,gpu_percent,cpu_percent,cycles,perplexity\n"
    write("base", header + "x,1.5,99.5,100.5,50.5,10.5,9000,6.5\n"), write("new", header + "x,500.5,10.5,150.5,75.5,90.5,0,-1\n")
    assert {metric: verdict for (_, metric), verdict in verdicts("compare", "base", "new").items()} == {
        "errors_per_second": "regressed", "success_rate": "regressed", "requests_per_second": "improved", "gpu_percent": "inconclusive",
        "cpu_percent": "regressed", "cycles": "removed", "perplexity": "removed"}


@pytest.mark.parametrize("content", ["", '[{"name": "b", "val', "Segmentation fault\n"])
def test_a_result_file_that_a_dying_run_left(content):
    for side in ("base", "new"):
        write(f"{side}/a.json", [{"name": "a", "value": 1.5}]), write(f"{side}/b.json", [{"name": "b", "value": 2.5}])
    write("new/stderr.txt", content)
    run("compare", "base", "new", *GATE)
    write("new/b.json", content)
    assert verdicts("compare", "base", "new", *GATE, code=1)["b.json", "file"] == "failed"


def test_a_zero_that_is_real_or_stands_for_no_figure():
    header = "benchmark,time_ms,gc_time_ms,setup_ms,alloc_bytes,peak_mem_mb,gpu_percent,heap_delta_mb\n"
    write("base", header + "x,8.1,3.1,2.1,64,512.5,71.5,4.5\n"), write("new", header + "x,8.1,0,0,0,-1,0,-4.5\n")
    assert {metric: verdict for (_, metric), verdict in verdicts("compare", "base", "new", *GATE, code=2).items()} == {
        "time_ms": "unchanged", "gc_time_ms": "improved", "alloc_bytes": "improved", "heap_delta_mb": "improved",
        "setup_ms": "removed", "peak_mem_mb": "removed", "gpu_percent": "removed"}


def test_a_broken_trial_or_night_is_no_level():
    [found] = ask("show", write("a.json", record(0, 0, 80.5)))["runs"][0]["measurements"]
    assert (found["value"], found["trials"]) == (0.0805, 1)
    for number in range(20):
        write(f"r/gh{number}/a.json", serving(200, 80 + number % 3 / 5) if number < 14 else serving(0, 1))
    assert {change["kind"] for series in ask("detect", "r")["series"] for change in series["changes"]
            if series["metric"] != "failed_requests"} == set()


def test_the_odd_failed_request_spoils_nothing_and_fails_only_when_it_is_new():
    write("none", serving(200, 80.1)), write("one", serving(199, 80.1)), write("two", serving(198, 80.1))
    assert verdicts("compare", "none", "one", *GATE, code=1)["m", "mean_ttft_ms"] == "unchanged"
    run("compare", "one", "two", *GATE)
    run("compare", write("some", k6(0.03, 8.1)), write("many", k6(0.25, 8.1)), *GATE, code=1)
    assert "could not judge 1 result" in run("compare", "some", "some", *GATE).stderr
    run("compare", "two", write("outage", serving(3, 20.1)), *GATE, code=1)


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_inductor_in_both_its_formats(kind):
    for part in ("accuracy", "performance"):
        write(f"gh1/{INDUCTOR}{part}.{kind}", (WRITTEN / "inductor" / f"{INDUCTOR}{part}.{kind}").read_text())
    found = ask("show", "gh1")["runs"][0]["measurements"]
    assert {m["metric"]: (m["value"], m["unit"], m["better"]) for m in found if m["benchmark"] == "net"} == {
        "accuracy": (1, "count", "higher"), "speedup": (1.5, "x", "higher"), "abs_latency": (0.01225, "s", "lower"),
        "eager_latency": (pytest.approx(0.018375), "s", "lower"), "compilation_latency": (31.5, "s", "lower"),
        "compression_ratio": (0.8, "x", "higher"), "eager_peak_mem": (2e9, "B", "lower"), "dynamo_peak_mem": (2.5e9, "B", "lower"),
        "graph_breaks": (0, "count", "lower")}
    assert {m["metric"] for m in found if m["status"] == "failed"} == {
        "accuracy", "speedup", "abs_latency", "eager_latency", "compilation_latency"}


def inductor_night(number, eager=1, compiled=1):
    wobble = 1 + number % 3 / 500
    write(f"r/gh{number}/a.csv", f"dev,name,batch_size,speedup,abs_latency\nxpu,net,8,{1.3 * eager / compiled},{40 * compiled * wobble}\n")
    return f"r/gh{number}"


@pytest.mark.parametrize("change, news", [({"eager": 1.35}, {"eager_latency"}), ({"compiled": 0.7}, {"speedup", "abs_latency"})])
def test_a_ratio_improves_only_by_what_is_measured(change, news):
    nights = [inductor_night(number, **(change if number >= 15 else {})) for number in range(20)]
    assert {metric for (_, metric), verdict in verdicts("compare", nights[0], nights[-1]).items()
            if verdict in ("regressed", "improved")} == news
    assert (verdicts("compare", nights[0], nights[-1], "--filter", "speedup")["net", "speedup"] == "improved") == ("speedup" in news)
    assert {series["metric"] for series in ask("detect", "r")["series"] if series["changes"]} == news
    assert {one["metric"] for signal in ask("nightly", nights[-1])["signals"] for one in signal["benchmarks"]} == news


def test_a_count_that_rises_with_speed_is_shown_and_not_judged():
    for side, frames, janky in (("base", 580, 3), ("new", 700, 3), ("worse", 700, 30)):
        write(side, {"benchmarks": [{"name": "scroll", "className": "Feed", "metrics": {
            "frameCount": {"median": frames}, "jankyFrameCount": {"median": janky}}}]})
    assert "follows the speed" in run("compare", "base", "new", "--fail-on", "regressed,inconclusive").stdout
    run("compare", "base", "worse", *GATE, code=1)


@pytest.mark.parametrize("behind, later, verdict", [
    (0, None, "regressed"), (2, None, "regressed"), (9, None, "inconclusive"), (2, 2, "inconclusive"), (9, 1, "regressed")])
def test_a_branch_is_not_blamed_for_commits_that_its_base_lacks(behind, later, verdict):
    """`later` is the level of b2 in main's first run after the branch began."""
    repo = Repo()

    def measure(number, level, commit):
        return night(number, lambda b, _: level if b == 2 else 1, commit=commit)
    for number in range(8):
        measure(number, 1, repo.commit())
    for _ in range(behind):
        repo.commit()
    repo.git("branch", "topic")
    if later:
        measure(8, later, repo.commit())
    run("history", "add", "--db", "h.db", ".", "--branch", "main")
    repo.git("checkout", "-q", "topic")
    shutil.move(measure(9, 2, repo.commit("Topic")), "repo/results")
    found = ask("compare", "results", "--db", "../h.db", *GATE, cwd="repo", code=1 if verdict == "regressed" else 0 if later else 2)
    assert found["comparisons"][0]["benchmark"] == "b2" and found["comparisons"][0]["verdict"] == verdict
    assert (f"The base is {behind} commits behind" in found["notes"][0]) == (behind > 0)
    assert "full clone" not in str(found["notes"]) and "full clone" in str(ask("compare", "repo/results", "--db", "h.db")["notes"])


@pytest.mark.parametrize("text, line", [
    ("min_effect: 2\nbenchmarks:\n\xa0 - match: a\n    ignore: true\n", 3), ("min_effect:\xa02\nsettle_after: 3\n", 1),
    ("github:\n  labels:\n    -\xa0perf\n", 3), ("settle_after: 3\nmin_effect: 2\xa0\n", 2)])
def test_a_no_break_space_in_the_settings_is_named(text, line):
    write("regress.yaml", text)
    message = run("show", WRITTEN / "table.csv", code=2).stderr
    assert f"regress.yaml: line {line}:" in message and "no-break space" in message
    write("regress.yaml", "benchmarks:\n  - match: 'a:\xa0b'\n")
    run("show", WRITTEN / "table.csv")
