"""Filling in a history from past commits, and settling a suspicion the same night."""

import signal
import subprocess
from pathlib import Path

from conftest import MEASURE, REGRESS, Repo, ask, run, write
from test_bisect import wait_for

DB = ["--db", "h.db"]


def stored():
    return [row["commit"] for row in ask("history", "list", *DB)["runs"]]


def test_commits_are_stored_by_ancestry_and_measured_once():
    repo = Repo()
    # The clocks run backwards, as after a rebase.
    commits = [repo.commit(date=f"2025-01-{28 - i}T00:00:00Z", level=130 if i >= 9 else 100, id=i) for i in range(16)]
    recipe = [*DB, "--repo", "repo", "--build", '[ "$(cat id)" != 4 ]', "--run", MEASURE]
    assert ask("run", *recipe)["measured"] == 1
    result = ask("run", f"{commits[0]}..main", *recipe)
    assert (result["measured"], result["known"]) == (14, 1)
    assert stored() == commits[:4] + commits[5:]
    [series] = ask("detect", *DB)["series"]
    assert [change["commit"] for change in series["changes"]] == [commits[9]]
    assert commits[4][:10] in run("run", f"{commits[0]}..main", *recipe).stdout
    run("report", *DB, "--out", "index.html")


def test_tags_and_every_and_last():
    repo = Repo()
    commits = repo.line(10, 99)
    repo.git("tag", "-a", "-m", "one", "v1", commits[1]), repo.git("tag", "v2", commits[4])
    for flags, wanted in ((["--tags"], [1, 4]), (["--every", 4], [0, 1, 5, 9]), (["--every", 2, "--last", 2], [7, 9])):
        run("run", *DB, "--repo", "repo", "--run", MEASURE, "--repeats", 1, *flags)
        assert stored() == [commits[i] for i in wanted]
        Path("h.db").unlink()


def test_a_shallow_clone():
    repo = Repo()
    commits = repo.line(6, 99)
    repo.git("clone", "-q", "--depth", "3", f"file://{repo.path}", "../shallow")
    run("run", *DB, "--repo", "shallow", "--run", MEASURE, "--repeats", 1)
    run("run", *DB, "--repo", "shallow", "--run", MEASURE, "--repeats", 1, "--last", 5)
    assert stored() == commits[3:]


def test_a_slow_spell_is_no_step_and_refine_names_the_commit(tmp_path):
    commits = Repo().line(40, 22)
    # The machine is twice as slow for a quarter of the time.
    spell = f'echo >> {tmp_path}/clock; n=$(wc -l < {tmp_path}/clock); f=$((n > 20 && n <= 50 ? 2 : 1)); '
    result = ask("run", f"{commits[0]}..main", *DB, "--repo", "repo", "--every", 2, "--refine",
                 "--run", spell + 'echo $(($(cat level) * f)).$(($$ % 97)) > "$REGRESS_OUTPUT"')
    assert [change["commit"] for change in ask("detect", *DB)["series"][0]["changes"]] == [commits[23]]
    assert [[culprit["commit"] for culprit in one["culprits"]] for one in result["bisections"]] == [[commits[22]]]


def test_a_killed_run_goes_on(tmp_path):
    commits = Repo().line(6, 99)
    hold = f'echo >> {tmp_path}/runs; [ $(wc -l < {tmp_path}/runs) != 20 ] || sleep 600; '
    command = ["run", f"{commits[0]}..main", *DB, "--repo", "repo", "--run", hold + MEASURE]
    process = subprocess.Popen([REGRESS, *command])
    wait_for(lambda: Path("runs").exists() and len(Path("runs").read_text()) == 20)
    process.send_signal(signal.SIGKILL), process.wait()
    run(*command)
    assert stored() == commits and len(Path("runs").read_text()) == 6 * 3 * 2 + 1


def suspicion(real):
    """Twenty quiet nights, and one that is 30% slower, whether or not the code is."""
    commits = Repo().line(21, 20 if real else 99)
    write("regress.yaml", {"repo": "repo", "run": MEASURE.replace("$(cat level).", "$(cat level).0")})
    for night, commit in enumerate(commits):
        value = 100 + night * 7 % 5 / 5 + 30 * (night == 20)
        write(f"gh{night}/a.csv", f"time,commit,benchmark,value\n2025-01-{night + 1:02},{commit},work,{value}\n")
    run("history", "add", *DB, *(f"gh{night}" for night in range(20)))
    assert [one["state"] for one in ask("nightly", "gh20", *DB)["signals"]] == ["suspected"]
    return ask("nightly", "gh20", *DB, "--confirm", "--github-issue", "issue.md")["signals"]


def test_a_true_suspicion_is_told_the_same_night():
    assert [one["state"] for one in suspicion(real=True)] == ["new"] and Path("issue.md").exists()


def test_a_false_suspicion_is_dismissed():
    [dismissed] = suspicion(real=False)
    assert dismissed["decision"]["verdict"] == "false-alarm" and not Path("issue.md").exists()


def test_tags_on_merged_branches_are_measured_in_order_and_others_are_named():
    repo = Repo()
    tagged = [repo.commit(level=100)]
    for i in (1, 2):
        repo.git("checkout", "-qb", f"release{i}")
        tagged.append(repo.commit(id=i))
        repo.git("checkout", "-q", "main")
        repo.git("merge", "-q", "--no-ff", "-m", "Merge", f"release{i}")
    repo.git("checkout", "-q", "release1")
    repo.git("tag", "v1.1", repo.commit(patch=1))
    repo.git("checkout", "-q", "main")
    for i, commit in enumerate(tagged):
        repo.git("tag", f"v{i}", commit)
    assert "1 tag (v1.1)" in run("run", "--tags", "--repo", "repo", "--db", "h.db", "--run", MEASURE).stderr
    assert [one["commit"] for one in ask("history", "list", "--db", "h.db")["runs"]] == tagged


def test_a_command_that_gives_no_results_stops_early_with_its_log():
    commits = Repo().line(12, 99)
    command = f'echo $REGRESS_COMMIT >>{Path("tried").absolute()}; echo no such benchmark; ./bench >"$REGRESS_OUTPUT"'
    error = run("run", f"{commits[0]}..main", "--repo", "repo", "--db", "h.db", "--run", command, code=3).stderr
    assert "no such benchmark" in error and len(set(Path("tried").read_text().split())) == 3
