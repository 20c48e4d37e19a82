"""Points that are not built commits: prebuilt ones, packages, values and pins."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import FIXTURES, MEASURE, REGRESS, ROOT, Repo, ask, night, run, write
from test_bisect import configure, culprits, journal, journal_repository

INSTALLED = MEASURE.replace("level", "installed")


def wheels(commits, places, culprit, handicap=0, **keys):
    """A wheel is `handicap` slower than a build of its commit. Builds leave their commits' numbers in `built`."""
    write("wheels", "".join(f"{commits[i][:9]} {(130 if i >= culprit else 100) + handicap}\n" for i in places) + "f00dfeed 1\n")
    write("built", "")
    return {"prebuilt": {"list": "cat wheels", "install": 'test ! -e installed && echo "$REGRESS_PREBUILT" >installed'},
            "build": f"cp level installed; (cat id; echo) >>{Path('built').absolute()}", "run": INSTALLED, **keys}


def built():
    return {int(number) for number in Path("built").read_text().split()}


@pytest.mark.parametrize("keep", [True, False])
def test_only_the_guilty_day_is_built_and_a_slower_wheel_is_no_change(keep):
    commits = Repo().line(33, 13)
    command = configure(commits, **wheels(commits, range(0, 33, 8), 13, handicap=40, keep_builds=keep))
    plan = ask(*command, "--dry-run")["plan"][0]
    assert (plan["commits"], plan["prebuilt"]) == (32, 5)
    [culprit] = ask(*command)["culprits"]
    assert (culprit["commit"], culprit["change"]) == (commits[13], pytest.approx(0.3, abs=0.02))
    assert built() <= set(range(8, 17)) and len(built()) <= 6


def test_without_a_build_the_day_is_named_even_beyond_the_ends():
    commits = Repo().line(25, 20)
    keys = wheels(commits, range(0, 25, 8), 20, build="", keep_builds=True)
    [culprit] = ask(*configure(commits[3:22], **keys))["culprits"]
    assert culprit["candidates"] == commits[17:25]


def test_commits_after_the_last_wheel_are_built_or_said_to_be_unsearched():
    commits = Repo().line(21, 19)
    keys = wheels(commits, [0, 8, 16], 19, handicap=40, keep_builds=True)
    assert culprits(configure(commits, **keys)) == [commits[19]] and min(built()) == 16
    result = ask(*configure(commits, **keys | {"build": ""}), "--restart", code=1)
    assert result["outcome"] == "inconclusive" and "(4 commits), which was not searched" in result["explanation"]


def test_wheels_that_differ_where_builds_do_not_blame_no_commit():
    commits = Repo().line(9, 99)
    result = ask(*configure(commits, **wheels(commits, [0, 4, 8], 8, keep_builds=True)), code=1)
    assert result["outcome"] == "inconclusive" and "how the prebuilt ones were made" in result["explanation"]


def test_ab_and_run_never_mix_wheels_and_builds():
    commits = Repo().line(9, 99)
    write("regress.yaml", {"repo": "repo", **wheels(commits, [0, 4, 8], 99, handicap=40, keep_builds=True)})
    for end, level, builds in ((8, 140, set()), (7, 100, {0, 7})):
        [row] = ask("ab", commits[0], commits[end], "--min-effect", 5)["comparisons"]
        assert (row["verdict"], int(row["base"]), built()) == ("unchanged", level, builds)
    assert ask("run", f"{commits[0]}..main", "--db", "h.db")["measured"] == 3 and built() == {0, 7}
    assert ask("run", f"{commits[0]}..main", "--db", "h.db", "--from-source")["measured"] == 9
    series = ask("detect", "--db", "h.db")["series"]
    assert sorted((one["points"], one["changes"]) for one in series) == [(3, []), (9, [])]


def test_a_list_that_fails_or_fits_nothing_is_named():
    commits = Repo().line(3, 2)
    assert "no index" in run(*configure(commits, prebuilt={"list": "echo no index >&2; false", "install": "true"}), code=3).stderr
    assert "'torch-2.1'" in run(*configure(commits, prebuilt={"list": "echo torch-2.1", "install": "true"}), code=2).stderr


def test_the_third_journal_format_still_resumes():
    commits = journal_repository()
    shutil.copy(FIXTURES / "stored" / "journal-3.jsonl", "work/journal.jsonl")
    stored = journal()
    keys = {key: stored[0]["config"][key] for key in ("build", "run")}
    prebuilt = {"list": f"echo {commits[0]} a; echo {commits[4]} b; echo {commits[5]} c", "install": "true"}
    assert culprits(configure(commits, prebuilt=prebuilt, **keys)) == [commits[3]]
    assert journal()[:len(stored)] == stored and any("tests" in record for record in stored)


def slow_with(line):
    return f'if grep -qx "{line}" "$REGRESS_PACKAGES"; then echo 130; else echo 100; fi >level; {MEASURE.replace("work", "b1")}'


@pytest.mark.parametrize("with_database", [False, True])
@pytest.mark.parametrize("same_commit", [False, True])
def test_packages_go_from_the_nights_to_the_culprit(with_database, same_commit):
    commits = Repo().line(16, 99)
    write("regress.yaml", {"repo": "repo", "run": slow_with("transformers==4.40")})
    for number in range(16):
        commit = commits[0 if same_commit else number]
        folder = night(number, lambda b, n: 1.3 if b == 1 and n >= 13 else 1, commit=commit)
        lines = ["transformers==4.40", "new-thing==1.0", "Typing_Extensions==4.9"] if number >= 13 else [
            "transformers==4.30", "gone==2", "typing-extensions==4.9"]
        write(folder / "freeze.txt", "\n".join([*lines, "numpy==1.26.4", f"torch==2.1.0a0+git{commit[:7]}"]))
        flags = ["--packages", folder / "freeze.txt", *(["--db", "h.db"] if with_database else [])]
        if with_database or number == 15:
            signals = ask("nightly", "--benchmark-dir", folder, *flags, "--out", "b.yaml", "--github-issue", "issue.md")["signals"]
    expected = {"gone": ["2", ""], "new-thing": ["", "1.0"], "transformers": ["4.30", "4.40"]}
    assert {one["name"]: [one["before"], one["after"]] for one in signals[0]["packages"]} == expected
    config = yaml.safe_load(Path("b.yaml").read_text())
    jsonschema.validate(config, json.loads((ROOT / "schemas" / "bisection.schema.json").read_text()))
    assert config["packages"] == {name: [one or None for one in both] for name, both in expected.items()}
    assert "3 packages changed" in Path("issue.md").read_text()
    [culprit] = ask("bisect", "b.yaml", *(["--db", "h.db"] if with_database else []))["culprits"]
    assert (culprit["package"], culprit["from"], culprit["to"], culprit["commit"]) == ("transformers", "4.30", "4.40", None)
    if with_database:
        [signal] = ask("triage", "--db", "h.db")["signals"]
        assert (signal["bisection_title"], signal["decision"]) == ("The culprit is the package transformers", None)


def test_code_is_told_from_packages_and_packages_that_need_each_other_are_named_together():
    commits = Repo().line(6, 3)
    packages = {name: ["1", "2"] for name in "abcd"}
    assert culprits(configure(commits, packages=packages, build="true")) == [commits[3]]
    together = 'test "$(grep -c "^[bc]==2" "$REGRESS_PACKAGES")" != 1'
    [culprit] = ask(*configure(commits[:2], packages=packages, build=together, run=slow_with("c==2")), "--restart")["culprits"]
    assert culprit["candidates"] == ["b", "c"]
    assert "line 1: '-e'" in run(*configure(commits, packages={"-e": ["1", "2"]}), code=2).stderr


def test_values_stay_text_and_no_build_survives_a_change_of_value():
    repo = Repo()
    repo.commit(Makefile='level:\n\tcase "$$REGRESS_VALUE" in 4.[123]0) echo 100;; *) echo 130;; esac >level\n')
    write("b.yaml", "repo: repo\nbuild: make\nvalues: [4.10, 4.20, 4.30, 4.40, '$(touch x), y']\n")
    [culprit] = ask("bisect", "b.yaml", "--run", MEASURE, "--threshold", 10)["culprits"]
    assert (culprit["value"], culprit["from"]) == ("4.40", "4.30")
    assert "given twice" in run("bisect", "--values", "a,b,a", "--repo", "repo", "--run", "true", code=2).stderr


def test_a_flag_is_compared_though_both_sides_build_the_same_bytes():
    Repo().commit(program="same")
    flags = ["--repo", "repo", "--artifact", "program", "--run", 'echo "$REGRESS_VALUE" >level; ' + MEASURE]
    report = ask("ab", "--values", "100,130", *flags)
    assert (report["base"], report["new"], report["comparisons"][0]["verdict"]) == ("100", "130", "regressed")
    assert "bisect --values" in run("ab", "--values", "1,2,3", *flags, code=2).stderr


@pytest.mark.parametrize("inner_is_guilty", [True, False])
def test_a_pin_that_moves_with_other_files_is_searched_by_itself(inner_is_guilty):
    inner = Repo("inner").line(8, 5 if inner_is_guilty else 99)
    repo = Repo()
    commits = [repo.commit(pin=f"# the compiler\ninner @ git+file:///x@{inner[7 if i >= 2 else 0]}#egg\n", id=i,
                           own=30 if i >= 2 and not inner_is_guilty else 0) for i in range(5)]
    measure = 'grep -q "$REGRESS_COMMIT_INNER" pin && echo $(($(cat own) + $(cat "$REGRESS_DIR_INNER/level"))) >level && ' + MEASURE
    [culprit] = ask(*configure(commits, pins={"inner": {"file": "pin", "path": "inner"}}, run=measure))["culprits"]
    expected = (inner[5], "inner", [commits[2]]) if inner_is_guilty else (commits[2], None, [])
    assert (culprit["commit"], culprit["repository"], culprit["via"]) == expected


def test_the_torchbench_example_finds_its_wheels(monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    repo = Repo("pytorch")
    commits = repo.line(7, 4)
    repo.git("checkout", "-qb", "nightly")
    for day, commit in enumerate(commits[::3]):
        repo.commit(f"2026-03-1{day} nightly release ({commit})", **{"version.txt": "2.9.0a0"})
    repo.git("update-ref", "refs/remotes/origin/nightly", "nightly")
    job = yaml.safe_load((ROOT / "examples" / "github" / "torchbench.yml").read_text())["jobs"]["bisect"]
    [script] = [step["run"] for step in job["steps"] if step.get("name") == "Write the recipe"]
    assert os.system(script) == 0
    plan = ask("bisect", commits[0], commits[6], "--settings", "recipe.yaml", "--dry-run")["plan"][0]
    assert (plan["commits"], plan["prebuilt"]) == (6, 3)


# Takes the flags of TorchBench's userbenchmark test_bench, and names its metrics alike. The file `level` is the installed torch.
RUN_BENCHMARK = """#!/usr/bin/python3
import argparse, json, os, re, yaml
parser = argparse.ArgumentParser()
parser.add_argument("script", choices=["run_benchmark.py"]), parser.add_argument("name", choices=["test_bench"])
for flag in ("--device", "--test", "--run-bisect", "--output"):
    parser.add_argument(flag)
args = parser.parse_args()
if args.run_bisect:
    runs = [re.match("model=(.*), test=(.*), device=.*, metric=", key).groups() for key in yaml.safe_load(open(args.run_bisect))["details"]]
else:
    runs = [(model, test) for model in ("alexnet", "resnet50") for test in args.test.split(",")]
print(runs, file=open("ran", "a"))
commit, level = open("level").read().split()
metrics = {f"model={model}, test={test}, device=cuda, bs=None, extra_args=[], metric={metric}":
           (float(level) if (model, test) == ("resnet50", "eval") else 50) + os.getpid() % 97 / 1000
           for model, test in runs for metric in ("latencies", "gpu_peak_mem")}
json.dump({"name": "test_bench", "environ": {"pytorch_git_version": commit}, "metrics": metrics}, open(args.output, "w"))
"""


def test_the_torchbench_example_measures_and_bisects(monkeypatch):
    here = Path.cwd()
    for name, value in {"HOME": here, "GITHUB_WORKSPACE": here, "PATH": f"{here}/bin:{Path(REGRESS).parent}:{os.environ['PATH']}"}.items():
        monkeypatch.setenv(name, str(value))
    write("bin/python", RUN_BENCHMARK).chmod(0o755)
    write("bin/pip", '#!/bin/sh\ncase $* in *" -e .") echo $(git rev-parse HEAD; cat level) >~/level;;\n'
                     'freeze*) echo six==1.0;; esac\n').chmod(0o755)
    repo = Repo("pytorch")
    commits = repo.line(4, 2)
    repo.git("branch", "nightly"), repo.git("remote", "add", "origin", ".")
    jobs = yaml.safe_load((ROOT / "examples" / "github" / "torchbench.yml").read_text())["jobs"]
    scripts = {step.get("name"): step.get("run") for job in jobs.values() for step in job["steps"]}
    for number, installed in enumerate([f"{commits[0]} 100"] * 8 + [f"{commits[3]} 130"]):
        write("level", installed)
        subprocess.run(["bash", "-ec", scripts["Measure and judge"]], env={**os.environ, "GITHUB_RUN_ID": str(number + 1)}, check=True)
    run("nightly", "--benchmark-dir", ".torchbench/test_bench/gh9", "--out", "bisection.yaml")
    assert os.system(scripts["Write the recipe"]) == 0
    [culprit] = ask("bisect", "--config", "bisection.yaml", "--settings", "recipe.yaml", "--from-source")["culprits"]
    assert culprit["commit"] == commits[2] and "[('resnet50', 'eval')]" in Path("ran").read_text().splitlines()


@pytest.mark.parametrize("content", [
    "# frozen\nsix==1.16.0\n-e /own\nlocal @ file:///work\ntyping-extensions @ file:///b/typing_extensions-4.9.0-py3-any.whl#sha=0\n",
    {"channels": ["conda-forge"], "dependencies": ["six=1.16.0=py_0", {"pip": ["typing-extensions==4.9.0"]}]},
    "six[x] == 1.16.0 \\\n    --hash=sha256:00\ntyping-extensions==4.9.0  # via six\nloose>=2\n",
    "Package Version Editable project location\n------- ------- ---\nown 0.1 /work\nsix 1.16.0\ntyping-extensions 4.9.0\n",
    "# packages in environment at /env:\n# Name Version Build Channel\nsix 1.16.0 py_0 conda-forge\ntyping-extensions 4.9.0 pypi_0 pypi\n",
    "name: env\nchannels:\n  - conda-forge\ndependencies:\n  - six=1.16.0=py_0\n  - pip:\n    - typing-extensions==4.9.0\nprefix: /env\n",
    "@EXPLICIT\nhttps://example.invalid/six-1.16.0-py_0.tar.bz2#00\nhttps://example.invalid/typing-extensions-4.9.0-h_0.conda\n",
    'version = 4\n[[package]]\nname = "six"\nversion = "1.16.0"\n[package.dependencies]\nx = "==1"\n'
    '[[package]]\nname = "typing-extensions"\nversion = "4.9.0"\ndependencies = [\n  { name = "six" },\n]\n',
    "version: 6\npackages:\n- conda: https://example.invalid/six-1.16.0-py_0.conda\n  depends:\n  - python_abi 3.12.* *_cp312\n"
    "- pypi: https://example.invalid/typing_extensions-4.9.0-py3-none-any.whl\n  name: typing-extensions\n  version: 4.9.0\n",
    [{"name": "six", "version": "1.16.0"}, {"name": "typing-extensions", "version": "4.9.0"}],
    {"default": {"six": {"version": "==1.16.0"}}, "develop": {"typing-extensions": {"version": "==4.9.0"}}},
    "six==1.16.0\r\ntyping-extensions==4.9.0\r\n".encode("utf-16"),
])
def test_every_list_of_packages_reads_alike(content):
    assert installed(content) == "six==1.16.0\ntyping-extensions==4.9.0\n"


def installed(content):
    shown = ask("show", write("r.csv", "benchmark,value\na,1\n"), "--packages", write("packages", content))
    return shown["runs"][0]["environment"]["installed_packages"]


def test_an_address_loses_its_secrets_and_other_text_is_no_list():
    assert installed("x @ git+https://me:secret@example.invalid/x@12ab?token=secret\n") == "x @ git+https://example.invalid/x@12ab\n"
    assert installed("-e git+ssh://git@example.invalid/x@12ab#egg=x\n") == "x @ git+ssh://git@example.invalid/x@12ab\n"
    assert installed("") == ""
    assert "notes: lists no package" in run("show", "r.csv", "--packages", write("notes", "pip: command not found\n"), code=2).stderr


def test_the_range_itself_is_searched_if_the_wheels_around_it_are_alike():
    repo = Repo()
    commits = [repo.commit(level=130 if 6 <= i < 11 else 100, id=i) for i in range(13)]
    keys = wheels(commits, [], 0, keep_builds=True)
    write("wheels", "".join(f"{commits[i]} {130 if i == 8 else 100}\n" for i in (0, 4, 8, 12)))
    assert culprits(configure(commits[1:10], **keys)) == [commits[6]]


def test_new_code_that_needs_a_new_package_is_searched_after_the_packages():
    commits = Repo().line(4, 99)
    needs = 'test "$(cat id)" = 0 || grep -qx a==2 "$REGRESS_PACKAGES"'
    command = configure(commits, packages={name: ["1", "2"] for name in "ab"}, build=needs, run=slow_with("b==2"))
    assert [one["package"] for one in ask(*command)["culprits"]] == ["b"]


def test_what_the_outer_commit_adds_to_its_pin_is_said_to_remain():
    inner = Repo("inner").line(4, 2)
    repo = Repo()
    commits = [repo.commit(pin=inner[3 if i >= 2 else 0], own=12 if i >= 2 else 10, id=i) for i in range(4)]
    measure = 'echo $(($(cat own) * $(cat "$REGRESS_DIR_INNER/level"))) >level; ' + MEASURE
    result = ask(*configure(commits, pins={"inner": {"file": "pin", "path": "inner"}}, run=measure, keep_builds=True))
    assert [one["commit"] for one in result["culprits"]] == [inner[2]]
    assert result["unexplained"][0]["change"] == pytest.approx(0.2, abs=0.01)


def test_a_change_between_the_wheels_but_before_the_range_is_passed_over():
    repo = Repo()
    levels = [100 if i < 1 else 150 if i < 6 else 180 for i in range(9)]
    commits = [repo.commit(level=level, id=i) for i, level in enumerate(levels)]
    keys = wheels(commits, [], 0, keep_builds=True)
    write("wheels", "".join(f"{commits[i]} {levels[i]}\n" for i in (0, 4, 8)))
    result = ask(*configure(commits[2:], **keys))
    assert ([one["commit"] for one in result["culprits"]], result["unexplained"]) == ([commits[6]], [])
    assert ask(*configure(commits[2:5], **keys), "--restart", code=1)["outcome"] == "not_reproduced"
