"""Measuring never touches the user's own files."""

import os
from pathlib import Path

import pytest
from conftest import MEASURE, REGRESS, Repo, run, write

AB = ["--repo", "repo", "--run", MEASURE, "--max-runs", 4]


def tree(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_build_in_a_hook_cannot_reach_the_users_index():
    Repo("dependency").commit(library=1)
    repo = Repo()
    repo.commit(level=100, mine=1)
    build = f"env >{Path.cwd()}/seen; test -d dependency || git clone -q {Path.cwd()}/dependency"
    write("repo/.git/hooks/pre-commit", f"#!/bin/sh\nexec {REGRESS} ab HEAD . --max-runs 4 --build '{build}' --run true "
          "--measure wall-time\n").chmod(0o755)
    write("repo/mine", "2")
    repo.git("commit", "-qam", "Edit")
    assert repo.git("ls-tree", "-r", "--name-only", "HEAD").split() == ["level", "mine"]
    pointing = set(repo.git("rev-parse", "--local-env-vars").split()) - {"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}
    assert not pointing & {line.split("=")[0] for line in Path("seen").read_text().splitlines()}


@pytest.mark.parametrize("own", ["tests.txt", "logs/mine.log", "journal.jsonl", "notes"])
def test_a_folder_in_use_is_no_work_folder(own):
    commits = Repo().line(2, 1)
    write(f"mine/{own}", "mine")
    before = tree("mine")
    for command in (["ab", *commits, *AB], ["bisect", *commits, *AB, "--restart"], ["run", "--db", "h.db", *AB[:4], "--tonight"]):
        assert "did not make" in run(*command, "--work-dir", "mine", code=2).stderr
    assert tree("mine") == before


def test_a_journal_alone_is_carried_on_and_vouches_for_nothing_else():
    commits = Repo().line(2, 1)
    run("ab", *commits, *AB, "--work-dir", "first")
    journal = Path("first/journal.jsonl").read_bytes()
    write("cached/journal.jsonl", journal), write("mixed/journal.jsonl", journal), write("mixed/main.c", "")
    run("ab", *commits, *AB, "--work-dir", "cached")
    assert not Path("cached/logs").exists()
    run("ab", *commits, *AB, "--work-dir", "mixed", "--restart", code=2)


def test_a_link_in_a_work_folder_is_not_followed():
    commits = Repo().line(2, 1)
    run("ab", *commits, *AB, "--work-dir", "work")
    os.unlink("work/tests.txt"), os.symlink(write("mine", "mine").absolute(), "work/tests.txt")
    assert "symbolic link" in run("ab", *commits, *AB, "--work-dir", "work", code=2).stderr and Path("mine").read_text() == "mine"


def test_carrying_follows_no_link_out_of_the_checkout():
    write("outside/bench.sh", "mine")
    repo = Repo()
    os.symlink(Path("outside").absolute(), "repo/benchmarks")
    old = repo.commit(level=100)
    os.unlink("repo/benchmarks")
    new = repo.commit(**{"benchmarks/bench.sh": "carried", "benchmarks/more/data": "carried"})
    before = tree("outside")
    run("ab", old, new, *AB, "--carry", "benchmarks", "--build", "grep -q carried benchmarks/bench.sh")
    assert tree("outside") == before


def test_a_checkout_follows_no_link_that_a_build_left():
    write("outside/old", "mine"), write("outside/kept", "mine")
    repo = Repo()
    old = repo.commit(level=100, **{"data/old": 1, "data/kept": 1})
    os.unlink("repo/data/old")
    new = repo.commit(**{"data/new": 1, "data/kept": 2})
    before = tree("outside")
    run("ab", old, new, *AB, "--build", f"test ! -L data && rm -r data && ln -s {Path('outside').absolute()} data")
    assert tree("outside") == before
