import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from conftest import MEASURE, NO_SKIPS, Repo, ask, run, write

WORKFLOW = Path("repo/.github/workflows/benchmarks.yml")
GATE = WORKFLOW.with_name("benchmarks-pull-request.yml")


def init(*flags, code=0):
    done = run("init", "repo", *flags, code=code)
    if code == 0 and (NO_SKIPS or "ACTIONLINT" in os.environ):
        subprocess.run([os.environ["ACTIONLINT"], *WORKFLOW.parent.iterdir()], check=True)
    return done


def settings():
    return yaml.safe_load(Path("repo/regress.yaml").read_text())


@pytest.mark.parametrize("files, expected", [
    ({"CMakeLists.txt": "add_library(json json.c)"}, None),
    ({"pyproject.toml": "", "tests/test_a.py": "def test_benchmark_names(tmp_path): pass"}, None),
    ({"Cargo.toml": "", "src/lib.rs": ""}, None),
    ({"third_party/x/CMakeLists.txt": "target_link_libraries(theirs benchmark::benchmark)"}, None),
    ({"bench/CMakeLists.txt": "target_link_libraries(speed\n PRIVATE json benchmark::benchmark_main)"}, "-name speed"),
    ({"tests/test_a.py": "def test_parse(data, benchmark): pass"}, "--benchmark-json"),
    ({"Cargo.toml": "", "benches/a.rs": ""}, "cargo bench"),
    ({"bench/asv.conf.json": "{}"}, "--record-samples"),
    ({"go.mod": ""}, "go test")])
def test_a_harness_is_chosen_on_evidence(files, expected):
    Repo().commit(**files)
    init("--no-trial")
    assert expected in settings()["run"] if expected else "run" not in settings()


def test_a_given_recipe_is_tried_before_anything_is_written():
    Repo().commit(level=1)
    assert "no such target" in init("--build", "echo no such target; false", "--run", MEASURE, code=3).stderr
    assert not WORKFLOW.exists() and not Path("repo/regress.yaml").exists()
    assert "One run gave 1 figure" in init("--run", MEASURE, "--install", "pip install 'a: b'\nmake deps").stdout
    jobs = [job for file in (WORKFLOW, GATE) for job in yaml.safe_load(file.read_text())["jobs"].values()]
    assert settings()["run"] == MEASURE and all({"run": "pip install 'a: b'\nmake deps\n"} in job["steps"] for job in jobs)


def test_a_guess_that_fails_is_an_error_and_writes_nothing():
    repo = Repo()
    repo.commit(**{"test_a.py": "def test_parse(benchmark): pass"})
    done = init("--build", "echo no such target; false", code=3)
    assert all(part in done.stderr for part in ("pytest-benchmark, guessed from test_a.py, failed", "no such target", "--run"))
    assert not done.stdout and not repo.git("status", "--porcelain")


def test_a_recipe_can_follow_the_blank_files():
    repo = Repo()
    repo.commit(level=1)
    assert "no benchmark to run yet" in init().stdout and "run" not in settings()
    init("--run", MEASURE)
    assert settings()["run"] == MEASURE
    assert repo.git("status", "--porcelain").split() == ["??", ".github/", "??", "regress.yaml"]


def test_a_command_that_waits_is_timed_and_a_count_installs_valgrind():
    Repo().commit(level=1)
    init("--run", "sleep 0.1")
    assert settings()["measure"] == ["wall-time", "peak-memory"] and "valgrind" not in GATE.read_text()
    WORKFLOW.unlink(), GATE.unlink(), Path("repo/regress.yaml").unlink()
    init("--run", "./bench", "--measure", "instructions", "--no-trial")
    assert (WORKFLOW.read_text() + GATE.read_text()).count("install -qy valgrind") == 4


def test_nothing_of_the_users_is_overwritten():
    Repo().commit(level=1)
    write("repo/regress.yaml", "min_effect: 2"), write(WORKFLOW, "mine"), write(GATE, "mine too")
    assert run("init", "repo", "--run", "true").stdout.count("Kept your") == 3
    assert (settings(), WORKFLOW.read_text(), GATE.read_text()) == ({"min_effect": 2}, "mine", "mine too")


@pytest.mark.parametrize("name, step", [
    ("benchmarks.yml", "uses: o/regress@v1\n      with:\n        args: ab HEAD^1 HEAD"),
    ("renamed.yaml", "uses: o/regress@v1\n      with:\n        args: >-\n          ab HEAD^1 HEAD"),
    ("ci.yml", "run: regress ab HEAD^1 HEAD")])
def test_nobody_gets_a_second_gate(name, step):
    Repo().commit(level=1)
    schedule, job = "  schedule:\n    - cron: 1 1 * * *\n", f"jobs:\n  gate:\n    steps:\n    - {step}\n"
    for triggers in ("", schedule):
        own = write(WORKFLOW.with_name(name), f"on:\n  pull_request:\n{triggers}{job}")
        done = run("init", "repo")
        assert not GATE.exists() and f"{name} has one" in done.stdout and ("60 idle days" in done.stderr) == bool(triggers)
    # What the warning asks for. A comment is no gate, and neither is a comparison at night.
    write(own, f"on:\n  # pull_request:\n{schedule}{job}")
    write(WORKFLOW.with_name("load.yml"), "on: pull_request\njobs:\n  load:\n    steps:\n    - run: ab -n 9 localhost/\n")
    assert not run("init", "repo").stderr and GATE.exists()


def test_a_benchmark_that_is_not_committed_is_carried():
    Repo().line(2, 1)
    write("repo/notes.txt", "not needed")
    init("--run", MEASURE)
    assert "carry" not in settings()
    Path("repo/regress.yaml").unlink()
    write("repo/bench.sh", MEASURE)
    assert "bench.sh" in init("--run", "sh bench.sh # $REGRESS_OUTPUT").stdout and settings()["carry"] == ["bench.sh"]


def test_documents_are_unused_unless_the_trial_reads_them():
    Repo().commit(**{"level": 1, "README.md": "words", "docs/sample.txt": "words", "LICENSE": "words",
                     "bench.sh": "sleep 0.05; cat docs/* >/dev/null; " + MEASURE})
    init("--run", "sh bench.sh")
    assert settings()["unused_paths"] == ["*.md", "*.rst", ".github/", "LICENSE"]
    assert settings()["measure"] == ["results", "peak-memory"]


def test_a_measure_that_was_given_is_the_only_one():
    Repo().commit(level=1)
    init("--run", MEASURE, "--measure", "results")
    assert settings().get("measure", "results") == "results"


@pytest.mark.parametrize("command, cause", [
    ("build/bench", "lacks all that git ignores"), ("python3 -c 'import absent_module'", "--install"), ("./level", "chmod")])
def test_a_failure_is_explained(command, cause):
    Repo().commit(level=1)
    assert cause in init("--run", command, code=3).stderr


@pytest.mark.parametrize("slower, measure, metric", [("level", "results", "value"), ("megabytes", "peak-memory", "peak_memory")])
def test_a_signal_is_bisected_by_what_moved(slower, measure, metric):
    repo = Repo()
    repo.commit(level=100, megabytes=30, **{"bench.sh": "dd if=/dev/zero of=/dev/null count=1 bs=$(cat megabytes)M; " + MEASURE})
    init("--run", "sh bench.sh")
    commits = [repo.commit(id=i, **({slower: 150} if i == 9 else {})) for i in range(13)]
    run("run", f"{commits[0]}..{commits[-1]}", "--db", "../h.db", "--repeats", 1, cwd="repo")
    run("nightly", "--db", "../h.db", "--save", "../signals.json", cwd="repo")
    [signal] = json.loads(Path("signals.json").read_text())["signals"]
    assert yaml.safe_load(signal["portable_config"])["measure"] == measure
    [culprit] = ask("bisect", write("b.yaml", signal["portable_config"]).absolute(), cwd="repo")["culprits"]
    assert (culprit["commit"], [test["metric"] for test in culprit["tests"]]) == (commits[9], [metric])
