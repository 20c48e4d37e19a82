"""Planted slowdowns, profiled by the real profilers."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FIXTURES, Repo, ask, run, write
from test_measures import WORK, program

PYTHON = """def steady():
    return sum(range(100_000))

def grows():
    total = 0
    for i in range({}):
        total += i
    return total

def main():
    steady(), grows()

main()
"""


def test_callgrind_names_the_function_that_the_diff_touches():
    repo, commits, recipe = program([1000])
    slow = repo.commit(**{"work.c": WORK.replace("i < ROUNDS", "i < 2 * ROUNDS")})
    result = ask("explain", commits[0], slow, *recipe, "--html", "flame.html")
    top = result["functions"][0]
    assert (top["name"], top["callers"], top["touched"]) == ("grows", ["main"], True)
    assert top["share"] == pytest.approx(1, abs=0.01) and top["new"] / top["base"] == pytest.approx(2, abs=0.01)
    run("bisect", commits[0], slow, *recipe, "--measure", "instructions", "--explain", "--work-dir", "work")
    assert "grows" in Path("work/summary.md").read_text() and "work.c" in Path("work/summary.md").read_text()
    assert json.loads(Path("work/result.json").read_text())["culprits"][0]["profile"]["functions"][0]["name"] == "grows"


def test_perf_samples_the_slow_function():
    if not shutil.which("perf") or subprocess.run("perf record -q -e cpu-clock:u -o probe true", shell=True).returncode != 0:
        pytest.skip("perf does not work here")
    _, commits, recipe = program([100, 5000], scale=50_000)
    assert ask("explain", *commits, *recipe, "--profile", "perf")["functions"][0]["name"] == "grows"


def test_a_profile_command_explains_python_in_an_ab_test():
    repo = Repo()
    commits = [repo.commit(**{"bench.py": PYTHON.format(count), "level": count}) for count in (1000, 5_000_000)]
    recipe = ["--repo", "repo", "--run", 'echo $(cat level).$(($$ % 9)) > "$REGRESS_OUTPUT"', "--explain"]
    profile = '/usr/bin/python3 -m cProfile -o "$REGRESS_OUTPUT" bench.py'
    top = ask("ab", *commits, *recipe, "--profile", profile)["profile"]["functions"][0]
    assert (top["name"], top["callers"], top["touched"]) == ("bench.py:grows", ["bench.py:main"], True)
    assert top["touched_caller"] is None
    failed = run("ab", *commits, *recipe, "--profile", "echo no profiler; false")
    assert "regressed" in failed.stdout and "no profiler" in failed.stderr


def test_perf_script_without_call_graphs():
    def samples(path, *symbols):
        return write(path, "".join(f"   app  71  9.{i:06}:  250000 cpu-clock:u:  5600aa{i:02} {symbol}+0x1c (/srv/app)\n"
                                   for i, symbol in enumerate(symbols)))
    found = ask("explain", samples("a.txt", "add", "std::sort"), samples("b.txt", "add", "std::sort", "std::sort"))["functions"]
    assert (found[0]["name"], found[0]["base"], found[0]["new"]) == ("std::sort", 1, 2)


def test_folded_stacks_give_exact_shares():
    write("a.folded", "main;parse;malloc 100\nmain;print;malloc 50\nmain;parse 300\nmain;idle 50\n")
    write("b.folded", "main;parse;malloc 190\r\nmain;print;malloc 50\r\nmain;parse 330\r\nmain;idle 30\r\n")
    rows = [(f["name"], f["base"], f["new"], f["share"], f["callers"]) for f in ask("explain", "a.folded", "b.folded")["functions"]]
    assert rows == [("malloc", 150, 240, 0.9, ["parse"]), ("parse", 300, 330, 0.3, ["main"]), ("idle", 50, 30, -0.2, ["main"])]
    assert "bad.folded: line 2" in run("explain", "a.folded", write("bad.folded", "a 1\nwhat\n"), code=2).stderr


def test_go_profiles():
    before, after = (FIXTURES / "profiles" / name for name in ("before.pprof", "after.pprof"))
    top = ask("explain", before, after)["functions"][0]
    assert (top["name"], top["callers"]) == ("main.grows", ["main.main"])
    assert (top["base"], top["new"]) == (pytest.approx(0.04), pytest.approx(0.35))  # as `go tool pprof -top` has them
    assert "same profiler" in run("explain", before, write("a.folded", "main 1\n"), code=2).stderr


def test_a_heap_profile_is_read_by_its_default_sample_type():
    top = ask("explain", *(FIXTURES / "profiles" / f"allocs-{side}.pprof" for side in ("before", "after")))["functions"][0]
    assert (top["name"], top["base"], top["new"]) == ("main.churns", 10485904, 41943184)  # as `go tool pprof -top` has them


def test_pythons_sampling_profiles():
    top = ask("explain", *(FIXTURES / "profiles" / f"sampled-{seconds}.pstats" for seconds in (0.2, 0.6)))["functions"][0]
    assert top["name"] == "sampled.py:spins" and (top["base"], top["new"]) == pytest.approx((0.2, 0.6), abs=0.005)


def test_a_lifetime_is_part_of_a_rust_name():
    name = "m::apply::<for<'a> fn(&'a str) -> usize>"
    sides = [write(f"{cost}.out", f"events: Ir\nfn=(1) {name}'m::main\n0 {cost}\nfn=(2) {name}'2'm::main\n0 1\n") for cost in (10, 90)]
    assert [(f["name"], f["new"], f["callers"][0]) for f in ask("explain", *sides)["functions"]] == [(name, 91, "m::main")]


def test_go_is_told_not_to_preempt_under_callgrind():
    _, commits, recipe = program([1000, 2000])
    seen = Path("godebug").absolute()
    run("explain", *commits, *recipe[:2], "--run", f'echo "$GODEBUG" > {seen}', env={"GODEBUG": "gctrace=1"})
    assert set(seen.read_text().strip().split(",")) == {"asyncpreemptoff=1", "gctrace=1"}


def test_repeats_of_any_profiler_seldom_call_noise_real():
    """Each run has its own luck, and so has each function. At most one table in twenty may hold a false claim."""
    rng = random.Random(1)

    def side(folder, slower=1):
        for number in range(5):
            luck = rng.gauss(1, 0.03)
            write(f"{folder}/{number}.folded", "".join(
                f"main;f{rank} {round(1e6 / rank * luck * rng.gauss(1, 0.03) * (slower if rank == 2 else 1))}\n" for rank in range(1, 31)))
        return folder

    def claims(slower):
        return [f["name"] for f in ask("explain", side("a"), side("b", slower))["functions"] if f["real"]]
    assert sum(bool(claims(1)) for _ in range(60)) <= 6  # 3 are expected, and over 6 have a chance of 3%
    assert sum("f2" in claims(1.3) for _ in range(10)) == 10


def test_a_harness_that_runs_for_a_fixed_time_is_refused():
    source = WORK.replace("{ steady(); grows();", "{ while (clock() < CLOCKS_PER_SEC * 3 / 2) steady(), grows();")
    repo, _, recipe = program([1000], scale=10)
    commits = [repo.commit(**{"work.c": "#include <time.h>\n" + source.replace("i < ROUNDS", f"i < {n} * ROUNDS")}) for n in (1, 3)]
    assert "fixed number of iterations" in run("explain", *commits, *recipe, code=2).stderr


def test_a_run_that_waits_but_does_fixed_work_is_explained():
    repo, commits, recipe = program([1000])
    slow = repo.commit(**{"work.c": WORK.replace("i < ROUNDS", "i < 2 * ROUNDS")})
    recipe[recipe.index("--run") + 1] += " && sleep 1"
    top = ask("explain", commits[0], slow, *recipe, "--work-dir", "work")["functions"][0]
    assert top["name"] == "grows" and top["new"] / top["base"] == pytest.approx(2, abs=0.01)
    assert list(Path("work/logs").glob("*/profile-slowed"))


def test_costs_that_only_change_hands_are_doubted():
    before = write("a.folded", "main;parse 500\nmain;render 500\n")
    assert "fixed time" in run("explain", before, write("b.folded", "main;parse 250\nmain;render 750\n")).stdout
    assert "fixed time" not in run("explain", before, write("c.folded", "main;parse 400\nmain;render 1500\n")).stdout
