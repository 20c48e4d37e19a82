"""Benchmarks of one name stay apart, and each stays itself whatever its neighbours do."""

import shutil
import sqlite3
from pathlib import Path

import pytest
import yaml
from conftest import FIXTURES, ask, result_file, run, write

DB = ["--db", "h.db"]


def pytest_file(path, means, commit=None):
    """`means` is by full name; without a module, the entry is as histories of release 0.1 hold it."""
    entries = [{"name": name.split("::")[-1], "fullname": name, "stats": {"mean": mean}} for name, mean in means.items()]
    return write(path, {"commit_info": {"id": commit}, "benchmarks": entries})


def verdicts(*flags, **more):
    rows = ask("compare", "base", "new", *flags, **more)["comparisons"]
    return sorted((row["verdict"], *row.get("scope", {}).values()) for row in rows)


def cargo(folder, slow):
    write(f"{folder}/out.txt",
          f"     Running benches/a.rs (target/release/deps/a-{folder}01)\ntest parse ... bench: {700 * slow} ns/iter (+/- 1)\n"
          f"     Running benches/b.rs (target/release/deps/b-{folder}02)\ntest parse ... bench: 90,000 ns/iter (+/- 1)\n")


def cargo_without_its_errors(folder, slow):
    write(f"{folder}/out.txt", f"test parse ... bench: {700 * slow} ns/iter (+/- 1)\n\ntest parse ... bench: 90,000 ns/iter (+/- 1)\n")


def modules(folder, slow):
    pytest_file(f"{folder}/a.json", {"a.py::test_load": 0.00101 * slow}), pytest_file(f"{folder}/b.json", {"b.py::test_load": 0.901})


def vllm(folder, slow):
    for rate, value in ((1, 70.1 * slow), (16, 901.1)):
        arguments = {"request_rate": rate, "result_dir": folder}
        write(f"{folder}/{rate}.json", [{"benchmark": {"name": "v", "extra_info": {"args": arguments}}, "model": {"name": "m"},
                                         "metric": {"name": "ttft_ms", "benchmark_values": [value]}}])


def dotnet(folder, slow):
    write(f"{folder}/a.json", {"Benchmarks": [
        {"Type": "B", "Method": "Get", "Parameters": "U=ab(...)yz [30]", "FullName": f'B.Get(U: "{url}")', "Statistics": {"Mean": mean}}
        for url, mean in (("near", 101 * slow), ("far", 90001))]})


def inductor(folder, slow):
    for variant, latency in (("freezing", 6.01 * slow), ("freezing_autotune", 4.01)):
        write(f"{folder}/inductor_with_cudagraphs_{variant}_torchbench_float16_inference_cuda_performance.csv",
              f"dev,name,batch_size,speedup,abs_latency\ncuda,net,8,{9.01 / latency},{latency}\n")


def go(folder, slow):
    write(f"{folder}/out.txt", f"BenchmarkFill/n-8 100 {10.1 * slow} ns/op\nBenchmarkFill/n-8-2 100 901 ns/op\n")


def google(folder, slow):
    write(f"{folder}/a.json", {"benchmarks": [{"name": "x", "family_index": i, "real_time": time}
                                              for i, time in enumerate((101 * slow, 9001))]})


@pytest.mark.parametrize("harness", [cargo, cargo_without_its_errors, modules, vllm, dotnet, inductor, go, google])
def test_a_slowdown_is_not_hidden_by_a_namesake(harness):
    harness("base", 1), harness("new", 4)
    found = [verdict for verdict, *_ in verdicts("--fail-on", "regressed", code=1)]
    assert found.count("regressed") == (2 if harness == inductor else 1) and set(found) == {"regressed", "unchanged"}


def test_a_new_namesake_renames_nothing_and_its_label_picks_it():
    pytest_file("base", {"m.py::test_load": 1.01}), pytest_file("new", {"a.py::test_load": 1.01, "m.py::test_load": 4.04})
    assert verdicts() == [("added", "a.py"), ("regressed", "m.py")]
    assert "test_load (m.py)" in run("compare", "base", "new").stdout
    assert verdicts("--filter", "test_load (m.py)") == [("regressed", "m.py")]
    write("regress.yaml", {"benchmarks": [{"match": "test_load (m.py)", "ignore": True}]})
    assert verdicts() == [("added", "a.py")]


def test_a_second_dotnet_job():
    def job(name, mean):
        return {"Type": "B", "Method": "Get", "DisplayInfo": f"B.Get: {name}", "Statistics": {"Mean": mean}}
    write("base", {"Benchmarks": [job("Short", 101)]}), write("new", {"Benchmarks": [job("Long", 101), job("Short", 404)]})
    assert verdicts() == [("added", "Long"), ("regressed", "Short")]
    assert verdicts("--filter", "B.Get (Short)") == [("regressed", "Short")]


def test_a_benchmark_that_moves_or_meets_more_cpus_is_still_itself():
    pytest_file("base", {"a.py::test_load": 1.01}), pytest_file("new", {"tests/b.py::test_load": 4.04})
    assert [verdict for verdict, _ in verdicts()] == ["regressed"]
    write("base", "BenchmarkA-4 10 101 ns/op\n"), write("new", "BenchmarkA-16 10 404 ns/op\n")
    assert [verdict for verdict, _ in verdicts()] == ["regressed"]


@pytest.mark.parametrize("source", [DB, ["nights"]])
def test_a_history_without_scopes_carries_on(source):
    for night in range(12):
        level = 1 + night % 3 / 300
        means = {"test_one": level} if night < 8 else {"a.py::test_one": 50 * level, "m.py::test_one": level}
        pytest_file(f"nights/gh{night}/r.json", means | {"x.py::test_two": level, "y.py::test_two": 9 * level}, f"c{night}")
        run("history", "add", *DB, f"nights/gh{night}")
    run("history", "add", *DB, "nights/gh11")
    found = ask("detect", *source)["series"]
    assert sorted((series["benchmark"], series["points"]) for series in found) == [
        ("test_one", 4), ("test_one", 12), ("test_two", 12), ("test_two", 12)]
    assert not any(series["changes"] for series in found)


def test_a_name_that_the_first_release_changed_for_a_clash_carries_on():
    shutil.copy(FIXTURES / "stored" / "history-1-signals.sqlite", "h.db")
    with sqlite3.connect("h.db") as database:
        database.execute("UPDATE series SET benchmark = 'x.py::test_two' WHERE benchmark = 'b3'")
    run("history", "add", *DB, pytest_file("gh41/r.json", {"x.py::test_two": 4, "y.py::test_two": 4}, "c41").parent)
    found = ask("detect", *DB, "--filter", "test_two")["series"]
    assert [(series["scope"]["module"], series["points"]) for series in found] == [("x.py", 41), ("y.py", 1)]


def test_namesakes_from_separate_jobs_stay_apart_in_a_database():
    for night in range(3):
        for module, mean in (("a", 1), ("b", 7)):
            run("history", "add", *DB, pytest_file("r.json", {f"{module}.py::test_one": mean + night / 100}, f"c{night}"),
                "--run", f"gh{night}")
    assert [series["points"] for series in ask("detect", *DB)["series"]] == [3, 3]
    for kind in ("json", "csv", "v3"):
        run("history", "export", *DB, "--format", kind, "--out", f"all.{kind}")
        assert [series["scope"] for series in ask("detect", f"all.{kind}")["series"]] == [{"module": "a.py"}, {"module": "b.py"}]


def test_a_gate_refuses_rows_that_nothing_tells_apart_and_names_the_setting():
    shutil.copy(write("base", "benchmark,job,value\nx,17,1.01\nx,18,50.01\n"), "new")
    assert verdicts() == [("inconclusive",)]
    assert "`identity` under `columns`" in run("compare", "base", "new", "--fail-on", "regressed", code=2).stderr
    write("regress.yaml", "benchmarks: [{match: x, repeats: true}]")
    assert verdicts("--fail-on", "regressed") == [("inconclusive",)]
    write("regress.yaml", "columns: {Job: identity}")
    assert verdicts("--fail-on", "regressed") == [("unchanged",)] * 2


def test_one_wild_trial_in_a_suite_of_repeats_is_only_noise():
    for side in ("base", "new"):
        for repeat in range(3):
            result_file(f"{side}/{repeat}.json", {f"b{b}": 4 if b + repeat == 0 else 1 for b in range(20)})
    run("compare", "base", "new", "--fail-on", "regressed")
    write("t.csv", "benchmark,ms\n" + "".join(f"x,{ms}\n" for ms in (2.6, 25.3, 2.2, 2.4, 2.5)))
    run("compare", "t.csv", "t.csv", "--fail-on", "regressed")


@pytest.mark.parametrize("header, rows", [
    ("benchmark,N,time_ms", "sort,1000,{}\nsort,2000,20.3"), ("N,time", "1000,{}\n2000,20.3"),
    ("name,rows,time", "sort,137,{}\nsort,295,20.3"), ("benchmark,ms,size", "sort,{},1024\nsort,20.3,4096"),
    ("model,latency (ms)", "small,{}\nlarge,20.3"), ("benchmark,env:gpu,value", "sort,A,{}\nsort,B,20.3"),
    ("benchmark,load,time_ms", "sort,0.5,{}\nsort,0.75,20.3"), ("benchmark,build,value", "sort,debug,{}\nsort,lto,20.3"),
    ("benchmark,description,value", "sort,cold cache,{}\nsort,no cache,20.3"), ("benchmark,rounds,value", "sort,8,{}\nsort,20,20.3"),
    ("reuse,ttft_ms", "0.25,{}\n0.5,20.3"), ("kind,total_ms", "a,{}+-0.2\nb,20.3 ± 0.1"),
    ("kind,time_ms,spread", "a,{0},over {0} workers\nb,20.3,even"),
    ("command,mean,stddev,parameter_n", "sort,{},0.1,1\nsort,20.3,0.1,2"),
    ("Benchmark,Mode,Score,Unit,Param: n", "sort,avgt,{},ms/op,1\nsort,avgt,20.3,ms/op,2"),
    ("Method,Job,N,Mean [ms]", "sort,Short,1,{}\nsort,Short,2,20.3"),
    ("name,real_time,time_unit,label", "sort,{},ms,heap\nsort,20.3,ms,quick")])
def test_a_tables_settings_tell_its_rows_apart(header, rows):
    write("regress.yaml", "benchmarks: [{metric: value, better: lower}]")
    write("base/r.csv", f"{header}\n{rows.format(10.1)}\n"), write("new/r.csv", f"{header}\n{rows.format(14.1)}\n")
    assert [verdict for verdict, *_ in verdicts("--fail-on", "regressed", code=1)] == ["regressed", "unchanged"]


def test_a_sweep_that_widens_keeps_its_pairs():
    write("base/a.csv", "H,tile,cpu_ms\n1024,16,70.1\n"), write("new/a.csv", "H,tile,cpu_ms\n1024,16,140.1\n1024,32,70.1\n")
    assert verdicts() == [("added", "1024", "32"), ("regressed", "1024", "16")]


def test_whole_numbers_that_vary_between_repeats_are_results():
    write("t.csv", "benchmark,widgets,time_ms\n" + "".join(f"sort,{n},{n / 10}\n" for n in (103, 98, 101, 99)))
    assert [(m["metric"], m["samples"]) for m in ask("show", "t.csv")["runs"][0]["measurements"]] == [("widgets", 4), ("time_ms", 4)]


@pytest.mark.parametrize("title, cell", [
    ("Remarks", lambda n: "after the rewrite" * (n >= 9)), ("Bemerkung", lambda n: "neu" * (n >= 9)),
    ("trace", lambda n: f"p{n}"), ("driver", lambda n: f"r{n // 9}"), ("p99", lambda n: n + 200), ("elapsed", lambda n: 31.41592 + n // 9)])
def test_a_column_of_remarks_or_further_results_splits_no_series(title, cell):
    write("t.csv", f"date,benchmark,value,{title}\n" + "".join(
        f"2026-01-{n + 1:02},parse,{(100 + n % 3 / 5) * (1.2 if n >= 9 else 1)},{cell(n)}\n" for n in range(16)))
    [series] = ask("detect", "t.csv")["series"]
    assert [change["index"] for change in series["changes"]] == [9]


@pytest.mark.parametrize("command", [["detect"], ["noise"], ["backtest"], ["nightly"], ["nightly", *DB]])
def test_a_tables_branch_column_is_the_branch(command):
    rows = [(f"{n + 1},c{n},{branch},{(100 + n % 3 / 5) * level}\n", branch) for n in range(30)
            for branch, level in (("main", 1.1 if n >= 27 else 1), ("slow", 1.4))[:2 if n % 3 != 1 else 1]]

    def judge(folder, branches):
        write(f"{folder}/t.csv", "time,commit,branch,parse\n" + "".join(row for row, branch in rows if branch in branches))
        return run(*command, "t.csv", "--branch", "main", cwd=folder).stdout
    assert judge("mixed", ("main", "slow")) == judge("alone", ("main",))
    assert "only 'main' is used" in run("detect", "mixed/t.csv").stderr


def test_a_gpu_is_of_the_environment_and_two_side_by_side_are_two_series():
    def llama(path, *rates):
        return write(path, [{"model_filename": "m.gguf", "n_prompt": 8, "gpu_info": gpu, "avg_ts": rate} for gpu, rate in rates])
    llama("base", ("A", 101.1)), llama("new", ("B", 101.1))
    assert "The environment differs: gpu went from A to B." in ask("compare", "base", "new")["notes"]
    llama("base", ("A", 101.1), ("B", 151.1)), llama("new", ("A", 101.1), ("B", 111.1))
    assert verdicts() == [("regressed", "B"), ("unchanged", "A")]


def test_a_gpu_and_its_driver_under_any_of_their_names():
    write("a.json", {"machine_info": {"gpu": {"name": "A", "driver_version": "5"}, "rocm_version": "6", "load": 2},
                     "benchmarks": [{"name": "x", "stats": {"mean": 1}}]})
    assert ask("show", "a.json")["runs"][0]["environment"] == {"gpu.name": "A", "gpu.driver_version": "5", "rocm_version": "6"}


def test_arguments_that_come_and_go_are_not_compared_with_each_other():
    for side, lengths in (("base", (1024, 2048)), ("new", (1024, 4096))):
        for length in lengths:
            write(f"{side}/{length}.json", {"model_id": "m", "input_len": str(length), "request_throughput": 4001.5 / length})
    assert verdicts() == [("added", "4096"), ("removed", "2048"), ("unchanged", "1024")]


@pytest.mark.parametrize("source", [DB, ["r"]])
def test_neither_a_key_that_is_new_every_night_nor_one_that_changes_once_splits_a_series(source):
    for night in range(10):
        write(f"r/gh{night}/a.json", {"model_id": "m", "wheel": f"w{night}", "input_len": "8" if night < 7 else "64",
                                      "request_throughput": 9 + night / 100})
        run("history", "add", *DB, f"r/gh{night}", "--commit", f"c{night}")
    assert sorted(series["points"] for series in ask("detect", *source)["series"]) == [10]


def test_an_id_for_each_row_splits_no_repeats_and_one_that_cannot_be_seen_is_warned_of():
    write("t.csv", "time,benchmark,value,trace\n" + "".join(f"{n // 3 + 1},x,{9 + n / 1000},t{n}\n" for n in range(18)))
    assert [series["points"] for series in ask("detect", "t.csv")["series"]] == [6]
    for night in range(6):
        write(f"r/gh{night}/a.csv", f"benchmark,value,trace\nx,9.5,t{night}\n")
    assert [series["points"] for series in ask("detect", "r")["series"]] == [6]
    assert "call it a `remark`" in run("detect", "r", "--commit", "c1").stderr


def test_a_cell_that_is_filled_in_on_one_side_hides_no_regression():
    write("base", "benchmark,unit,value,why\na,s,10.1,\n"), write("new", "benchmark,unit,value,why\na,s,14.1,new parser\n")
    [row] = ask("compare", "base", "new", "--fail-on", "regressed", code=1)["comparisons"]
    assert row["note"] == "the new side has why=new parser"


def test_a_status_that_is_not_known_is_named_and_can_be_set_aside():
    assert "took the status 'SAT' for a failure" in run("show", write("t.csv", "benchmark,status,value\na,SAT,1\n")).stderr
    write("regress.yaml", "columns: {status: remark}")
    assert ask("show", "t.csv")["runs"][0]["measurements"][0]["value"] == 1


def test_a_history_carries_on_when_its_harness_says_more():
    for night in range(6):
        extra = {"cudagraphs": True, "fused": False, "layout": "rows"} if night > 2 else {}
        write("r.json", [{"benchmark": {"name": "b", "extra_info": extra}, "model": {"name": "net"},
                          "metric": {"name": "load_ms", "benchmark_values": [7 + night / 100]}}])
        run("history", "add", *DB, "r.json", "--commit", f"c{night}", "--time", night + 1)
    assert [series["points"] for series in ask("detect", *DB)["series"]] == [6]
    assert "rows" not in run("noise", *DB).stdout


def test_a_command_that_starts_to_exit_with_an_error_has_failed():
    for name, code, time in (("base", 0, 1.01), ("new", 1, 0.101)):
        write(name, {"results": [{"command": "x", "mean": time, "times": [time] * 3, "exit_codes": [code] * 3}]})
    assert verdicts() == [("failed",)]


def test_faster_code_passes_whatever_its_counters_do():
    for name, speed in (("base", 1.01), ("new", 4.04)):
        write(f"{name}/g.json", {"benchmarks": [{"name": "x", "real_time": 900 / speed, "ops/sec": speed, "MB/s": speed,
                                                 "tokens/s": speed}]})
        secondary = {"gc.alloc.rate": (700 * speed, "MB/sec"), "gc.count": (round(50 * speed), "counts"),
                     "gc.alloc.rate.norm": (64, "B/op")}
        write(f"{name}/j.json", [{"benchmark": "y", "mode": "thrpt", "primaryMetric": {"score": speed, "scoreUnit": "ops/s"},
                                  "secondaryMetrics": {key: {"score": score, "scoreUnit": unit}
                                                       for key, (score, unit) in secondary.items()}}])
    assert len(verdicts("--fail-on", "regressed")) == 8
    write("new/j.json", Path("new/j.json").read_text().replace('"score": 64', '"score": 96'))
    run("compare", "base", "new", "--fail-on", "regressed", code=1)


@pytest.mark.parametrize("rule, words", [({"metric": "Time"}, "no metric fits 'Time'. Did you mean 'time'?"),
                                         ({"match": "pasre"}, "no benchmark fits 'pasre'. Did you mean 'parse'?")])
def test_a_rule_that_fits_nothing_is_named(rule, words):
    result_file("r/gh1/a.json", {"parse": 1}), result_file("r/gh2/a.json", {"parse": 1})
    write("regress.yaml", {"benchmarks": [{"match": "pa*", "min_effect": 2}, {**rule, "budget": 1}]})
    for command in (["compare", "r/gh1", "r/gh2"], ["detect", "r"], ["nightly", "r/gh2"]):
        [warning] = run(*command).stderr.splitlines()
        assert "rule 2" in warning and words in warning


def test_any_name_survives_the_config():
    name = "a\u2028b\x7fc\x85dé😀"
    result_file("r/gh1/a.json", {name: 1}, "c1"), result_file("r/gh2/a.json", {name: 9}, "c2")
    run("nightly", "r/gh2", "--out", "b.yaml")
    assert yaml.safe_load(Path("b.yaml").read_text())["tests"] == [name]
