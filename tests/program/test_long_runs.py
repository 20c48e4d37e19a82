"""Suites that take hours, and farms of devices."""

import os
from pathlib import Path

import pytest
from conftest import MEASURE, Repo, ask, many_nights, run, write
from test_bisect import configure, journal

# Benchmark `name` is 30% slower from commit `first` on, for each line of the file `steps`. Its noise is seeded by the
# number of runs so far.
SUITE = r"""
BEGIN {
  while ((getline < (dir "/counts")) > 0) runs++
  srand(runs + 1); getline id < "id"
  while ((getline < (dir "/steps")) > 0) if (id >= $2) factor[$1] += 0.3
  while (honours && (getline < ENVIRON["REGRESS_TESTS"]) > 0) { wanted[$0]; some++ }
  if (some && honours == "breaks") exit 2
  print "benchmark,unit,value"
  for (i = 0; i < 40; i++) if (!some || ("b" i) in wanted) {
    slow = honours == "together" && some ? 0 : factor["b" i]
    printf "b%d,s,%f\n", i, (some ? 0.8 : 1) * (i == 7 ? 50 : 1) * (1 + slow) * (1 + (i == 39 ? noise : 0.01) * (rand() - 0.5)); count++
  }
  print count >> (dir "/counts")
}
"""


def suite(steps, honours="yes", noise=0.01):
    write("suite.awk", SUITE), write("counts", ""), write("steps", "".join(f"b{b} {first}\n" for b, first in steps.items()))
    return f'awk -v dir={os.getcwd()} -v honours={honours} -v noise={noise} -f {os.getcwd()}/suite.awk >"$REGRESS_OUTPUT"'


def counts():
    return [int(count) for count in Path("counts").read_text().split()]


def moved(culprit):
    return {test["benchmark"] for test in culprit["tests"]}


@pytest.mark.parametrize("keep", [True, False])
def test_bisect_follows_a_few_and_checks_the_rest_at_the_culprit(keep):
    commits = Repo().line(16, 99)
    command = configure(commits, run=suite(dict.fromkeys(range(3, 10), 11)), keep_builds=keep)
    [culprit] = ask(*command)["culprits"]
    assert (culprit["commit"], moved(culprit)) == (commits[11], {f"b{b}" for b in range(3, 10)})
    assert counts().count(40) == 6 and set(counts()) == {3, 40}
    assert not any("b7" in record.get("tests", []) for record in journal()), "the slowest benchmark is not followed"
    before = counts()
    assert ask(*command)["culprits"] == [culprit] and counts() == before


def test_benchmarks_that_another_commit_moved_get_their_own_search():
    commits = Repo().line(16, 99)
    steps = dict.fromkeys(range(6), 4) | {7: 12}
    found = ask(*configure(commits, run=suite(steps), keep_builds=True))["culprits"]
    assert {one["commit"]: moved(one) for one in found} == {commits[4]: {f"b{b}" for b in range(6)}, commits[12]: {"b7"}}


@pytest.mark.parametrize("honours", ["", "breaks", "together"])
def test_a_harness_that_cannot_run_a_part_is_given_the_whole(honours):
    commits = Repo().line(8, 99)
    [culprit] = ask(*configure(commits, run=suite({3: 5}, honours), keep_builds=True))["culprits"]
    assert culprit["candidates"] == [commits[5]]
    [row] = [row for row in ask("ab", commits[0], commits[7], "--repo", "repo", "--min-effect", 5, "--max-runs", 40, "--keep-builds",
                                "--run", suite({3: 5}, honours, noise=0.4))["comparisons"] if row["verdict"] == "regressed"]
    assert row["benchmark"] == "b3"


@many_nights
def test_more_culprits_than_are_named_are_said_to_remain():
    repo = Repo()
    commits = [repo.commit(level=round(1000 * 1.2 ** (i // 2))) for i in range(16)]
    result = ask(*configure(commits, keep_builds=True, threshold=5))
    assert len(result["culprits"]) == 5 and result["unexplained"][0]["change"] == pytest.approx(1.2 ** 2 - 1, abs=0.03)
    assert ask(*configure(commits[:6], keep_builds=True, threshold=5), "--restart")["unexplained"] == []


@pytest.mark.parametrize("keep", [["--keep-builds"], []])
def test_ab_asks_only_for_what_is_unsettled(keep):
    Repo().line(2, 99)
    rows = ask("ab", "HEAD~", "HEAD", "--repo", "repo", "--min-effect", 5, "--max-runs", 60, "--run", suite({}, noise=0.6), *keep)
    assert [row["benchmark"] for row in rows["comparisons"] if row["verdict"] != "unchanged"] == ["b39"]
    assert counts()[-20:] == [1] * 20


def test_ab_plans_fails_fast_and_pauses():
    Repo().line(2, 99)
    flags = ["ab", "HEAD~", "HEAD", "--repo", "repo", "--min-effect", 5, "--keep-builds", "--work-dir", "work"]
    command = suite({3: 1}, noise=0.6)
    assert ask(*flags, "--run", command, "--dry-run")["plan"][0]["max_runs"] == 100 and not Path("work").exists()
    assert ask(*flags, "--run", command, "--fail-fast", code=1)["comparisons"][0]["benchmark"] == "b3" and len(counts()) < 20
    flags += ["--run", f"test -e {os.getcwd()}/go || sleep 600; {MEASURE}"]
    assert "nothing to judge" in run(*flags, "--restart", "--stop-after", 0.5, "--fail-on", "regressed", code=3).stderr
    assert ask(*flags, "--stop-after", 0.5)["paused"]
    write("go", "")
    assert not ask(*flags)["paused"]


def farm(guilty):
    """Three models, each slower than the last. The file `level` counts on those that are guilty."""
    return ('model=$(( $(printf %s "${REGRESS_OUTPUT##*/}" | cksum | cut -d" " -f1) % 3 )); level=100; '
            f'case $model in [{guilty}]) level=$(cat level);; esac; '
            'printf "benchmark,device,value\\nnet,phone$model,$((level * (1 + model))).$(($$ % 97))\\n" >"$REGRESS_OUTPUT"')


@pytest.mark.parametrize("guilty", ["012", "1"])
@pytest.mark.parametrize("jobs", [1, 4])
def test_a_farm_is_compared_within_each_model(guilty, jobs):
    commits = Repo().line(24, 17)
    [culprit] = ask(*configure(commits, runner="remote", run=farm(guilty)), "--jobs", jobs)["culprits"]
    assert culprit["candidates"] == [commits[17]] and culprit["change"] == pytest.approx(0.3, abs=0.02)
    assert {test["dimensions"]["device"][-1] for test in culprit["tests"]} <= set(guilty)


def test_runs_in_a_farm_overlap_and_each_model_has_its_verdict():
    commits = Repo().line(4, 2)
    # No run ends before four have begun.
    wait = f'touch {os.getcwd()}/begun.$$; until [ $(ls {os.getcwd()}/begun.* | wc -l) -ge 4 ]; do sleep 0.02; done; '
    write("regress.yaml", {"repo": "repo", "runner": "remote", "run": wait + farm("1"), "run_timeout": 60})
    rows = ask("ab", commits[0], commits[3], "--jobs", 4, "--min-effect", 5)["comparisons"]
    assert {row["dimensions"]["device"]: row["verdict"] for row in rows} == {
        "phone0": "unchanged", "phone1": "regressed", "phone2": "unchanged"}
    assert ask("bisect", commits[0], commits[1], "--jobs", 4, "--threshold", 10, code=1)["outcome"] == "not_reproduced"
    serials = 'printf "benchmark,device,value\\nnet,serial$$,1\\n" >"$REGRESS_OUTPUT"'
    assert "name the model" in run("bisect", commits[0], commits[3], "--run", serials, code=2).stderr


def test_a_rare_model_is_compared_before_a_change_is_denied():
    commits = Repo().line(2, 1)
    # The seventh run lands on the rare model, and after the twelfth every third does.
    rare = (f'echo >>{os.getcwd()}/runs; n=$(wc -l <{os.getcwd()}/runs); model=usual; level=100; '
            'if [ $n = 7 ] || [ $n -gt 12 ] && [ $((n % 3)) = 1 ]; then model=rare; level=$(cat level); fi; '
            'printf "benchmark,device,value\\nnet,$model,$level.$(($$ % 97))\\n" >"$REGRESS_OUTPUT"')
    [culprit] = ask(*configure(commits, runner="remote", run=rare))["culprits"]
    assert culprit["tests"][0]["dimensions"] == {"device": "rare"}


def test_ab_tells_a_benchmark_that_fails_from_one_that_is_gone():
    Repo().line(2, 1)
    table = 'printf "benchmark,value\\nfine,1\\n"; [ $(cat id) = 0 ] && printf "gone,1\\nbroken,1\\n" || echo broken,failed'
    rows = ask("ab", "HEAD~", "HEAD", "--repo", "repo", "--run", f'{{ {table}; }} >"$REGRESS_OUTPUT"', "--fail-on", "improved", code=1)
    assert {row["benchmark"]: row["verdict"] for row in rows["comparisons"]} == {"fine": "unchanged", "gone": "removed", "broken": "failed"}
