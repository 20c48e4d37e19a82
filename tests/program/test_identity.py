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
              f"dev,name,batch_size,speedup,abs_latency\ncuda,net,8,1.51,{latency}\n")


def go(folder, slow):
    write(f"{folder}/out.txt", f"BenchmarkFill/n-8 100 {10.1 * slow} ns/op\nBenchmarkFill/n-8-2 100 901 ns/op\n")


def google(folder, slow):
    write(f"{folder}/a.json", {"benchmarks": [{"name": "x", "family_index": i, "real_time": time}
                                              for i, time in enumerate((101 * slow, 9001))]})


@pytest.mark.parametrize("harness", [cargo, cargo_without_its_errors, modules, vllm, dotnet, inductor, go, google])
def test_a_slowdown_is_not_hidden_by_a_namesake(harness):
    harness("base", 1), harness("new", 4)
    found = [verdict for verdict, *_ in verdicts("--fail-on", "regressed", code=1)]
    assert found.count("regressed") == 1 and set(found) == {"regressed", "unchanged"}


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


def test_trials_that_differ_severalfold_never_pass_in_silence():
    shutil.copy(write("base", "benchmark,value\nx,1.01\nx,50.01\n"), "new")
    assert "differ 50-fold" in run("compare", "base", "new", "--fail-on", "regressed").stderr
    assert verdicts() == [("inconclusive",)]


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
