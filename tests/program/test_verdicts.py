"""A verdict says no more than the results show."""

import random
import shutil

import pytest
from conftest import Repo, ask, night, run, write

GATE = ["--fail-on", "regressed"]


def rows(*flags, **more):
    return ask("compare", "base", "new", *flags, **more)["comparisons"]


def sides(header, before, after):
    write("base", f"{header}\n{before}\n"), write("new", f"{header}\n{after}\n")


def pytest_sides(before, after):
    for side, means in (("base", before), ("new", after)):
        write(side, {"benchmarks": [{"name": name.split("::")[-1], "fullname": name, "stats": {"mean": mean}}
                                    for name, mean in means.items()]})


@pytest.mark.parametrize("name, verdict", [
    *((name, "regressed") for name in ("recall", "recall@10", "mAP", "bbox_AP50", "val_f1", "precision", "goodput", "solved_count")),
    *((name, "improved") for name in ("ms", "MB", "Odd ↓", "perplexity", "wer", "recall_time", "alloc_count", "retry_count")),
    *((name, "inconclusive") for name in ("quality", "recall_query", "mixed_precision"))])
@pytest.mark.parametrize("header, row", [("benchmark,{}", "net,"), ("commit,{}", "c1,")])
def test_a_fall_is_judged_by_what_the_name_says(name, verdict, header, row):
    sides(header.format(name), f"{row}80.25", f"{row}40.25")
    found = rows(*GATE, code={"regressed": 1, "improved": 0, "inconclusive": 2}[verdict])
    assert [one["verdict"] for one in found if name in (one["benchmark"], one["metric"])] == [verdict]


def test_a_guess_makes_no_improvement_and_decides_no_gate():
    sides("benchmark,quality", "net,80.25", "net,40.25")
    assert "it fell, and nothing says" in run("compare", "base", "new", *GATE, code=2).stderr
    assert ask("compare", "new", "base", *GATE, code=2)["comparisons"][0]["verdict"] == "regressed"
    for better, verdict in (("lower", "improved"), ("higher", "regressed")):
        write("regress.yaml", {"benchmarks": [{"match": "net", "better": better}]})
        assert rows()[0]["verdict"] == verdict


def test_a_cost_for_each_operation_needs_no_setting():
    write("base", "BenchmarkA 10 80.1 ns/op 900.5 compares/op\n"), write("new", "BenchmarkA 10 80.1 ns/op 450.5 compares/op\n")
    assert rows(*GATE)[0]["verdict"] == "improved"


def test_a_known_name_changes_nothing_that_is_stored():
    write("t.csv", "time,benchmark,recall,quality\n" + "".join(
        f"{n + 1},net,{(0.9 if n < 12 else 0.6) + n % 3 / 1000},{(0.9 if n < 20 else 0.6) + n % 3 / 1000}\n" for n in range(30)))
    run("history", "add", "--db", "h.db", "t.csv")
    assert run("history", "export", "--db", "h.db", "--format", "csv").stdout.count(",lower,") == 60
    text = run("detect", "--db", "h.db").stdout
    assert "recall got worse" in text and "quality got lower" in text


def test_benchmarks_that_move_are_paired_by_their_paths_and_not_their_values():
    pytest_sides({"a.py::test_load": 1.01, "b.py::test_load": 2.02}, {"unit/a.py::test_load": 2.03, "unit/b.py::test_load": 1.02})
    assert [(row["verdict"], row["scope"]["module"]) for row in rows(*GATE, code=1)] == [("regressed", "a.py"), ("improved", "b.py")]
    pytest_sides({"a.py::test_load": 1.01, "b.py::test_load": 2.02}, {"x.py::test_load": 2.03, "y.py::test_load": 1.02})
    assert [row["verdict"] for row in rows()] == ["removed", "removed", "added", "added"]


def test_a_pair_that_rests_on_its_value_passes_no_gate():
    pytest_sides({"test_load": 1.01}, {"a.py::test_load": 1.01, "b.py::test_load": 2.02})
    assert "several results could be this one" in run("compare", "base", "new", *GATE, code=2).stderr
    pytest_sides({"test_load": 1.01}, {"a.py::test_load": 3.03, "b.py::test_load": 2.02})
    assert rows(*GATE, code=1)[0]["verdict"] == "regressed"


@pytest.mark.parametrize("setting, count, verdict", [
    ("input_len", 1024, "inconclusive"), ("experts", 1024, "inconclusive"), ("wheel", 2051, "improved")])
def test_less_work_is_no_improvement(setting, count, verdict):
    for side, value, rate in (("base", 2048, 1.95), ("new", count, 3.91)):
        write(side, {"model_id": "m", setting: str(value), "request_throughput": rate})
    [row] = rows(*GATE, code=2 if verdict == "inconclusive" else 0)
    assert (row["verdict"], row["note"]) == (verdict, f"the new side has {setting}={count}")
    write("regress.yaml", {"benchmarks": [{"match": "*", "repeats": True}]})
    assert rows(*GATE)[0]["verdict"] == "improved"


def test_older_commits_on_the_new_side_hide_no_regression():
    sides("commit,benchmark,time_ms", "c1,a,10.1\nc2,a,10.2", "c3,a,10.1\nc4,a,10.2\nc5,a,10.1\nc6,a,15.2")
    assert "several commits" in run("compare", "base", "new", *GATE, code=2).stderr
    # Each harness may name a commit of its own.
    sides("commit,benchmark,time_ms", "c1,a,10.1\nd1,b,10.2", "c2,a,10.1\nd2,b,10.2")
    run("compare", "base", "new", *GATE)


@pytest.mark.parametrize("later, branch, verdict", [(1.5, 2, "regressed"), (2, 2, "inconclusive"), (0.5, 1, "inconclusive"),
                                                    (1, 1, "unchanged")])
def test_a_change_on_main_excuses_no_more_than_itself(later, branch, verdict):
    repo = Repo()

    def measure(number, level):
        return night(number, lambda b, _: level if b == 2 else 1, commit=repo.commit(f"Change {number}"))
    for number in range(12):
        measure(number, 1)
    repo.commit()
    repo.git("branch", "topic")
    measure(12, later)
    run("history", "add", "--db", "h.db", ".", "--branch", "main")
    repo.git("checkout", "-q", "topic")
    shutil.move(measure(13, branch), "repo/results")
    found = ask("compare", "results", "--db", "../h.db", *GATE, cwd="repo", code=int(verdict == "regressed"))
    assert [row["verdict"] for row in found["comparisons"] if row["benchmark"] == "b2"] == [verdict]


@pytest.mark.parametrize("spread, after, verdict", [(50, 1060, "inconclusive"), (50, 2000, "regressed"), (0, 1060, "regressed")])
def test_a_count_is_exact_only_if_its_history_is(spread, after, verdict):
    rng = random.Random(1)
    write("h.csv", "time,benchmark,allocs\n" + "".join(f"{n + 1},a,{round(rng.gauss(1000 - 100 * (n < 9), spread))}\n" for n in range(30)))
    sides("benchmark,allocs", "a,1000", f"a,{after}")
    assert rows("--history", "h.csv")[0]["verdict"] == verdict
    assert "Counts are taken as exact" in run("compare", "base", "new").stdout


def test_a_small_move_of_a_noisy_benchmark_is_not_unchanged():
    rng = random.Random(1)
    for spread, verdict in ((20, "inconclusive"), (0.5, "unchanged")):
        write("h.csv", "time,benchmark,time_ms\n" + "".join(f"{n + 1},a,{rng.gauss(100, spread):.2f}\n" for n in range(30)))
        sides("benchmark,time_ms", "a,100.25", "a,100.75")
        assert rows("--history", "h.csv")[0]["verdict"] == verdict


@pytest.mark.parametrize("column, verdict", [("time_ms", "failed"), ("loss", "failed"), ("peak_memory_mb", "removed")])
def test_nan_in_the_table_of_one_run(column, verdict):
    sides(f"benchmark,{column}", "a,10.5\nb,10.5", "a,10.5\nb,NaN")
    assert rows(*GATE, code=1 if verdict == "failed" else 2)[0]["verdict"] == verdict


def test_nan_in_a_table_of_many_runs_is_a_gap():
    write("t.csv", "time,a (ms),b (ms)\n1,5.5,NaN\n2,5.5,7.5\n3,5.5,NaN\n")
    assert [len(one["measurements"]) for one in ask("show", "t.csv")["runs"]] == [1, 2, 1]


@pytest.mark.parametrize("column, cell, runs", [("commit", "c{}", 6), ("date", "2025-01-0{}", 6), ("time", "2025-01-01T10:0{}:00", 1)])
def test_a_table_named_after_a_run_may_be_a_history(column, cell, runs):
    write("gh8812.csv", f"{column},benchmark,time_ms\n" + "".join(f"{cell.format(n + 1)},a,{9 + n / 100}\n" for n in range(6)))
    run("history", "add", "--db", "h.db", "gh8812.csv")
    for source in (["gh8812.csv"], ["--db", "h.db"]):
        assert [series["points"] for series in ask("detect", *source)["series"]] == [runs]
    run("nightly", "gh8812.csv")


def test_a_share_may_be_written_in_percent():
    repo = Repo()
    repo.line(2, 1)
    flags = ["ab", "HEAD~1", "HEAD", "--repo", "repo", "--run", "true", "--dry-run", "--confidence"]
    assert run(*flags, "99%").stdout == run(*flags, "0.99").stdout
    run(*flags, "20%", code=2)
    for folder, throughput in (("ring/0", 100.5), ("report", 85.5)):
        write(f"{folder}/eager_net_w1_b1/ab_report.csv", f"Benchmark,TS throughput\nAB,{throughput}\n")
    for share, code in (("10%", 1), ("20%", 0)):
        run("validate", "--input-artifacts-dir", "ring", "--input-report-dir", "report", "--deviation", share, code=code)


def test_a_score_names_the_reference_that_it_needs():
    write("run.json", {"benchmarks": [{"name": "test_eval[a-cpu-eager]", "stats": {"mean": 9, "median": 9}}]})
    assert "no longer ships" in run("score", "run.json", code=2).stderr
    assert "1000" in run("score", "run.json", "--reference", "run.json").stdout
