"""Every document, against its file in golden/. After a change on purpose, rewrite them with UPDATE_GOLDEN=1."""

import os
from pathlib import Path

import pytest
from conftest import FIXTURES, Repo, result_file, run, write, write_nights

GOLDEN = Path(__file__).parent / "golden"
NIGHTLY = ["nightly", "--benchmark-dir", "results/gh107", "--repo", "repo"]


def check(name, text):
    text = text.replace(os.getcwd(), "HERE")
    if os.environ.get("UPDATE_GOLDEN"):
        write(GOLDEN / name, text)
    assert text == (GOLDEN / name).read_text()


@pytest.fixture
def project(monkeypatch):
    """Two commits a night, with ids that never change; the twentieth slows `work`."""
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
    repo = Repo()
    commits = [repo.commit(f"Change {i} (#{i})", "2026-01-01T00:00:00Z", level=130 if i >= 20 else 100,
                           **{"kernels/work.c" if i == 20 else "notes": i}) for i in range(32)]
    write("regress.yaml", {"run": 'printf "benchmark,value\\nwork,$(cat level)\\n" > "$REGRESS_OUTPUT"',
                           "benchmarks": [{"match": "work", "owners": ["org/team"]}],
                           "github": {"commit_url": "https://example.invalid/commit/"}})
    write_nights(16, ["work"], 10, commits[1::2])


@pytest.mark.parametrize("name, form", [("compare.txt", "text"), ("compare.md", "markdown")])
def test_compare(name, form):
    for trial in range(3):
        result_file(f"base/{trial}.json", {"slower": 0.01, "faster": 2, "same": 3e-6, "gone": 1})
        result_file(f"new/{trial}.json", {"slower": 0.012, "faster": 1, "same": 3e-6, "a|b": 1})
    check(name, run("compare", "base", "new", "--format", form).stdout)


def test_show():
    check("show.txt", run("show", "-", input=(FIXTURES / "recorded" / "go.txt").read_text()).stdout)


@pytest.mark.parametrize("command", ["detect", "noise"])
def test_a_history(project, command):
    check(f"{command}.txt", run(command, "results").stdout)


def test_the_issue_the_config_and_the_bisection(project):
    check("nightly.txt", run(*NIGHTLY, "--github-issue", "issue.md", "--out", "bisection.yaml").stdout)
    check("issue.md", Path("issue.md").read_text())
    check("bisection.yaml", Path("bisection.yaml").read_text())
    run("bisect", "--config", "bisection.yaml", "--work-dir", "work", "--build-cost", 5)
    check("bisection.md", Path("work/summary.md").read_text().rsplit(", in ", 1)[0] + "\n")  # less the time taken
