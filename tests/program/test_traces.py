"""Traces of a simulated device, in which every time is known."""

import gzip
import json
from pathlib import Path

import pytest
from conftest import ask, run, write
from gpu_trace import GELU, GEMM, Trace, model

US = 1e-6


def explain(before, after, **options):
    return ask("explain", Trace(**options).steps(before).save("a.json"), Trace(**options).steps(after).save("b.json.gz"))


def told(result, *keys):
    return [tuple(change[key] for key in ("kind", *keys)) for change in result["changes"]]


def parts(result, side="new"):
    return {part["name"]: pytest.approx(part[side] / US, abs=0.01) for part in result["step"]["parts"]}


def launching(operator, *kernels):
    return model(lambda trace: trace.run(operator, *kernels))


@pytest.mark.parametrize("runtime", ["cuda", "hip", "ur"])
def test_a_slower_kernel_is_tied_to_its_operator_and_module(runtime):
    result = explain(model(), model(gemm=1500), runtime=runtime)
    [kernel] = result["functions"]
    assert kernel["stack"] == ["nn.Module: Mlp", "aten::linear", "aten::addmm", GEMM]
    assert (kernel["base"], kernel["new"], kernel["share"], kernel["new_calls"]) == pytest.approx((1000 * US, 1500 * US, 1, 1))
    assert told(result, "new_names", "operator", "place") == [("slower", [GEMM], "aten::linear", "Mlp")]
    assert result["coverage"]["new"] == {"repeats": 1, "ranks": 1, "steps": 6, "warmup": 0, "devices": []}
    assert result["real"] is None


def test_a_kernel_is_launched_more_often():
    result = explain(launching("aten::add", ("add", 100)), launching("aten::add", *[("add", 100)] * 4))
    assert told(result, "new_names", "base_calls", "new_calls") == [("more_calls", ["add"], 1, 4)]


def test_an_operator_uses_another_kernel():
    before, after = launching("aten::conv2d", ("winograd", 300)), launching("aten::conv2d", ("implicit_gemm", 700))
    result = explain(before, after)
    assert told(result, "operator", "base_names", "new_names") == [("replaced", "aten::conv2d", ["winograd"], ["implicit_gemm"])]
    assert (result["changes"][0]["base"], result["changes"][0]["new"]) == pytest.approx((300 * US, 700 * US))


def test_a_fusion_is_lost_and_gained():
    def unfused(trace):
        for name, length in (("mul", 250), ("add", 200), ("relu", 150)):
            trace.run(f"aten::{name}", (name, length))
    fused = launching("triton_poi_fused_add_mul_relu_3", ("triton_poi_fused_add_mul_relu_3", 260))
    assert told(explain(fused, model(unfused)), "place", "new_names", "base_calls", "new_calls") == [
        ("split", "Attention", ["mul", "add", "relu"], 1, 3)]
    assert told(explain(model(unfused), fused), "base_calls", "new_calls") == [("fused", 3, 1)]


def test_a_new_synchronisation_and_its_copy():
    def with_python(trace, reads):
        if reads:
            with trace.operator("aten::item"):
                trace.launch("Memcpy DtoH (Device -> Pinned)", 2, category="gpu_memcpy")
                trace.wait()
        trace.now += 400
        trace.run("aten::softmax", ("softmax_warp_forward", 300))
    result = explain(model(lambda trace: with_python(trace, False)), model(lambda trace: with_python(trace, True)))
    changes = {change["kind"]: change for change in result["changes"]}
    wait = changes["synchronisation"]
    assert (wait["operator"], wait["place"], wait["base_calls"], wait["new_calls"]) == ("aten::item", "Attention", 0, 1)
    assert wait["new"] == pytest.approx(408 * US)  # the host's 400, and its way from the wait to the next launch
    assert changes["copy"]["new_names"] == ["Memcpy DtoH (Device -> Pinned)"]
    assert (result["cause"]["kind"], result["cause"]["new_calls"], result["cause"]["new"]) == ("value_read", 1, wait["new"])
    assert parts(result)["kernels"] == 1500 and parts(result)["copies"] == 2
    assert result["step"]["new"] - result["step"]["base"] == pytest.approx(410 * US)


@pytest.mark.parametrize("has_call", [False, True])
def test_intels_record_of_a_wait_counts_once(has_call):
    def reading(trace, reads):
        if reads:
            with trace.operator("aten::item"):
                start, end = trace.now, max(trace.streams.values()) + 1
                # Kineto gives these no process.
                for name, length in (("zeCommandListAppendBarrier", 1), ("zeEventHostSynchronize", end - start - 0.5)):
                    trace.add("xpu_sync", name, start + 0.5, length, trace.thread)
                    trace.events[-1]["pid"] = -1
                if has_call:
                    trace.add("xpu_runtime", "urEventWait", start, end - start, trace.thread)
                trace.now = end
        trace.now += 400
        trace.run("aten::softmax", ("softmax_warp_forward", 300))
    result = explain(model(lambda trace: reading(trace, False)), model(lambda trace: reading(trace, True)))
    [wait] = [change for change in result["changes"] if change["kind"] == "synchronisation"]
    assert (wait["operator"], wait["place"], wait["base_calls"], wait["new_calls"]) == ("aten::item", "Attention", 0, 1)
    assert wait["new"] == pytest.approx(408 * US)


def test_a_cause_on_a_device_has_its_kernels_time_and_must_have_most_of_the_difference():
    def attending(backend, *kernels, **more):
        def attention(trace):
            with trace.operator("aten::scaled_dot_product_attention"):
                trace.run(backend, *kernels)
        return model(attention, **more)
    fused = attending("aten::_scaled_dot_product_flash_attention", ("flash_fwd_kernel", 300))
    math = "aten::_scaled_dot_product_attention_math", ("bmm", 500), ("softmax", 400)
    cause = explain(fused, attending(*math))["cause"]
    assert (cause["kind"], cause["base"], cause["new"]) == ("math_attention", pytest.approx(300 * US), pytest.approx(900 * US))
    assert explain(fused, attending(*math, gemm=3000))["cause"] is None


@pytest.mark.parametrize("compiles, kind", [([1] * 6, "recompilation"), ([0, 0, 0, 3, 3, 0], "compilation")])
def test_only_compiling_in_each_step_is_called_so(compiles, kind):
    def step(trace):
        for _ in range(compiles[trace.number]):
            with trace.span("user_annotation", "_compile.compile_inner (dynamo_timed)"):
                trace.now += 9000
        model()(trace)
    assert explain(model(), step)["cause"]["kind"] == kind


def test_an_operator_fell_back_to_the_cpu():
    def on_cpu(trace):
        with trace.operator("aten::cumsum"):
            trace.launch("Memcpy DtoH (Device -> Pageable)", 50, category="gpu_memcpy")
            trace.wait()
            trace.now += 5000
            trace.launch("Memcpy HtoD (Pageable -> Device)", 50, category="gpu_memcpy")
    result = explain(launching("aten::cumsum", ("scan", 100)), model(on_cpu))
    assert told(result, "operator") == [("fallback", "aten::cumsum")]
    assert result["idle"]["functions"][0]["name"] == "aten::cumsum"
    assert "aten::cumsum (in Attention) fell back to the CPU" in run("explain", "a.json", "b.json.gz").stdout


def test_a_slow_call_of_the_runtime_is_no_fallback():
    def only_copies(trace):
        with trace.operator("aten::to"):
            trace.call("MemcpyAsync", trace.now + 5000)
    assert [kind for (kind,) in told(explain(launching("aten::to", ("convert", 300)), model(only_copies)))] == ["host", "fewer_calls"]


def test_a_slow_host_is_not_blamed_on_a_kernel():
    def loading(length):
        def step(trace):
            with trace.span("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"):
                trace.now += length
            model()(trace)
        return step
    result = explain(loading(100), loading(3100))
    assert result["functions"] == [] and [kind for (kind,) in told(result)] == ["host"]
    assert "DataLoader" in result["changes"][0]["text"]
    assert result["idle"]["new"] - result["idle"]["base"] == pytest.approx(3000 * US)


def test_overlapping_streams_count_once_in_a_step():
    def step(trace):  # the launches are 5 apart
        trace.launch(GEMM, 1000)
        trace.launch("other_stream", 600, stream=8)
        trace.launch("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 1290, stream=20)
        trace.launch("Memcpy HtoD (Pinned -> Device)", 1385, stream=21, category="gpu_memcpy")
    result = explain(step, step)
    assert {"kernels": 1000, "communication": 300, "copies": 100, "idle": 8} == parts(result)
    assert result["step"]["new"] == pytest.approx(1408 * US) and result["new"] == pytest.approx(4275 * US)


def test_sides_are_compared_by_the_step_and_without_warm_up():
    def compiles_first(trace):
        model(gemm=9000 if trace.number < 2 else 1000)(trace)
    result = ask("explain", Trace().steps(model(), 3).save("a.json"), Trace().steps(compiles_first, 10).save("b.json"))
    assert result["coverage"]["new"] == {"repeats": 1, "ranks": 1, "steps": 8, "warmup": 2, "devices": []}
    assert result["changes"] == [] and result["step"]["new"] == pytest.approx(result["step"]["base"])


def test_a_backward_kernel_belongs_to_the_module_of_its_forward_pass():
    def training(length):
        def step(trace):
            with trace.module("Head"), trace.operator("aten::mm", **{"Sequence number": trace.number, "Fwd thread id": 0}):
                trace.launch("forward", 100)
            trace.thread = 2
            with trace.operator("MmBackward0", **{"Sequence number": trace.number, "Fwd thread id": 1}):
                trace.run("aten::mm", ("backward", length))
            trace.thread = 1
        return step
    assert explain(training(100), training(300))["functions"][0]["stack"] == ["nn.Module: Head", "MmBackward0", "aten::mm", "backward"]


def test_generated_kernels_match_whatever_their_number():
    def compiled(first, length):
        names = [f"triton_poi_fused_add_{first}", f"triton_red_fused_sum_{first + 1}"]
        return model(lambda trace: [trace.run(name, (name, time)) for name, time in zip(names, (100, length))])
    assert explain(compiled(3, 200), compiled(8, 200))["changes"] == []
    assert told(explain(compiled(3, 200), compiled(8, 500)), "new_names") == [("slower", ["triton_red_fused_sum_9"])]


def test_templates_are_short_for_people_and_whole_in_json():
    [kernel] = explain(launching("aten::gelu", (GELU, 100)), launching("aten::gelu", (GELU, 900)))["functions"]
    assert (kernel["name"], kernel["label"]) == (GELU, "vectorized_elementwise_kernel<GeluCUDAKernelImpl, float>")
    text = run("explain", "a.json", "b.json.gz").stdout
    assert kernel["label"] in text and "at::native" not in text


def save_repeats(folder, gemm, lucks):
    for number, luck in enumerate(lucks):
        Trace(luck=luck, jitter=0.002, seed=f"{folder}{number}").steps(model(gemm=gemm)).save(f"{folder}/{number}.pt.trace.json")
    return folder


def test_with_repeats_a_share_must_exceed_their_noise():
    base = save_repeats("base", 1000, [0.95, 1.0, 1.05, 0.98])
    lucky = ask("explain", base, save_repeats("same", 1000, [1.06, 0.99, 1.03, 1.01]))
    assert lucky["new"] > 1.02 * lucky["base"] and lucky["changes"] == []
    assert {lucky["real"], *(function["real"] for function in lucky["functions"])} == {False}
    assert "No function's change exceeds the noise" in run("explain", "base", "same").stdout
    slow = ask("explain", base, save_repeats("slow", 1300, [1.06, 0.99, 1.03, 1.01]))
    assert [function["name"] for function in slow["functions"] if function["real"]] == [GEMM]


def test_ranks_are_no_repeats_and_a_slow_one_is_named():
    for rank in range(4):
        Trace(rank=rank).steps(model()).save(f"base/{rank}.json")
        Trace(rank=rank).steps(model(gemm=3000 if rank == 2 else 1000)).save(f"new/{rank}.json")
    result = ask("explain", "base", "new")
    assert result["coverage"]["base"] == {"repeats": 1, "ranks": 4, "steps": 6, "warmup": 0, "devices": []}
    assert result["real"] is None
    assert told(result, "rank") == [("slower", 2)] and result["functions"][0]["new"] == pytest.approx(1500 * US)


def test_two_steps_do_not_refute_a_change_far_beyond_their_spread():
    def uneven(length):
        return model(gemm=20_000, attention=lambda trace: trace.run("aten::sum", ("sum", length * (1 + trace.number / 10))))
    assert told(ask("explain", *(Trace().steps(uneven(n), 2).save(f"{n}.json") for n in (400, 1000))), "new_names") == [("slower", ["sum"])]


def test_a_kernel_that_is_new_in_every_repeat_is_real_however_its_time_varies():
    save_repeats("base", 1000, [1, 1.01, 0.99])
    for length in (100, 150, 5000):
        Trace().steps(launching("aten::softmax", ("softmax_warp_forward", 300), ("sqrt", length))).save(f"new/{length}.json")
    assert told(ask("explain", "base", "new"), "new_names", "real") == [("more_calls", ["sqrt"], True)]
    assert ask("explain", "base", "new/5000.json")["functions"][0]["real"] is None


def test_what_else_differs_between_the_sides_is_said_first():
    base = Trace(device="A100").steps(model()).save("a.json")
    for rank in range(2):
        Trace(device="V100", rank=rank).steps(lambda trace: trace.run("aten::mm", (GEMM, 900))).save(f"new/{rank}.json")
    text = run("explain", base, "new").stdout
    for caution in ("A100 before, and V100 after", "1 rank before, and 2 after", "Only one side was recorded with Python's stacks"):
        assert text.index(caution) < text.index("time in")
    assert ask("explain", base, base)["cautions"] == ["Without repeats on both sides, a change may be no more than the noise between runs."]


def test_long_names_that_differ_in_the_middle_stay_apart():
    names = [f"split_embedding_backward_codegen_rowwise_adagrad_{word}_kernel_cta_per_row_and_warp" for word in ("weighted", "unweighted")]
    explain(launching("aten::add", (names[0], 300)), launching("aten::add", (names[1], 900)))
    assert [run("explain", "a.json", "b.json.gz").stdout.count(name) for name in names] == [2, 2]


def test_a_copy_of_a_trace_is_no_repeat():
    for name in ("base/1.json", "base/2.json.gz"):
        Trace().steps(model()).save(name)
    done = run("explain", "base", Trace().steps(model(gemm=1001)).save("b.json"), "--format", "json")
    assert "is a copy" in done.stderr and json.loads(done.stdout)["real"] is None


SUMMARY = """Generating SQLite file report.sqlite from report.nsys-rep
Processing [report.sqlite] with [cuda_gpu_kern_sum.py]...
Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
70.0,{0},{1},1.0,1.0,1,1,0.0,"void scale<float, 4>(float *, int)"
30.0,3000000,10,1.0,1.0,1,1,0.0,ampere_sgemm_128x64_tn
"""


def test_nsight_systems_kernel_summary():
    base = write("a.csv", SUMMARY.format(7000000, 10))
    result = ask("explain", base, write("b.csv", SUMMARY.format(14000000, 20).replace("\n", "\r\n")))
    assert (result["base"], result["new"]) == pytest.approx((0.010, 0.017))
    assert told(result, "new_names", "new_calls") == [("more_calls", ["void scale<float, 4>(float *, int)"], 20)]
    in_ms = write("ms.csv", SUMMARY.format(7.5, 10).replace("(ns)", "(ms)").replace("3000000", "3").lower())
    assert ask("explain", base, in_ms)["new"] == pytest.approx(0.0105)
    assert "bad.csv: line 4" in run("explain", base, write("bad.csv", SUMMARY.format("much", 10)), code=2).stderr


def test_ids_that_went_through_a_data_frame_still_link():
    trace = Trace().steps(model(gemm=2000))
    for event in trace.events:
        event["args"] = {key: float(value) for key, value in event["args"].items()}
    assert ask("explain", Trace().steps(model()).save("a.json"), trace.save("b.json"))["functions"][0]["callers"] == ["aten::addmm"]


@pytest.mark.parametrize("name", ['{"device": "cpu", "dtype": "float32"}(12): run', 'split(",")', 'say "}" twice', '"all"'])
@pytest.mark.parametrize("is_escaped", [False, True])
def test_older_kineto_leaves_the_quotes_in_a_name_unescaped(name, is_escaped):
    written = json.dumps(name) if is_escaped else f'"{name}"'
    thread = f'{{\n "name": "thread_name", "ph": "M", "pid": 1, "tid": 1,\n "args": {{\n "name": {written}\n }}\n }}'
    for side, length in (("base", 100), ("new", 300)):
        # Enough events that some name lies across the end of each piece in which the file is read.
        events = [f'{{\n "ph": "X", "cat": "cpu_op", "name": {written}, "pid": 1, "tid": 1,\n "ts": {400 * i}, "dur": {length}\n }}'
                  for i in range(3000)]
        write(f"{side}.json", '{"traceEvents": [' + ",\n".join([thread, *events, thread]) + "]}")
    top = ask("explain", "base.json", "new.json")["functions"][0]
    assert (top["name"], top["base"], top["new"]) == (name, pytest.approx(0.3), pytest.approx(0.9))
    unclosed = write("unclosed.json", Path("new.json").read_text().replace(written + ', "pid"', '"open, "pid"', 1))
    assert "is not valid JSON, in traceEvents[1]" in run("explain", "base.json", unclosed, code=2).stderr


def test_bad_traces_are_refused_with_the_place():
    good = Trace().steps(model()).save("good.json")
    content = Path(good).read_bytes()
    cases = {
        "cut.json": (content[:2000], "ends in the middle of traceEvents["),
        "cut.json.gz": (gzip.compress(content)[:-20], "cut-off gzip"),
        "time.json": (content.replace(b'"dur": 5', b'"dur": "long", "x": 5', 1), "traceEvents[0]: `dur` is not a time"),
        "syntax.json": (content.replace(b'"cat"', b"cat", 1), "is not valid JSON, in traceEvents[0]"),
        "deep.json": (b'{"traceEvents": ' + b"[" * 100_000, "nest"),
        "long.json": (b'{"traceEvents": [{"name": "' + b"x" * (2**24 + 1) + b'"}]}', "longer than the limit"),
        "results.json": (b'{"benchmarks": []}', "regress compare"),
    }
    for name, (bad, cause) in cases.items():
        message = run("explain", good, write(name, bad), code=2).stderr
        assert name in message and cause in message
    on_cpu = Trace().steps(lambda trace: trace.run("aten::mm")).save("cpu.json")
    assert "ran on the CPU" in run("explain", good, on_cpu, code=2).stderr
