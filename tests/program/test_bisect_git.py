"""Every shape of history, and every kind of clone."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import MEASURE, Repo, ask, run, write
from test_bisect import configure, culprits


def graph(parents, slow):
    """Commit i has the parents `parents[i]`, and is slow if it is in `slow`. Returns the ids."""
    repo = Repo()
    stream = ""
    for i, own in enumerate(parents):
        links = "".join(f"{'merge' if k else 'from'} :{p + 1}\n" for k, p in enumerate(own))
        stream += (f"commit refs/heads/c{i}\nmark :{i + 1}\ncommitter t <t@example.invalid> {1000 + i} +0000\ndata <<E\n{i}\nE\n{links}"
                   f"M 644 inline level\ndata 3\n{130 if i in slow else 100}\n")
    subprocess.run(["git", "-C", "repo", "fast-import", "--quiet"], input=stream, text=True, check=True)
    return repo.git("rev-parse", *(f"c{i}" for i in range(len(parents)))).split()


def ancestors(parents):
    found = []
    for i, own in enumerate(parents):
        found.append({i}.union(*(found[p] for p in own)))
    return found


@pytest.mark.parametrize("seed", range(3 if os.environ.get("REGRESS_SANITIZE") else 40))
def test_any_graph_gives_the_commit_that_brought_the_change(seed):
    rng, parents = random.Random(seed), [[]]
    for i in range(1, 24):
        recent = range(max(0, i - 6), i)
        parents.append(rng.sample(recent, min(len(recent), rng.choice([1] * 9 + [2] * 5 + [3, 0]))) if i < 23 else [22, 21, 20])
    known = ancestors(parents)
    start = rng.choice([i for i in range(12) if known[i] & known[23]])
    culprit = rng.choice(sorted(known[23] - known[start]))
    ids = graph(parents, {i for i in range(24) if culprit in known[i]})
    [found] = ask(*configure([ids[start], ids[23]], keep_builds=True))["culprits"]
    assert found["candidates"] == [found["commit"]] == [ids[culprit]]


def test_the_start_behind_a_second_parent():
    ids = graph([[], [0], [1], [0], [3], [4], [5], [6, 2]], {5, 6, 7})
    assert culprits(configure([ids[1], ids[7]])) == [ids[5]]


def test_a_start_that_differs_from_the_merge_base_blames_nobody():
    ids = graph([[], [0], [0], [2]], {0, 2, 3})
    result = ask(*configure([ids[1], ids[3]]), code=1)
    assert (result["outcome"], result["culprits"]) == ("inconclusive", [])
    assert f"bisect {ids[0][:12]}..{ids[1][:12]}" in result["explanation"]


def test_a_merge_is_not_blamed_for_a_branch_that_was_not_searched():
    ids = graph([[], [0], [0], [2], [3], [1, 4]], {3, 4, 5})
    command = configure([ids[0], ids[5]], keep_builds=True, build=f"[ $REGRESS_COMMIT != {ids[4]} ]")
    assert ask(*command)["culprits"][0]["candidates"] == ids[2:]
    result = ask(*configure([ids[0], ids[5]], keep_builds=True), "--restart", "--max-runs", 12, code=1)
    assert result["outcome"] == "inconclusive" and f"the merge {ids[5][:10]}" in result["explanation"]


@pytest.mark.parametrize("flags", ["--filter=blob:none", "--filter=tree:0", "--filter=blob:none --sparse", "--depth=7"])
def test_clones_that_left_things_out(flags):
    origin = Repo("origin")
    commits = origin.line(9, 5, name="deep/down/level")
    origin.git("config", "uploadpack.allowFilter", "true")
    subprocess.run(["git", "clone", "-q", *flags.split(), f"file://{origin.path}", "repo"], check=True)
    assert culprits(configure(commits[2:], run=MEASURE.replace("level", "deep/down/level"))) == [commits[5]]


def test_a_partial_clone_without_its_remote_says_so():
    origin = Repo("origin")
    commits = origin.line(4, 2)
    origin.git("config", "uploadpack.allowFilter", "true")
    subprocess.run(["git", "clone", "-q", "--filter=blob:none", f"file://{origin.path}", "repo"], check=True)
    shutil.rmtree("origin")
    assert "is a partial clone" in run(*configure(commits), code=3).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a repository away")
def test_another_users_repository_is_trusted_as_git_trusts_it(tmp_path):
    commits = Repo().line(4, 2)
    subprocess.run(["chown", "-R", "nobody", "repo"], check=True)
    env = {"HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}
    assert "safe.directory" in run(*configure(commits), env=env, code=2).stderr
    write(".gitconfig", "[safe]\ndirectory = *\n")
    assert ask(*configure(commits), env=env)["culprits"][0]["commit"] == commits[2]


def test_a_submodule_that_git_leaves_empty():
    repo = Repo()
    write("repo/.gitmodules", '[submodule "big"]\npath = big\nurl = ../nowhere\nupdate = none\n')
    Path("repo/big").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},big")
    commits = repo.line(4, 2)
    assert "160000" in repo.git("ls-tree", "HEAD") and culprits(configure(commits)) == [commits[2]]


def test_sha256_gets_a_true_message():
    subprocess.run(["git", "init", "-q", "--object-format=sha256", "repo"], check=True)
    assert "SHA-256" in run(*configure(["a", "b"]), code=2).stderr


def test_large_files_are_checked_out_whole(tmp_path):
    repo = Repo()
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "level", "weights")
    write("repo/weights", "never changes")
    commits = repo.line(8, 5)
    assert repo.git("show", "HEAD:level").startswith("version https://git-lfs")
    assert culprits(configure(commits, build=f"stat -c %y weights >> {tmp_path}/times")) == [commits[5]]
    assert len(set(Path("times").read_text().splitlines())) == 1
    shutil.rmtree("repo/.git/lfs/objects")
    assert "kept in Git LFS" in run(*configure(commits), "--restart", code=3).stderr


def test_replaced_commits_read_as_git_shows_them():
    repo = Repo()
    old = repo.line(6, 3)
    repo.git("checkout", "-q", "--orphan", "imported")
    new = [repo.commit(id=f"new {i}") for i in range(3)]
    repo.git("replace", "--graft", new[0], old[-1])
    assert culprits(configure([old[0], "imported~1"])) == [old[3]]
    repo.git("checkout", "-q", old[2])
    repo.git("replace", old[3], repo.commit(level=100, id="mended"))
    assert culprits(configure([old[0], new[-1]]) + ["--restart"]) == [old[4]]


def test_files_have_the_line_ends_of_the_clone():
    repo = Repo()
    repo.commit(text="one\ntwo\n")
    commits = repo.line(3, 2)
    repo.git("config", "core.autocrlf", "true")
    assert culprits(configure(commits, build='test "$(wc -c <text)" = 10')) == [commits[2]]


@pytest.mark.new_git
@pytest.mark.parametrize("kind", ["reftable", "relative worktree"])
def test_clones_that_only_a_new_git_makes(kind):
    repo = Repo("origin")
    commits = repo.line(8, 5)
    repo.git("tag", "-a", "-m", "v1", "v1", commits[0])
    repo.git(*(["clone", "-q", "--ref-format=reftable", "."] if kind == "reftable" else ["worktree", "add", "--relative-paths"]), "../repo")
    assert culprits(configure(["v1", "HEAD"], build="git describe")) == [commits[5]]
    assert ask("run", "--tags", "--repo", "repo", "--db", "h.db", "--run", MEASURE)["measured"] == 1
    assert len(ask("history", "list", "--db", "h.db", "--repo", "repo")["runs"]) == 1
