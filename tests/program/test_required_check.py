"""A gate spends runs only on doubt, passes nothing large that is open, and cannot be loosened by what it judges."""

import json
import random
from pathlib import Path

import pytest
from conftest import Repo, ask, night, run, write

GATE = ["--fail-on", "regressed"]
# Each benchmark reports its file's figure, with noise of 0.3%. It runs only those that it is asked for.
BENCH = """
count=$(wc -l <../../../../spent)
echo benchmark,unit,value >"$REGRESS_OUTPUT"
for name in $(grep . "$REGRESS_TESTS" || ls b); do
  echo "$name" >>../../../../spent
  awk -v seed="$((count += 1))" 'BEGIN { srand(seed) } { print "'"$name"',s," $1 * (1 + (rand() - 0.5) * 0.01) }' "b/$name"
done >>"$REGRESS_OUTPUT"
"""
RECIPE = "build: echo build >>../../../../spent\nrun: sh bench.sh\n"


class Project(Repo):
    def __init__(self, settings="", nights=0, speeds=(1,)):
        super().__init__()
        write(self.path / ".git/info/exclude", "spent\nwork\n")
        self.commit(**{f"b/b{b}": b + 1 for b in range(12)}, **{"bench.sh": BENCH, "regress.yaml": RECIPE + settings})
        for number in range(nights):
            night(number, lambda _, n: speeds[n % len(speeds)], commit=self.commit())
        if nights:
            run("history", "add", "--db", "h.db", *Path().glob("gh*"))

    def gate(self, *flags, code=0, **more):
        """The result, and the builds and benchmarks that it cost."""
        write(self.path / "spent", "")
        found = ask("ab", "HEAD^", "HEAD", *GATE, "--min-effect", 3, "--work-dir", "work", "--restart", "--save", "../saved.json", *flags,
                    cwd=self.path, code=code, **more)
        self.comment = json.loads(Path("saved.json").read_text())["markdown"]
        spent = (self.path / "spent").read_text().split()
        return found, spent.count("build"), [name for name in spent if name != "build"]


def verdicts(found, wanted):
    return [row["benchmark"] for row in found["comparisons"] if row["verdict"] == wanted]


def test_a_harmless_change_is_measured_once():
    project = Project(nights=20)
    project.commit(other=1)
    found, builds, runs = project.gate("--db", "../h.db")
    assert (found["gate"], builds, len(runs)) == ("passed", 1, 12)
    assert project.comment.startswith("### Passed") and "would have shown" in project.comment
    assert "Geometric" not in project.comment and "would settle" not in project.comment


@pytest.mark.parametrize("history, most_builds", [({"nights": 20}, 3), ({"nights": 20, "speeds": (1.3, 1, 0.8)}, 7), ({}, 7)])
def test_a_slowdown_fails_on_fresh_runs_of_both_sides(history, most_builds):
    project = Project(**history)
    project.commit(**{"b/b4": 6})
    found, builds, runs = project.gate("--db", "../h.db", code=1)
    assert verdicts(found, "regressed") == ["b4"] and found["comparisons"][0]["noise_from"] == "paired_runs"
    assert 3 <= builds <= most_builds and runs.count("b0") <= 6
    assert project.comment.startswith("### Failed\n\nLook at b4")
    assert project.gate("--db", "../h.db", "--accept")[0]["comparisons"][0]["accepted"]


def test_what_the_base_has_lost_since_its_last_night_is_not_the_changes_fault():
    project = Project(nights=20)
    project.commit(**{"b/b4": 10})
    project.commit(other=1)
    found, builds, _ = project.gate("--db", "../h.db")
    assert builds == 2 and found["comparisons"][0]["change"] < 0.03


def test_a_faster_machine_hides_no_loss_of_the_whole_suite():
    project = Project(nights=20, speeds=(1.4,))
    project.commit(**{f"b/b{b}": 1.2 * (b + 1) for b in range(12)})
    project.gate("--db", "../h.db", code=1)


@pytest.mark.parametrize("nights", [0, 20])
def test_a_deleted_benchmark_and_a_crash_are_stopped(nights):
    project = Project(nights=nights)
    project.git("rm", "-q", "b/b3")
    project.commit()
    assert verdicts(project.gate("--db", "../h.db", code=2)[0], "removed") == ["b3"]
    assert project.comment.startswith("### Cannot judge")
    project.gate("--db", "../h.db", "--accept")
    project.commit(**{"bench.sh": "echo the key $MY_TOKEN is '```no' good; exit 139"})
    project.gate("--db", "../h.db", "--accept", code=1, env={"MY_TOKEN": "very-secret"})
    assert "exited with 139" in project.comment and "````\nthe key *** is ```no good\n````" in project.comment


def test_a_recipe_that_fails_on_both_sides_blames_neither():
    project = Project()
    project.commit(other=1)
    for flags in ([], GATE):
        assert "both sides" in run("ab", "HEAD^", "HEAD", "--build", "", "--run", "bnech", *flags, cwd=project.path, code=3).stderr


def test_only_what_the_change_can_reach_is_run():
    rules = "".join(f"  - {{match: b{b}, paths: [b/b{b}.c]}}\n" for b in range(1, 12))
    project = Project("unused_paths: ['*.md']\nbenchmarks:\n" + rules, nights=20)
    for files, expected in (({"README.md": 1}, []), ({"README.md": 2, "b/b7.c": 8}, ["b0", "b7"])):
        project.commit(**files)
        _, builds, runs = project.gate("--db", "../h.db")
        assert (builds, runs) == (len(expected) // 2, expected)
    project.git("rm", "-q", "b/b7.c")
    project.commit(shared=1)
    assert len(project.gate("--db", "../h.db")[2]) == 12


@pytest.mark.parametrize("loosened", ["benchmarks: [{match: b4, ignore: true}]", "benchmarks: [{match: b4, min_effect: 90}]",
                                      "unused_paths: [b/, regress.yaml]"])
def test_a_change_cannot_loosen_its_own_gate(loosened):
    project = Project(nights=20)
    project.commit(**{"b/b4": 6, "regress.yaml": RECIPE + loosened})
    project.gate("--db", "../h.db", code=1)
    assert "edits regress.yaml" in project.comment
    project.gate("--db", "../h.db", "--settings", "regress.yaml")


def test_nor_can_it_change_what_is_measured_unseen():
    project = Project("carry: [bench.sh]\n")
    project.commit(**{"bench.sh": BENCH.replace("ls b", "ls b | grep -v b4")})
    assert verdicts(project.gate(code=2)[0], "removed") == ["b4"] and "each side ran its own" in project.comment
    project.git("reset", "-q", "--hard", "HEAD^")
    project.commit(**{"regress.yaml": RECIPE + "measure: peak-memory\n", "b/b4": 6})
    project.gate(code=1)
    event = write("event.json", {"pull_request": {"labels": [{"name": "regress:accepted"}]}}).absolute()
    assert [row["metric"] for row in project.gate(env={"GITHUB_EVENT_PATH": str(event)})[0]["comparisons"]] == ["peak_memory"]


def test_each_side_is_built_and_run_by_its_own_commands():
    project = Project()
    project.git("mv", "bench.sh", "renamed.sh")
    project.commit(**{"regress.yaml": RECIPE.replace("bench.sh", "renamed.sh")})
    for flags in ([], ["--accept"]):
        project.gate(*flags)
        assert "Each side has its own" in project.comment
    project.commit(**{"regress.yaml": "build: echo 9 >b/b4\nrun: sh renamed.sh\n"})
    assert verdicts(project.gate(code=1)[0], "regressed") == ["b4"]


def test_a_pass_claims_no_more_than_the_smallest_effect_lets_it_see():
    sides = [write(f"{side}.csv", f"benchmark,allocs\na,{count}\n") for side, count in (("a", 1000), ("b", 1070))]
    assert "A loss of over 10.0% would have shown." in run("compare", *sides, *GATE, "--min-effect", 10).stdout


def test_compare_goes_by_the_settings_of_a_pull_requests_base():
    project = Project()
    event = write("event.json", {"pull_request": {"base": {"sha": project.git("rev-parse", "HEAD")}}}).absolute()
    project.commit(**{"regress.yaml": "benchmarks: [{match: b4, ignore: true}]"})
    sides = [night(number, lambda b, n: 1 + n * (b == 4)).absolute() for number in (0, 1)]
    run("compare", *sides, *GATE, cwd=project.path)
    run("compare", *sides, *GATE, cwd=project.path, env={"GITHUB_EVENT_PATH": str(event)}, code=1)


def test_a_benchmarks_own_smallest_effect_beats_the_flag():
    project = Project("benchmarks: [{match: b4, min_effect: 30}]\n", nights=20)
    project.commit(**{"b/b4": 6})
    project.gate("--db", "../h.db")


def test_a_part_of_the_suite_that_was_run_on_purpose_is_no_loss():
    sides = night(0, lambda *_: 1), night(1, lambda *_: 1, only=range(5, 12))
    assert "--partial" in run("compare", *sides, *GATE, code=2).stderr
    run("compare", *sides, *GATE, "--partial")
    run("compare", *sides, *GATE, "--filter", "b5")
    run("compare", *sides, "--fail-on", "regressed,removed", code=1)
    write("both.csv", "device,benchmark,time_ms\n" + "".join(f"{phone},a,10.5\n" for phone in "ABCDEF"))
    own = [row["dimensions"]["device"] for row in ask("compare", "both.csv", "both.csv", "--shard", "1/2")["comparisons"]]
    write("shard.csv", "device,benchmark,time_ms\n" + "".join(f"{phone},a,10.5\n" for phone in own))
    run("compare", "both.csv", "shard.csv", *GATE, "--shard", "1/2")
    run("compare", "both.csv", "shard.csv", *GATE, code=2)


@pytest.mark.parametrize("level, code", [(1.04, 0), (1.15, 2), (0.85, 0)])
def test_a_whole_suite_that_is_much_slower_does_not_pass(level, code):
    run("compare", night(0, lambda *_: 1), night(1, lambda *_: level), *GATE, code=code)


def test_a_lone_result_that_its_own_spikes_could_explain_asks_for_a_rerun():
    run("history", "add", "--db", "h.db", *(night(n, lambda b, n: 1.3 if (b, n % 9) == (2, 4) else 1) for n in range(30)))
    assert "Run that again" in run("compare", night(40, lambda b, _: 1.3 if b == 2 else 1), "--db", "h.db", *GATE, code=2).stderr
    run("compare", night(41, lambda b, _: 1.3 if b == 3 else 1), "--db", "h.db", *GATE, code=1)
    run("compare", night(42, lambda b, _: 2 if b == 2 else 1), "--db", "h.db", *GATE, code=1)


def test_runners_that_differ_in_everything_alike_hide_no_loss_of_one_benchmark():
    speeds = random.Random(3).choices((1, 1, 1.2, 0.5), k=30)
    run("history", "add", "--db", "h.db", *(night(n, lambda _, n: speeds[n]) for n in range(30)))
    for speed in (0.5, 0.8, 1.2):
        run("compare", night(40, lambda *_: speed), "--db", "h.db", *GATE)
        assert verdicts(ask("compare", night(41, lambda b, _: speed * (1.2 if b == 3 else 1)), "--db", "h.db"), "regressed") == ["b3"]
    run("compare", night(42, lambda *_: 2), "--db", "h.db", *GATE, code=1)


def test_shorter_answers_are_no_improvement():
    for side, tokens in (("base", 256), ("new", 150)):
        write(side, {"model_id": "m", "completed": 200, "total_output_tokens": 200 * tokens, "request_throughput": 801 / tokens})
    found = ask("compare", "base", "new", *GATE, code=2)
    assert not verdicts(found, "improved") and "output_tokens_per_request moved -41%" in str(found)


def test_dimensions_that_all_rows_share_are_left_out():
    write("a.csv", "device,dtype,benchmark,time_ms\nphone,int8,a,10.5\nphone,fp16,a,10.5\n")
    text = run("compare", "a.csv", "a.csv").stdout
    assert "int8" in text and "phone" not in text
