"""Duets, quiet measures, and the parts of a recipe that serve them."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import MEASURE, Repo, ask, run, write

WORK = """#include "rounds.h"
volatile long sink;
__attribute__((noinline)) void steady(void) { for (long i = 0; i < 1000 * SCALE; i++) sink += i; }
__attribute__((noinline)) void grows(void) { for (long i = 0; i < ROUNDS * SCALE; i++) sink += i; }
int main(void) { steady(); grows(); return 0; }
"""


def program(rounds, scale=300):
    """A repository whose commits build different programs, each doing so many rounds of work."""
    repo = Repo()
    commits = [repo.commit(**{"work.c": WORK, "rounds.h": f"#define ROUNDS {count}L\n#define SCALE {scale}L\nint id = {i};\n"})
               for i, count in enumerate(rounds)]
    return repo, commits, ["--repo", "repo", "--build", "cc -O1 work.c -o work", "--run", "./work"]


def lines(path):
    return Path(path).read_text().split()


def test_instructions_find_a_small_step_in_few_runs():
    _, commits, recipe = program([1000] * 9 + [1060] * 8)
    result = ask("bisect", commits[0], commits[-1], *recipe, "--measure", "instructions", "--keep-builds")
    [culprit] = result["culprits"]
    assert culprit["commit"] == commits[9] and result["runs"] <= 12
    assert 0.02 < culprit["change"] < 0.031  # 3% of the loops, and less of the whole process


def test_a_missing_valgrind_is_named_by_its_package(tmp_path):
    _, commits, recipe = program([1, 2])
    assert "package `valgrind`" in run("explain", *commits, *recipe, env={"PATH": str(tmp_path)}, code=3).stderr


def test_the_sides_of_a_duet_overlap_on_one_core_and_either_may_start(tmp_path, monkeypatch):
    # The coin that orders a pair is seeded by the commits.
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2025-01-01T00:00:00Z")
    commits = Repo().line(2, 1)
    # Each side waits until the other has started, which only a duet can satisfy.
    meet = f'echo $(cat id) >> {tmp_path}/met; until [ $(($(wc -l < {tmp_path}/met) % 2)) = 0 ]; do sleep 0.01; done'
    note = f"grep Cpus_allowed_list /proc/self/status | cut -f2 >> {tmp_path}/cores"
    [row] = ask("ab", *commits, "--repo", "repo", "--duet", "--run-timeout", 60, "--work-dir", "work",
                "--run", f'{meet}; {note}; echo $(cat level).$(($$ % 97)) > "$REGRESS_OUTPUT"')["comparisons"]
    assert row["verdict"] == "regressed" and row["change"] == pytest.approx(0.3, abs=0.02)
    [core] = set(lines("cores"))
    assert core.isdigit()
    assert {log.stem[-1] for log in Path("work/logs").glob(f"{commits[0][:7]}*/run-*.log")} == {"0", "1"}


def test_both_sides_of_a_duet_share_addresses_that_the_next_duet_does_not(tmp_path):
    if subprocess.run(["sh", "-c", "ulimit -s 200000 && setarch -R true"]).returncode != 0:
        pytest.skip("addresses cannot be chosen here")
    note = f"grep -m1 libc /proc/self/maps | cut -d- -f1 >> {tmp_path}/places"
    run("ab", *Repo().line(2, 9), "--repo", "repo", "--duet", "--max-runs", 8, "--run", f"{note}; {MEASURE}")
    places = lines("places")
    assert places[0::2] == places[1::2] and len(set(places)) > 1


def test_a_duet_warns_of_wall_times_and_counts_children():
    _, commits, recipe = program([1000, 7000], scale=10_000)
    assert "may be wall times" in run("ab", *commits, "--repo", "repo", "--duet", "--max-runs", 4, "--work-dir", "timed",
                                      "--run", 'echo 3 ms > "$REGRESS_OUTPUT"').stderr
    [row] = ask("ab", *commits, *recipe[:-1], "sh -c './work; true'; true", "--duet", "--measure", "cpu-time")["comparisons"]
    assert (row["metric"], row["verdict"]) == ("cpu_time", "regressed")


def test_several_measures_at_once():
    repo = Repo()
    commits = [repo.commit(size=size) for size in (100, 200)]
    rows = ask("ab", *commits, "--repo", "repo", "--measure", "peak-memory,cpu-time,wall-time", "--keep-builds", "--max-runs", 12,
               "--run", "dd if=/dev/zero of=/dev/null count=1 bs=$(cat size)M")["comparisons"]
    by_metric = {row["metric"]: row for row in rows}
    assert set(by_metric) == {"peak_memory", "cpu_time", "time"}
    assert by_metric["peak_memory"]["new"] - by_metric["peak_memory"]["base"] == pytest.approx(100 * 2**20, rel=0.05)


def test_equal_artifacts_need_no_run_and_are_never_the_culprit(tmp_path):
    commits = Repo().line(12, 7)
    recipe = ["--repo", "repo", "--build", "cp level out", "--artifact", "out", "--run", f"touch {tmp_path}/ran; {MEASURE}"]
    assert [row["verdict"] for row in ask("ab", commits[0], commits[5], *recipe)["comparisons"]] == ["unchanged"]
    assert ask("bisect", commits[0], commits[5], *recipe, code=1)["outcome"] == "not_reproduced"
    assert not Path("ran").exists()
    assert [culprit["commit"] for culprit in ask("bisect", commits[0], commits[-1], *recipe)["culprits"]] == [commits[7]]
    assert "absent" in run("ab", commits[1], commits[2], *recipe, "--artifact", "absent", code=3).stderr


def test_a_carried_benchmark_runs_in_old_commits_after_a_warm_up():
    repo = Repo()
    commits = repo.line(2, 1)
    # The first run in a checkout is ten times slower.
    write("repo/bench/go.sh", 'if [ -e warm ]; then echo $(cat level).$(($$ % 9)) ms; else touch warm; echo 1000 ms; fi')
    [row] = ask("ab", *commits, "--repo", "repo", "--carry", "bench", "--warmup", 1, "--keep-builds",
                "--run", 'sh bench/go.sh > "$REGRESS_OUTPUT"')["comparisons"]
    assert (row["unit"], row["base"], row["new"]) == ("s", pytest.approx(0.1, rel=0.01), pytest.approx(0.13, rel=0.01))
    assert "nowhere" in run("ab", *commits, "--repo", "repo", "--carry", "nowhere", "--run", "true", code=2).stderr


def test_the_working_tree_is_a_side_and_is_left_alone():
    repo = Repo()
    repo.commit(level=100, staged=1, gone=1)
    write("repo/level", "150"), write("repo/staged", "2"), write("repo/untracked", "3"), os.remove("repo/gone")
    repo.git("add", "staged")
    before = repo.git("status", "--porcelain"), repo.git("for-each-ref"), Path("repo/.git/index").read_bytes()
    check = '[ $(cat level) = 100 ] || { [ $(cat staged untracked) = 23 ] && [ ! -e gone ]; } || exit 1; '
    [row] = ask("ab", "HEAD", ".", "--run", check + MEASURE, cwd="repo")["comparisons"]
    assert row["change"] == pytest.approx(0.5, abs=0.02)
    shutil.rmtree("repo/.regress")
    assert (repo.git("status", "--porcelain"), repo.git("for-each-ref"), Path("repo/.git/index").read_bytes()) == before


def test_noise_past_the_budget_suggests_a_quieter_measure():
    commits = Repo().line(2, 9)
    assert "--duet" in run("ab", *commits, "--repo", "repo", "--max-runs", 6, "--run", 'echo $((100 + $$ % 97)) > "$REGRESS_OUTPUT"').stdout


FORKS = """#include <sys/wait.h>
#include <unistd.h>
volatile long sink;
__attribute__((noinline)) void prepare(void) { for (long i = 0; i < 2000000; i++) sink += i; }
int main(void) {
    prepare();
    for (int worker = 0; worker < WORKERS; worker++)
        if (fork() == 0) { for (long i = 0; i < 1200000 / WORKERS; i++) sink += i; _exit(0); }
    while (wait(0) > 0) {}
}
"""


def test_a_forked_child_does_not_count_its_parents_work_again():
    repo = Repo()
    commits = [repo.commit(**{"work.c": f"#define WORKERS {workers}\n{FORKS}"}) for workers in (1, 4)]
    recipe = ["--repo", "repo", "--build", "cc -O1 work.c -o work", "--run", "./work", "--keep-builds"]
    [row] = ask("ab", *commits, *recipe, "--measure", "instructions")["comparisons"]
    assert abs(row["change"]) < 0.005 and 3.2e6 * 4 < row["base"] < 3.2e6 * 8
    profile = ask("explain", *commits, *recipe)
    assert profile["new"] == pytest.approx(profile["base"], rel=0.005) and profile["base"] == pytest.approx(row["base"], rel=0.05)


def test_a_duet_says_when_it_cannot_share_its_addresses():
    commits = Repo().line(2, 1)
    flags = ["ab", *commits, "--repo", "repo", "--duet", "--measure", "cpu-time", "--run", "true", "--max-runs", 4]
    limit = 16 << 20
    assert "same addresses" in run(*flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (limit // 2, limit))).stderr


def test_work_before_an_exec_counts_once():
    source = """#include <stdlib.h>
#include <unistd.h>
volatile long sink;
int main(int count, char** arguments) {
    for (long i = 0; i < 1000000; i++) sink += i;
    if (system("true") == 0 && count < EXECS + 1) execl(arguments[0], "./work", "again", NULL);
}
"""
    repo = Repo()
    commits = [repo.commit(**{"work.c": f"#define EXECS {execs}\n{source}"}) for execs in (0, 1)]
    [row] = ask("ab", *commits, "--repo", "repo", "--build", "cc -O1 work.c -o work", "--run", "./work", "--keep-builds",
                "--measure", "instructions", "--max-runs", 8)["comparisons"]
    assert 0.9 < row["change"] < 1


@pytest.mark.parametrize("printed", ["BenchmarkA-2 1000 200 ns/op", "12.5 ms", "BM_parse    120 ns    119 ns    5833333",
                                     "-- benchmark: 1 tests --\nName (time in us)  Min  Max\ntest_parse  1.5  2.5"])
def test_a_command_that_prints_results_is_not_timed_unasked(printed):
    repo = Repo()
    commits = [repo.commit(printed=printed + "\n", id=i) for i in range(2)]
    ab = ["ab", *commits, "--repo", "repo", "--max-runs", 4, "--run", "cat printed"]
    for command in (ab, ["bisect", *ab[1:]], ["init", "--run", "cat printed"]):
        assert "prints results" in run(*command, code=2, cwd="repo" if command[0] == "init" else ".").stderr
    # The advice works in the same work folder.
    assert [row["benchmark"] for row in ask(*ab, "--measure", "wall-time")["comparisons"]] == ["run"]


def test_a_journal_that_timed_the_command_goes_on_when_it_prints_results():
    ab = ["ab", *Repo().line(2, 1), "--repo", "repo", "--run", f"cat {Path('printed').absolute()}", "--min-effect", 0.001]
    Path("printed").write_text("done")
    run(*ab, "--max-runs", 4)
    Path("printed").write_text("BenchmarkA-2 1000 200 ns/op\n")
    assert "the whole command is timed" in run(*ab, "--max-runs", 8).stderr


def test_a_command_that_prints_only_its_answer_is_timed():
    done = run("ab", *Repo().line(2, 1), "--repo", "repo", "--max-runs", 4, "--run", "cat level")
    assert "the whole command is timed" in done.stderr


WORKER = """#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
volatile long sink;
int main(void) {
    int done[2];
    char byte;
    int worker = pipe(done) ? -1 : fork();
    if (worker == 0) {
        for (long i = 0; i < ROUNDS; i++) sink += i;
        if (write(done[1], "x", 1)) pause();
    }
    if (read(done[0], &byte, 1)) { ENDING; }
}
"""


def with_worker(ending):
    """The worker does five times the work in the second commit."""
    repo = Repo()
    commits = [repo.commit(**{"work.c": f"#define ROUNDS {rounds}\n#define ENDING {ending}\n{WORKER}"}) for rounds in (10**6, 5 * 10**6)]
    return [*commits, "--repo", "repo", "--build", "cc -O1 work.c -o work", "--run", "./work", "--keep-builds"]


def test_valgrind_gives_no_count_that_lacks_a_killed_process():
    assert "'./work' was killed before" in run("explain", *with_worker("kill(worker, SIGKILL); wait(0)"), code=3).stderr


def test_valgrind_counts_a_process_that_the_run_leaves_behind():
    profile = ask("explain", *with_worker(""))
    assert 4 < profile["new"] / profile["base"] < 5


def test_valgrind_counts_a_process_that_is_only_starting_when_the_run_ends():
    profile = ask("explain", *Repo().line(2, 1), "--repo", "repo", "--run", "sleep 100 &")
    assert profile["new"] == pytest.approx(profile["base"], rel=0.01)


def test_valgrind_gives_no_count_across_a_fork_that_it_cannot_see():
    repo = Repo()
    commits = [repo.commit(**{"work.c": f"#define WORKERS {workers}\n{FORKS}"}) for workers in (1, 4)]
    done = run("explain", *commits, "--repo", "repo", "--build", "cc -O1 -static -s work.c -o work", "--run", "./work", code=3)
    assert "did not see './work' fork" in done.stderr


# Every fifth iteration takes `level` times as long. One in fifty takes thrice as long by chance.
ITERATES = """import json, os, random
with open(os.environ["COUNTER"], "a") as counter:
    random.seed(counter.tell())
    counter.write(".")
level, luck = float(open("level").read()), random.gauss(0.01, 0.00002)
data = [luck * random.gauss(1, 0.002) * (level if i % 5 == 4 else 1) * (3 if random.random() < 0.02 else 1) for i in range(50)]
stats = {"mean": sum(data) / 50, "median": sorted(data)[25], **({"data": data} if os.environ["KEEPS"] else {})}
json.dump({"machine_info": {}, "benchmarks": [{"name": "work", "stats": stats}]}, open(os.environ["REGRESS_OUTPUT"], "w"))
"""


def iterating(levels, keeps="yes"):
    repo = Repo()
    commits = [repo.commit(**{"bench.py": ITERATES, "level": level, "id": i}) for i, level in enumerate(levels)]
    return commits, [commits[0], commits[-1], "--repo", "repo", "--work-dir", "work",
                     "--run", f"COUNTER={Path('counter').absolute()} KEEPS={keeps} /usr/bin/python3 -S bench.py"]


@pytest.mark.parametrize("keeps", ["yes", ""])
def test_ab_sees_a_slowdown_in_a_minority_of_iterations(keeps):
    _, flags = iterating([1, 11], keeps)
    [row] = ask("ab", *flags, "--fail-on", "regressed", code=1)["comparisons"]
    assert row["verdict"] == "regressed" and row["change"] == pytest.approx(2, abs=0.3) and "mean" in row["note"]
    assert ask("ab", *flags, "--fail-on", "regressed", code=1)["comparisons"] == [row]  # from the journal


def test_bisect_finds_a_slowdown_in_a_minority_of_iterations():
    commits, flags = iterating([1] * 7 + [11] * 5)
    result = ask("bisect", *flags)
    [culprit] = result["culprits"]
    assert culprit["commit"] == commits[7] and culprit["change"] == pytest.approx(2, abs=0.3)
    assert "followed the mean" in result["explanation"]
    assert ask("bisect", *flags) == result  # from the journal


def test_ordinary_outliers_among_the_iterations_are_no_change():
    _, flags = iterating([1] * 6)
    assert [row["verdict"] for row in ask("ab", *flags)["comparisons"]] == ["unchanged"]
    assert ask("bisect", *flags, "--restart", code=1)["outcome"] == "not_reproduced"
