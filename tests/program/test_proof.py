"""What a proof costs, and that each run measures only itself."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import FIXTURES, Repo, ask, night, run, write
from test_bisect import configure, culprits, journal, journal_repository

# Prints a figure, with noise of 1% that is new in every run. `dice` is uniform, and `luck` is its build's.
FIGURE = """BEGIN {
  getline n < (dir "/count"); close(dir "/count"); print n + 1 > (dir "/count")
  getline level < "level"; getline build < "luck"
  srand(build + 1000); rand(); luck = rand() + rand() + rand() - 1.5
  srand(n + 1); rand(); dice = rand()
  %s
  printf "benchmark,value,unit\\nwork,%%f,ms\\n", level * (1 + (rand() + rand() + rand() - 1.5) * 0.02) > ENVIRON["REGRESS_OUTPUT"]
}"""


def recipe(twist="", **keys):
    here = Path.cwd()
    write("figure.awk", FIGURE % twist), write("count", "0\n"), write("builds", "")
    return {"build": f"cat id >>{here}/builds; echo >>{here}/builds; wc -l <{here}/builds >luck",
            "run": f"awk -v dir={here} -f {here}/figure.awk", **keys}


def built():
    return [int(line) for line in Path("builds").read_text().split()]


def search(commits, **keys):
    return ask(*configure(commits, **keys), "--build-cost", 20)


KNOWN = {"details": {"work": 0.3}, "noise": {"work": 0.01}}


def test_a_step_far_beyond_the_known_noise_takes_one_more_visit_to_each_side():
    commits = Repo().line(33, 11)
    [culprit] = search(commits, **recipe(), **KNOWN)["culprits"]
    assert culprit["commit"] == commits[11] and culprit["interval"][0] < 0.3 < culprit["interval"][1]
    assert len(built()) == 9 and set(built()[-2:]) == {10, 11}


def test_the_history_tells_the_noise_of_a_config_that_lacks_it():
    commits = Repo().line(33, 11)
    write("past.csv", "time,commit,benchmark,unit,value\n" + "".join(
        f"{1_700_000_000 + 86_400 * day},c{day},work,ms,{100 + day * 7 % 3}\n" for day in range(25)))
    run("history", "add", "past.csv", "--db", "h.db")
    command = [*configure(commits, **recipe()), "--build-cost", 20]
    assert (ask(*command)["builds"], ask(*command, "--restart", "--db", "h.db")["builds"]) == (11, 9)
    assert [ask(*command, "--dry-run", *more)["plan"][0]["builds"] for more in ([], ["--db", "h.db"])] == [11, 9]


def test_a_signal_s_config_has_its_noise():
    for number in range(30):
        run("nightly", night(number, lambda b, n: 1.2 if b == 3 and n >= 27 else 1), "--db", "h.db", "--out", f"{number}.yaml")
    [config] = [text for text in (Path(f"{number}.yaml").read_text() for number in range(30)) if "signal:" in text]
    assert 0.003 < float(config.split("noise:")[1].split()[1]) < 0.008


@pytest.mark.parametrize("suspect, most_builds", [(11, 4), (25, 11)])
def test_a_ranked_suspect_is_tested_first(suspect, most_builds):
    commits = Repo().line(33, 11)
    result = search(commits, **recipe(), **KNOWN, suspects={commits[suspect][:9]: 50, "0" * 40: 50})
    assert [culprit["commit"] for culprit in result["culprits"]] == [commits[11]]
    assert built()[2] in (suspect - 1, suspect) and len(built()) <= most_builds


@pytest.mark.parametrize("culprit, most_builds", [(16, 6), (9, 14)])
def test_documentation_is_unlikely_and_not_impossible(culprit, most_builds):
    repo = Repo()
    commits = [repo.commit(**{"docs/level": 130 if i >= culprit else 100, "docs/id": i}, **({"code": i} if i % 16 == 0 else {}))
               for i in range(33)]
    keys = {name: "cd docs; " + script for name, script in recipe().items()}
    assert [one["commit"] for one in search(commits, **keys, **KNOWN)["culprits"]] == [commits[culprit]]
    assert len(built()) <= most_builds


def test_only_a_change_to_the_build_paths_takes_a_build():
    repo = Repo()
    commits = [repo.commit(id=i, level=130 if i >= 11 else 100, **{"src/native.c": i >= 20}) for i in range(33)]
    keys = recipe(build_paths=["*.c"], clean=True)
    keys["build"] += "; cp src/native.c made"
    keys["run"] = "cmp -s src/native.c made && " + keys["run"]
    result = search(commits, **keys, **KNOWN)
    assert [culprit["commit"] for culprit in result["culprits"]] == [commits[11]]
    assert result["builds"] == len(built()) == 3 and not any(one["failure"] for one in result["log"])


@pytest.mark.parametrize("keys, twist, words", [
    ({"measure": "failure"}, "if (level > 100 && dice < 0.3) exit 1", "fresh runs failed. Before it, 0 of"),
    ({}, "level = level > 100 && dice < 0.3 ? 200 : 100", "lay outside the usual"),
    ({"details": {"work": 0.3}, "threshold": 0.1}, "level = level > 100 && dice < 0.3 ? 200 : 100", "The outliers gave from 19"),
    ({"kind": "variance", "threshold": 2.5}, "level = 100 + (level > 100) * 20 * (dice - 0.5)", "lay outside the usual")])
def test_a_change_in_only_some_runs_is_found(keys, twist, words):
    commits = Repo().line(17, 6)
    [culprit] = search(commits, **recipe(twist), **keys)["culprits"]
    runs = culprit["affected_runs"]
    assert culprit["commit"] == commits[6] and runs["after"] / runs["of_after"] > 0.15 > runs["before"] / runs["of_before"]
    assert words in Path("work/summary.md").read_text()


def test_a_failed_run_that_leaves_an_empty_output_counts():
    commits = Repo().line(8, 5)
    script = '{ [ "$(cat level)" = 100 ] && echo "1 ms"; } >"$REGRESS_OUTPUT"'
    assert culprits(configure(commits, run=script, measure="failure")) == [commits[5]]


def test_failed_runs_that_a_search_leaves_out_are_told():
    result = search(Repo().line(17, 6), **recipe("if (n % 4 == 3) exit 1"))
    assert any("runs failed at commits that otherwise work" in warning for warning in result["warnings"])


def test_ab_does_not_call_a_benchmark_unchanged_whose_runs_are_now_and_then_slow():
    configure(Repo().line(2, 1), **recipe("level = level > 100 && n % 3 == 0 ? 200 : 100"))
    [row] = ask("ab", "--config", "b.yaml", "--min-effect", 3, "--work-dir", "work")["comparisons"]
    assert row["verdict"] != "unchanged" and "far worse than the rest" in row["note"]


def test_runs_that_fail_at_both_ends_alike_blame_nobody():
    command = configure(Repo().line(17, 6), **recipe("if (dice < 0.3) exit 1"), measure="failure")
    assert ask(*command, "--build-cost", 20, code=1)["outcome"] == "not_reproduced"


def test_a_variance_signal_has_a_config():
    def level(b, n):
        return 1 + (b == 3 and n >= 40) * 0.08 * ((n * 7 % 11) / 5 - 1)
    run("history", "add", *[night(number, level) for number in range(41)], "--db", "h.db")
    for number in range(41, 65):
        signals = ask("nightly", night(number, level), "--db", "h.db", "--save", "saved.json")["signals"]
        if any(signal["kind"] == "variance" for signal in signals):
            break
    [config] = [signal["config"] for signal in json.loads(Path("saved.json").read_text())["signals"] if signal["kind"] == "variance"]
    assert 'kind: "variance"' in config and "details" not in config and 0.8 < float(config.split("threshold:")[1].split()[0]) < 2.5


@pytest.mark.parametrize("luck, level, verdict, builds", [
    (0.08, 100, "unchanged", None), (0, 105, "regressed", 4), (0, 130, "regressed", 2)])
def test_ab_confirms_on_fresh_builds_what_luck_could_make(luck, level, verdict, builds):
    repo = Repo()
    commits = [repo.commit(id=0, level=100), repo.commit(id=1, level=level)]
    configure(commits, **recipe(f"if (build == 2) level *= 1 + {luck} * 0.6"), keep_builds=True)
    [row] = ask("ab", "--config", "b.yaml", "--min-effect", 3, "--work-dir", "work")["comparisons"]
    assert row["verdict"] == verdict and len(built()) >= (builds or 4)
    assert builds != 2 or len(built()) == 2


def test_a_lucky_end_is_no_culprit():
    command = configure(Repo().line(9, 99), **recipe("if (build == 2) level *= 1.05"), keep_builds=True, threshold=2)
    assert ask(*command, code=1)["outcome"] == "not_reproduced"


def test_run_builds_afresh_where_neighbours_differ_by_what_luck_could_make():
    repo = Repo()
    commits = [repo.commit(id=i, level=level) for i, level in enumerate([100, 100, 150])]
    configure(commits, **recipe("if (build <= 3 && level == 100) { getline id < \"id\"; level *= 1 + 0.05 * id }"), keep_builds=True)
    run("run", f"{commits[0]}..{commits[2]}", "--config", "b.yaml", "--db", "h.db", "--work-dir", "work")
    assert built().count(1) >= 2 and built().count(2) == 1


KEEPS_DATA = '[ -f made ] || { printf "id,price\\na,12.5\\n" >data.csv; touch made; }; cat data.csv &&'
APPENDS = '[ -f out.csv ] || echo "benchmark,time (ms)" >out.csv; echo "parse,$(cat level).$(($$ % 7 + 1))" >>out.csv; '


@pytest.mark.parametrize("committed", [{}, {"out.csv": "benchmark,time (ms)\n"}])
@pytest.mark.parametrize("hand_over", ["cp out.csv", "sed s/parse/p/ out.csv >"])
def test_a_run_never_reads_the_results_that_an_earlier_one_left(committed, hand_over):
    repo = Repo()
    repo.commit(**committed)
    commits = repo.line(12, 7)
    script = APPENDS + f'echo >>cache.bin; {KEEPS_DATA} [ "$(wc -l <out.csv)" = 2 ] && {hand_over} "$REGRESS_OUTPUT"'
    result = ask(*configure(commits, run=script, warmup=1))
    assert [culprit["commit"] for culprit in result["culprits"]] == [commits[7]] and not any(one["failure"] for one in result["log"])
    assert len(Path("work/checkouts/current/src/cache.bin").read_text()) > result["runs"]


def test_a_pipe_in_place_of_results_is_a_failed_run():
    commits = Repo().line(8, 5)
    script = '[ "$(cat id)" != 4 ] || { mkfifo "$REGRESS_OUTPUT"; exit; }; echo "$(cat level) ms" >"$REGRESS_OUTPUT"'
    assert ask(*configure(commits, run=script))["culprits"][0]["candidates"] == commits[4:6]


@pytest.mark.parametrize("failures, first_outcome", [(1, "found"), (4, "inconclusive")])
def test_a_commit_that_has_built_is_tried_again(failures, first_outcome):
    commits = Repo().line(16, 5)
    keys = recipe()
    keys["build"] += f'; n=$(grep -cx 5 {Path.cwd()}/builds); [ "$(cat id)" != 5 ] || [ $n = 1 ] || [ $n -gt {1 + failures} ]'
    command = configure(commits, **keys)
    assert ask(*command, code=int(first_outcome != "found"))["outcome"] == first_outcome
    assert culprits(command) == [commits[5]]


def test_every_culprit_of_a_large_suite_is_found():
    commits = Repo().line(16, 99)
    write("suite.awk", """BEGIN { getline id < "id"; srand(seed); print "benchmark,value,unit"
      for (b = 0; b < 300; b++)
        print "b" b "," (b < 90 && id >= 8 || b == 90 && id >= 3 || b == 91 && id >= 13 ? 120 : 100) + rand() ",ms" }""")
    script = f'echo >>{Path.cwd()}/n; awk -v seed=$(wc -l <{Path.cwd()}/n) -f {Path.cwd()}/suite.awk >"$REGRESS_OUTPUT"'
    result = ask(*configure(commits, run=script, threshold=5))
    assert {culprit["commit"] for culprit in result["culprits"]} == {commits[3], commits[8], commits[13]} and not result["unexplained"]


def test_a_repeated_ab_says_that_it_replays():
    Repo().line(2, 9)
    command = ["ab", "HEAD", ".", "--run", 'echo "$(cat level) ms" >"$REGRESS_OUTPUT"']
    assert ["Nothing was run" in run(*command, *more, cwd="repo").stdout for more in ([], [], ["--restart"])] == [False, True, False]


def test_a_mended_recipe_needs_no_restart_until_something_has_been_measured():
    commits = Repo().line(8, 5)
    run(*configure(commits, run="./typo"), code=3)
    assert culprits(configure(commits)) == [commits[5]]
    assert "--restart" in run(*configure(commits, run="./typo"), code=2).stderr


@pytest.mark.parametrize("keep_builds", [False, True])
@pytest.mark.parametrize("variable", ["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"])
def test_no_commit_finds_another_s_compiled_code(keep_builds, variable):
    commits = Repo().line(8, 5)
    script = f'mkdir -p "${variable}"; cp -n level "${variable}"; echo "$(cat "${variable}/level") ms" >"$REGRESS_OUTPUT"'
    result = ask(*configure(commits, run=script, keep_builds=keep_builds), env={variable: os.path.abspath("shared")})
    assert [culprit["commit"] for culprit in result["culprits"]] == [commits[5]]


def test_a_roll_that_also_changes_a_file_is_followed_into_its_submodule():
    engine, repo = Repo("engine"), Repo()
    inner = engine.line(12, 7)
    repo.git("submodule", "add", "-q", engine.path, "vm")
    commits = []
    for i in range(6):
        repo.git("-C", "vm", "checkout", "-q", inner[2 if i < 3 else 10])
        commits.append(repo.commit(DEPS=inner[2 if i < 3 else 10], id=i))
    [culprit] = ask(*configure(commits, run='echo "$(cat vm/level) ms" >"$REGRESS_OUTPUT"'))["culprits"]
    assert (culprit["commit"], culprit["repository"], culprit["via"]) == (inner[7], "vm", [commits[3]])


def test_the_fourth_journal_format_still_resumes():
    commits = journal_repository()
    shutil.copy(FIXTURES / "stored" / "journal-4.jsonl", "work/journal.jsonl")
    stored = journal()
    assert culprits(configure(commits, build="true", run=stored[0]["config"]["run"])) == [commits[3]]
    assert journal()[:len(stored)] == stored and any(record.get("check", {}).get("most") for record in stored)
