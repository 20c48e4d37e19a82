"""A plain table is guessed once and says how, and no guess decides a gate."""

import random
import textwrap
import zipfile

import pytest
import yaml
from conftest import Repo, ask, run, write

GATE = ["--fail-on", "regressed"]


def shown(content, name="t.csv"):
    return ask("show", write(name, content))["runs"]


def roles(content):
    return {column["title"]: column["role"] for column in shown(content)[0]["columns"]}


def shapes(content):
    return [(m["trials"], m["samples"], m["flaw"] is not None) for one in shown(content) for m in one["measurements"]]


def verdicts(*flags, **more):
    return [row["verdict"] for row in ask("compare", "base.csv", "new.csv", *flags, **more)["comparisons"]]


def sides(header, row, before, after):
    for side, values in (("base", before), ("new", after)):
        write(f"{side}.csv", header + "\n" + "".join(row.format(value, i=i) + "\n" for i, value in enumerate(values)))


def obey(refusal, better="lower"):
    """Saves the lines that a gate printed."""
    lines = textwrap.dedent(refusal.stderr[refusal.stderr.rindex("  benchmarks:"):])
    write("regress.yaml", lines.replace("better: lower", f"better: {better}"))
    return yaml.safe_load(lines)["benchmarks"]


def test_each_column_has_a_role_and_a_reason():
    rows = "".join(f"2026-01-02,c1,1.2,sort,{n},{seed},{i},ok,r550,{n / 7:.3f},{n / 9:.3f},0.731,3,rerun\n"
                   for n in (100, 200) for seed in (1, 2) for i in (0, 1))
    [one] = shown("date,commit,version,benchmark,N,seed,iteration,status,driver,wall_ms,recall,quality,allocs,notes\n" + rows)
    assert [column["role"] for column in one["columns"]] == [
        "run", "run", "run", "name", "parameter", "trial", "iteration", "status", "environment", *["result"] * 4, "remark"]
    assert all(column["why"] for column in one["columns"])
    assert [column["why"].split("; ")[1] for column in one["columns"] if column["role"] == "result"] == [
        "lower is better, by its unit", "higher is better, by the words of its title", "nothing says which way is better",
        "lower is better, since a count is a cost"]
    assert {(m["trials"], m["samples"], m["flaw"]) for m in one["measurements"]} == {(2, 4, None)}


def test_a_wide_table_has_a_short_listing():
    runs = shown("time," + ",".join(f"b{b}" for b in range(500)) + "\n" + "".join(f"{n}" + ",1.5" * 500 + "\n" for n in (1, 2)))
    assert [len(one["columns"]) for one in runs] == [18, 0] and runs[0]["columns"][-1]["title"] == "484 more columns"


@pytest.mark.parametrize("role, word, expected", [
    ("identity", "parameter", [(1, 0, "ok")] * 2), ("remark", "remark", [(1, 2, "ok")]), ("trial", "trial", [(2, 0, "ok")]),
    ("iteration", "iteration", [(1, 2, "ok")]), ("environment", "environment", [(1, 2, "ok")]),
    ("status", "status", [(0, 0, "failed")]), ("result", "result", [(1, 2, "ok")] * 2)])
@pytest.mark.parametrize("figure", ["value", "time_ms"])
def test_the_settings_decide_a_column(role, word, expected, figure):
    write("regress.yaml", {"columns": {"Lap": role}})
    [one] = shown(f"benchmark,lap,{figure}\nsort,7,1.25\nsort,8,1.26\n")
    assert one["columns"][1]["role"] == word and "regress.yaml" in one["columns"][1]["why"]
    assert [(m["trials"], m["samples"], m["status"]) for m in one["measurements"]] == expected
    assert one["environment"] == ({"lap": "7"} if role == "environment" else {})


def test_a_benchmarks_name_decides_nothing():
    found = shown("benchmark,value\nthroughput,1.5\nrecall,1.5\nlatency,1.5\n")[0]["measurements"]
    found += shown("date,score_documents,ops_lookup\n2026-01-02,1.5,1.5\n")[0]["measurements"]
    assert [m["better_guessed"] for m in found] == [True] * 5


@pytest.mark.parametrize("title", ["accuracy", "result", "check", "load_status"])
@pytest.mark.parametrize("word", ["fail_accuracy", "mismatch", "RuntimeError: the call was skipped"])
def test_an_unknown_word_among_outcomes_is_a_failure(title, word):
    sides(f"name,{title},time_ms", "net{i},{},1.5", ["pass", "pass", "pass", "infra_error"], ["pass", word, "pass", "infra_error"])
    assert verdicts(*GATE, code=1) == ["failed", "failed", "unchanged", "unchanged"]


def test_outcomes_that_each_benchmark_sweeps_through_are_names():
    assert roles("benchmark,reply,time_ms\nget,ok,1.5\nget,error,2.5\nput,ok,3.5\nput,error,4.5\n")["reply"] == "parameter"


@pytest.mark.parametrize("word, status", [
    ("Skipped", "skipped"), ("not_implemented", "skipped"), ("timed out", "timeout"), ("no kernel to skip", "failed"),
    ("NotImplementedError: sparse", "failed"), ("bad timeout value", "failed")])
def test_only_a_whole_word_is_a_skip_or_a_timeout(word, status):
    assert shown(f"benchmark,status,time_ms\na,{word},1.5\n")[0]["measurements"][0]["status"] == status


@pytest.mark.parametrize("header, rows, expected", [
    ("benchmark", "a a a b b b", [(1, 3, True)] * 2), ("benchmark", "a b a b a b", [(3, 0, True)] * 2),
    ("benchmark", "a b", [(1, 0, False)] * 2), ("benchmark,seed", "a,1 a,2 a,3", [(3, 0, False)]),
    ("benchmark,seed", "a,1 a,1 a,1", [(1, 3, True)]), ("benchmark,pid", "a,71 a,71 a,93 a,93", [(2, 4, True)]),
    ("benchmark,iter", "a,0 b,0 a,1 b,1", [(1, 2, False)] * 2), ("benchmark,iter", "a,0 a,1 a,0 a,1", [(2, 4, True)]),
    ("iteration", "0 1 2", [(1, 3, False)]), ("benchmark,step", "a,1 a,2 a,3", [(1, 3, True)]),
    ("benchmark,step", "a,1 a,2 a,4", [(1, 0, False)] * 3),
    ("commit,run,benchmark", "c1,1,a c1,2,a c2,1,a c2,2,a", [(2, 0, False)] * 2),
    ("commit,run,benchmark", "c1,1,a c1,2,a c2,3,a", [(1, 0, False)] * 3)])
def test_rows_are_trials_or_iterations(header, rows, expected):
    assert shapes(f"{header},time_ms\n" + "".join(f"{row},{5 + i / 97:.3f}\n" for i, row in enumerate(rows.split()))) == expected


def test_a_benchmarks_metrics_may_take_turns_within_its_process():
    assert shapes("benchmark,metric,value\n" + "a,time,1.5\na,memory,9.5\n" * 3) == [(1, 3, True)] * 2


def test_the_odd_failed_iteration_is_left_out():
    sides("benchmark,iteration,time_ms", "a,{i},{}", [5.01] * 6, [5.01, "failed", "failed", 5.01, 5.01, 5.01])
    [row] = ask("compare", "base.csv", "new.csv", *GATE)["comparisons"]
    assert (row["verdict"], row["note"]) == ("unchanged", "some of its repeats failed")


@pytest.mark.parametrize("header, row", [
    ("benchmark,unit,value", "step,ms,{}"), ("time_ms", "{}"), ("timestamp,benchmark,time_ms", "2026-01-02T03:04:1{i}Z,step,{}")])
@pytest.mark.parametrize("first, slowdown, code", [([], 1.016, 0), ([9000], 1, 0), ([9000], 1.2, 1)])
def test_the_iterations_of_one_process_are_judged_as_its_json_is(header, row, first, slowdown, code):
    rng = random.Random(1)
    data = [[value * (1 + side / 2) for value in first] + [round(5 * slowdown ** side * rng.gauss(1, 0.002), 5) for _ in range(9)]
            for side in (0, 1)]
    sides(header, row, *data)
    for name, values in zip(("base.json", "new.json"), data):
        write(name, {"benchmarks": [{"name": "step", "stats": {"mean": values[-1] / 1e3, "data": [value / 1e3 for value in values]}}]})
    [table], [whole] = (ask("compare", f"base.{kind}", f"new.{kind}", *GATE, code=code)["comparisons"] for kind in ("csv", "json"))
    assert (table["verdict"], table["change"]) == (whole["verdict"], pytest.approx(whole["change"]))


@pytest.mark.parametrize("before, after", [
    ([100, 141, 193, 251], [131, 140, 194, 252]), ([100, 141, 193, 251], [120, 169, 232, 301]), ([100, 101, 99, 100], [100, 131, 100, 99]),
    ([221, 100], [220, 161]), ([100, 141, 193, 251], [131, 140, 194, 170, 280])])
def test_a_regression_that_pooling_would_hide_stops_the_gate(before, after):
    sides("benchmark,time_ms", "load,{}.5", before, after)
    refusal = run("compare", "base.csv", "new.csv", *GATE, code=2)
    assert "nothing says that its rows are repeats" in refusal.stderr and verdicts() == ["inconclusive"]
    assert obey(refusal) == [{"match": ["load"], "metric": "time_ms", "repeats": True}]
    assert "cannot judge" not in run("compare", "base.csv", "new.csv", *GATE).stderr


def test_rows_that_differ_alike_on_both_sides_pass():
    sides("benchmark,time_ms", "load,{}.5", [100, 141, 193, 251], [101, 140, 194, 170])
    run("compare", "base.csv", "new.csv", *GATE)


def test_noisy_iterations_seldom_stop_a_gate():
    rng = random.Random(2)
    for side in ("base", "new"):
        write(f"{side}.csv", "benchmark,time_ms\n" + "".join(
            f"b{b},{5 * rng.lognormvariate(0, (0.01, 0.03, 0.1)[b % 3]):.4f}\n" for b in range(300) for _ in range(10)))
    assert sum("nothing says" in (row["note"] or "") for row in ask("compare", "base.csv", "new.csv")["comparisons"]) <= 3


def test_the_days_of_a_history_hide_no_regression():
    sides("date,benchmark,time_ms", "2026-01-1{i},a,{}", [10.1, 10.2, 10.1, 10.2, 10.1], [10.1, 10.2, 10.1, 10.2, 13.3])
    assert "row 5 of it" in run("compare", "base.csv", "new.csv", *GATE, code=2).stderr


@pytest.mark.parametrize("header, rows", [
    ("benchmark,run,time_ms", ["load,cold", "load,warm"]), (",time_ms", ["128", "192"]), (",time_ms", ["resnet50", "vgg16"]),
    ("M,N,K,time_ms", ["64.000000,64.000000,64.000000", "64.000000,64.000000,96.000000"]),
    ("model,inputs,threads,width,datetime,time_ms", ["a,1,4,8,2026-01-02 03:04:05", "a,1,4,16,2026-01-02 03:04:14"]),
    ("model,layers,datetime,time_ms", ["a,8,2026-01-02 03:04:05", "a,16,2026-01-02 03:04:14"])])
def test_what_tells_rows_apart_is_read(header, rows):
    sides(header, "{}", [f"{rows[0]},22.1", f"{rows[1]},10.1"], [f"{rows[0]},22.1", f"{rows[1]},16.1"])
    assert verdicts(*GATE, code=1) == ["regressed", "unchanged"]


def test_a_frames_index_that_counts_or_dates_its_rows_names_nothing():
    assert roles(",model,time_ms\n0,a,1.5\n2,b,2.5\n")[""] == roles(",time_ms\n0,1.5\n1,2.5\n2,2.5\n")[""] == "remark"
    assert [one["time"][:10] for one in shown(",time_ms\n2026-01-02,1.5\n2026-01-03,2.5\n")] == ["2026-01-02", "2026-01-03"]


@pytest.mark.parametrize("title, run_name", [("date", "2026-01-{:02}"), ("commit", "abcdef{:02}")])
def test_runs_across_the_header_read_as_runs_down_the_side(title, run_name):
    lines = [[title, *(run_name.format(n + 1) for n in range(4))], ["Net A (ms)", "1.5", "1.6", "", "failed"], ["B (MB)", *"2345"]]
    down = shown("".join(",".join(line) + "\n" for line in zip(*lines)))
    lines[0][0] = "Model"
    across = shown("".join(",".join(line) + "\n" for line in lines))

    def results(runs):
        return [(one["time"], one["commit"], [(m["benchmark"], m["metric"], m["value"]) for m in one["measurements"]]) for one in runs]
    assert results(across) == results(down) and len(down) == 4


@pytest.mark.parametrize("title, versions", [("version", ["1.0.1", "1.1.0"]), ("version", ["1.1", "1.2"]), ("tag", ["v1", "v2"])])
def test_the_projects_own_version_is_no_environment(title, versions):
    write("h.csv", f"date,{title},commit,benchmark,time_ms\n" + "".join(
        f"2026-01-{n + 1:02},{versions[n >= 12]},c{n},b{b},{(10 + n % 3 / 20) * (1.5 if b == 2 and n >= 12 else 1)}\n"
        for n in range(20) for b in range(6)))
    [cause] = ask("detect", "h.csv")["causes"]
    assert cause["cause"] != "environment" and cause["run"]["version"] == versions[1]


@pytest.mark.parametrize("factor, better, code", [(0.5, "higher", 1), (0.5, "lower", 0), (2, "higher", 0), (2, "lower", 1)])
@pytest.mark.parametrize("name", ["cuBLAS", "a: \"b\" #1 \\ [é]"])
def test_a_move_of_unknown_direction_stops_the_gate_until_its_lines_are_saved(factor, better, code, name):
    title = '"{}"'.format(name.replace('"', '""'))
    for side, scale in (("base", 1), ("new", factor)):
        write(f"{side}.csv", f"M,N,K,{title}\n" + "".join(f"{n}.000000,{n}.000000,{n}.000000,{n / 70 * scale:.6f}\n" for n in (64, 128)))
    refusal = run("compare", "base.csv", "new.csv", *GATE, code=2)
    assert "Geometric mean" not in refusal.stdout
    assert obey(refusal, better) == [{"match": [name], "metric": "value", "better": "lower"}]
    run("compare", "base.csv", "new.csv", *GATE, code=code)


def test_a_certain_regression_comes_before_an_unknown_direction():
    sides("benchmark,quality,time_ms", "a,{}", ["80.25,10.1"], ["40.25,15.1"])
    run("compare", "base.csv", "new.csv", *GATE, code=1)
    sides("benchmark,quality,time_ms", "a,{}", ["80.25,10.1"], ["80.26,10.1"])
    run("compare", "base.csv", "new.csv", *GATE)


def test_one_rule_serves_many_benchmarks_of_a_metric():
    sides("benchmark,quality", "b{i},{}", [80.25] * 10, [40.25] * 10)
    assert obey(run("compare", "base.csv", "new.csv", *GATE, code=2), "higher")[0]["match"] == ["*"]
    run("compare", "base.csv", "new.csv", *GATE, code=1)


@pytest.mark.parametrize("after", [40.25, 160.25])
def test_validate_and_ab_need_the_direction_too(after):
    repo = Repo()
    for folder, value in (("ring/0", 80.25), ("report", after)):
        repo.commit(result=write(f"{folder}/a.csv", f"benchmark,quality\na,{value}\n").read_text())
    commands = [["validate", "--input-artifacts-dir", "ring", "--input-report-dir", "report"],
                ["ab", "HEAD~1", "HEAD", "--repo", "repo", "--run", 'cp result "$REGRESS_OUTPUT"', *GATE]]
    refusals = [run(*command, code=2) for command in commands]
    for command, refusal in zip(commands, refusals):
        obey(refusal, "higher")
        run(*command, code=int(after < 80))


LLAMA = """\
| model         |     size | backend | ngl |  test |              t/s |
| ------------- | -------: | ------- | --: | ----: | ---------------: |
| tiny 1B Q4\\_0 | 1.50 GiB | CUDA    |  99 | pp512 | 2400.50 ± 12.25 |
| tiny 1B Q4\\_0 | 1.50 GiB | CUDA    |  99 | tg128 |    {} ± 0.50 |

build: 0123abc (1)
"""

DOCUMENT = """\
[![ci](badge.svg)](ci) A library, with "quotes | and pipes.

| Feature | Works |
|---|---|
| Export | yes |

## On card A

Model | Top-1 ↑ | Latency (ms)
:--|:-:|--:
**Small models** | |
[`net|s`](http://example.invalid/s) | **76.1** (+0.3) | ~{}
_big<br>net_ | <b>80.5</b> | 9.5 ± 0.1

## On card B

```
# no heading
| Model | Latency (ms) |
|---|---|
| net\\|s | 8.25* |
```
""".replace("`net|s`", "`net\\|s`")


def test_llama_benchs_own_table():
    found = ask("show", "-", input=LLAMA.format(130.25))["runs"][0]["measurements"]
    assert [(m["benchmark"], m["dimensions"], m["scope"], m["value"], m["better"]) for m in found if m["metric"] == "t/s"] == [
        (test, {"backend": "CUDA", "model": "tiny 1B Q4_0"}, {"ngl": "99"}, value, "higher")
        for test, value in (("pp512", 2400.5), ("tg128", 130.25))]
    write("base/out.txt", LLAMA.format(130.25)), write("new/out.txt", LLAMA.format(91.25))
    run("compare", "base", "new", *GATE, code=1)


def test_a_document_with_several_tables():
    [one] = shown(DOCUMENT.format(4.25), "README.md")
    assert [(m["benchmark"], *m["scope"].values(), m["value"], m["better"]) for m in one["measurements"]] == [
        ("Top-1 ↑", "net|s", 76.1, "higher"), ("Latency", "On card A", "net|s", 0.00425, "lower"),
        ("Top-1 ↑", "big net", 80.5, "higher"), ("Latency", "big net", 0.0095, "lower"),
        ("Latency", "On card B", "net|s", 0.00825, "lower")]
    run("compare", "README.md", write("new.md", DOCUMENT.format(5.5)), *GATE, code=1)


def test_a_percentage_that_is_nan_reads_as_nan_does():
    table = "|op|ms|gain|\n|-|-|-|\n|add|1.5|+12%|\n|mul|2.5|{}|\n".format
    assert shown(table("nan%"), "t.md")[0]["measurements"] == shown(table("nan"), "t.md")[0]["measurements"]


def test_a_count_for_each_second_is_not_taken_for_a_cost():
    for side, rate in (("base/a.csv", 132.5), ("new/a.csv", 92.5)):
        write(side, f"kernel,Instructions executed per second (MIPS)\nmatmul,{rate}\n")
    assert "which way is better" in run("compare", "base", "new", "--fail-on", "regressed", code=2).stderr


@pytest.mark.parametrize("title", ["L1 hit rate (global memory)", "Memory bandwidth"])
def test_a_word_for_a_cost_does_not_outweigh_one_for_a_gain(title):
    write("base/a.csv", f"kernel,{title}\nmatmul,80.5\n"), write("new/a.csv", f"kernel,{title}\nmatmul,40.5\n")
    assert "which way is better" in run("compare", "base", "new", "--fail-on", "regressed", code=2).stderr


def test_a_speedup_in_percent_may_be_negative():
    table = "|op|gpu/cpu speedup|\n|-|-|\n|add|{}%|\n".format
    [row] = ask("compare", write("a.md", table("+58")), write("b.md", table("-40")), "--fail-on", "regressed", code=1)["comparisons"]
    assert (row["verdict"], row["base"], row["new"]) == ("regressed", pytest.approx(58), pytest.approx(-40))


def test_the_lines_for_one_table_do_not_reach_another_and_show_obeys_them():
    document = "# Speed\n\n|engine|half|\n|-|-|\n|one|{}|\n\n# Room\n\n|engine|half|\n|-|-|\n|one|{}|\n".format
    gate = ["compare", write("a.md", document(80.5, 700.5)), write("b.md", document(50.5, 700.5)), "--fail-on", "regressed"]
    lines = run(*gate, code=2).stderr
    write("regress.yaml", lines[lines.index("  benchmarks:"):].replace("lower  # or ", ""))
    run(*gate, code=1)
    assert [m["better_guessed"] for m in ask("show", "a.md")["runs"][0]["measurements"]] == [False, True]
    write("b.md", document(80.5, 990.5))
    run(*gate, code=2)


def test_a_markdown_row_goes_on_from_the_one_above():
    found = shown("|Task|Metric| |Value|\n|-|-|-|-|\n|quiz|hard|↑|0.5|\n| |odd|↓|0.25|\n", "t.md")[0]["measurements"]
    assert [(m["dimensions"], m["better"], m["better_guessed"]) for m in found] == [
        ({"task": "quiz"}, "higher", False), ({"task": "quiz"}, "lower", False)]


@pytest.mark.parametrize("content, words", [
    ("# Title\n\n|a|ms|\n|-|-|\n|x|1.5|\n|y|2.5|\n|z|soon|\n", "t.md: line 7: 'soon'"), ("Only prose.\n", "holds no results"),
    ("|a|ms|\n|-|-|\n|x|1.5|2|\n", "line 3: has 3 cells")])
def test_a_broken_markdown_table_is_named(content, words):
    assert words in run("show", write("t.md", content), code=2).stderr


def test_markdown_in_a_folder_counts_only_where_it_is_all_there_is():
    table = "|benchmark|time_ms|\n|-|-|\n|{}|1.5|\n".format
    write("mixed/gh1/a.csv", "benchmark,time_ms\nreal,1.5\n")
    write("mixed/gh1/summary.md", table("beside")), write("mixed/gh1/docs/speed.md", table("below"))
    write("alone/gh1/results.md", table("real")), write("alone/gh1/README.md", table("told")), write("alone/gh1/gh-issue.md", table("old"))
    write("alone/gh1/comparison.md", run("compare", "mixed/gh1/a.csv", "mixed/gh1/a.csv", "--format", "markdown").stdout)
    with zipfile.ZipFile("mixed.zip", "w") as archive:
        archive.write("mixed/gh1/a.csv"), archive.write("mixed/gh1/summary.md")
    for source in ("mixed", "alone", "mixed.zip"):
        assert [m["benchmark"] for one in ask("show", source)["runs"] for m in one["measurements"]] == ["real"]
