import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import FIXTURES, MEASURE, REGRESS, Repo, ask, run, write


def configure(commits, **keys):
    write("b.yaml", {"start": commits[0], "end": commits[-1], "repo": "repo", "run": MEASURE, "threshold": 10, **keys})
    return ["bisect", "--config", "b.yaml", "--work-dir", "work"]


def culprits(command):
    return [culprit["commit"] for culprit in ask(*command)["culprits"]]


def journal():
    return [json.loads(line) for line in Path("work/journal.jsonl").read_text().splitlines()]


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def is_gone(pid_file):
    stat = Path(f"/proc/{Path(pid_file).read_text().strip()}/stat")
    try:
        return stat.read_text().split()[2] == "Z"
    except OSError:
        return True


def test_flags_alone_with_a_tag_a_short_id_and_a_bare_repository():
    repo = Repo()
    commits = repo.line(10, 6)
    repo.git("tag", "-a", "-m", "v1", "v1", commits[0])
    repo.git("clone", "-q", "--bare", ".", "../bare")
    flags = ["bisect", "v1", commits[-1][:7], "--repo", "bare", "--work-dir", "work",
             "--run", 'git describe --tags && { [ "$(cat level)" = 100 ] || sleep 0.2; }']
    assert ask(*flags, "--dry-run")["plan"][0]["commits"] == 9 and not Path("work").exists()
    [culprit] = ask(*flags)["culprits"]
    assert (culprit["commit"], culprit["pull_request"], culprit["author"]) == (commits[6], 6, "tests")
    assert json.loads(Path("work/result.json").read_text())["outcome"] == "found"
    assert commits[6][:10] in Path("work/summary.md").read_text()


def test_thousands_of_iterations_do_not_multiply_culprits():
    commits = Repo().line(12, 7)
    script = ("import json, os, random; x = float(open('level').read()) * random.gauss(1, 0.01); json.dump({'benchmarks': "
              "[{'name': 'w', 'stats': {'mean': x, 'data': [x] * 5000}}]}, open(os.environ['REGRESS_OUTPUT'], 'w'))")
    assert culprits(configure(commits, run=f'/usr/bin/python3 -c "{script}"')) == [commits[7]]


def test_stale_build_output_never_decides():
    repo = Repo()
    repo.commit(Makefile="out: level\n\tcp level out\n")
    commits = repo.line(12, 7)
    assert culprits(configure(commits, build="make", run=MEASURE.replace("level", "out"))) == [commits[7]]
    assert culprits(configure(commits, build="test ! -e out && make", clean=True) + ["--restart"]) == [commits[7]]
    assert repo.git("status", "--porcelain") == ""


def test_commits_that_break_crash_or_hang_are_named_together(tmp_path):
    commits = Repo().line(12, 6)
    trouble = f'case $(cat id) in 6) kill -SEGV $$;; 7) sleep 600 & echo $! > {tmp_path}/pid; wait;; esac; '
    command = configure(commits, build='[ "$(cat id)" != 5 ]', run=trouble + MEASURE, run_timeout="2 s")
    assert ask(*command)["culprits"][0]["candidates"] == commits[5:9]
    [line] = [line for line in run(*command).stdout.splitlines() if "probability" in line]
    assert line.startswith("One of the 4 commits") and "for them together" in line
    wait_for(lambda: is_gone("pid"))


def test_outcomes_without_a_culprit():
    commits = Repo().line(40, 30)
    assert ask(*configure(commits[:20]), code=1)["outcome"] == "not_reproduced"
    result = ask(*configure(commits), "--restart", "--max-runs", 6, code=1)
    assert (result["outcome"], result["culprits"]) == ("inconclusive", [])
    assert commits[30] in result["suspects"][0]["candidates"] and result["more_runs"] > 0
    assert "'run' was" in run(*configure(commits, run="true"), code=2).stderr
    assert "no compiler" in run(*configure(commits, build="echo no compiler; false"), "--restart", code=3).stderr
    assert "does not have the commit 'nope'" in run(*configure(["nope", commits[1]]), code=2).stderr


def test_commits_that_lack_the_moved_test_are_stepped_around():
    commits = Repo().line(8, 4)
    other = '[ "$(cat id)" != 4 ] || sed -i s/work/other/ "$REGRESS_OUTPUT"'
    assert ask(*configure(commits, run=f"{MEASURE}; {other}"))["culprits"][0]["candidates"] == commits[4:6]


def test_each_culprit_with_the_test_that_it_moved():
    repo = Repo()
    commits = [repo.commit(a=100 + 30 * (i >= 4), b=100 + 30 * (i >= 11), id=i) for i in range(16)]
    command = configure(commits, run='printf "benchmark,value\\na,$(cat a).$(($$ % 7))\\nb,$(cat b).$(($$ % 9))\\n" > $REGRESS_OUTPUT')
    found = [(c["commit"], [test["benchmark"] for test in c["tests"]]) for c in ask(*command)["culprits"]]
    assert found == [(commits[4], ["a"]), (commits[11], ["b"])]


def test_into_a_merged_branch():
    repo = Repo()
    start = repo.commit(level=100)
    repo.git("checkout", "-q", "-b", "topic")
    topic = repo.line(6, 3)
    repo.git("checkout", "-q", "main")
    repo.commit(other=1)
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert culprits(configure([start, repo.commit(other=2)])) == [topic[3]]


def test_into_a_submodule():
    library, repo = Repo("library"), Repo()
    inner = library.line(8, 5)
    repo.git("submodule", "-q", "add", str(library.path), "lib")
    commits = []
    for pin in (0, 2, 7, 7):
        repo.git("-C", "lib", "checkout", "-q", inner[pin])
        commits.append(repo.commit())
    [culprit] = ask(*configure(commits, run=MEASURE.replace("level", "lib/level")))["culprits"]
    assert (culprit["commit"], culprit["repository"], culprit["via"]) == (inner[5], "lib", [commits[2]])


def test_which_repository_then_which_commit():
    commits, other = Repo().line(5, 99), Repo("other").line(8, 3)
    command = configure(commits, run=MEASURE.replace("level", "$REGRESS_DIR_OTHER/level"),
                        repositories={"other": {"path": "other", "start": other[0], "end": other[-1]}})
    assert culprits(command) == [other[3]]


def test_a_dependency_is_checked_out_as_of_each_commit():
    repo, vision = Repo(), Repo("vision")
    commits = [repo.commit(date=f"2026-01-0{day} 12:00") for day in range(1, 8)]
    vision.commit(level=100, date="2025-12-01 12:00"), vision.commit(level=130, date="2026-01-04 18:00")
    assert culprits(configure(commits, run=MEASURE.replace("level", "../vision/level"), dependencies={"vision": "vision"})) == [commits[4]]


def test_killed_at_random_moments(tmp_path):
    commits, rng = Repo().line(32, 19), random.Random(1)
    command = configure(commits, build="sleep 0.02", run=f'echo $REGRESS_OUTPUT >> {tmp_path}/ran; sleep 0.02; {MEASURE}')
    for _ in range(12):
        process = subprocess.Popen([REGRESS, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(Path("ran").exists)
        time.sleep(rng.uniform(0.02, 0.2))
        process.send_signal(rng.choice([signal.SIGKILL, signal.SIGINT]))
        process.wait()
    with open("work/journal.jsonl", "a") as file:
        file.write('{"run": {"')
    assert culprits(command) == [commits[19]]
    logs = [record["log"] for record in journal() if "run" in record]
    ran = Path("ran").read_text()
    assert len(logs) == len(set(logs)) == len(set(ran.split()))
    assert culprits(command) == [commits[19]] and Path("ran").read_text() == ran


def test_a_work_folder_is_locked_and_a_kill_ends_the_commands(tmp_path):
    command = configure(Repo().line(3, 1), run=f"env > {tmp_path}/env; sleep 600 & echo $! > {tmp_path}/pid; wait")
    process = subprocess.Popen([REGRESS, *command], env={**os.environ, "GITHUB_TOKEN": "hush"})
    wait_for(lambda: Path("pid").exists() and Path("pid").read_text())
    assert "in use" in run(*command, code=2).stderr
    process.kill(), process.wait()
    wait_for(lambda: is_gone("pid"))
    assert "hush" not in Path("env").read_text()


def test_kept_builds_stay_under_their_budget():
    commits = Repo().line(32, 19)
    assert culprits(configure(commits, keep_builds=True, build="head -c 1000000 /dev/zero > big", disk_budget="3.5 MB")) == [commits[19]]
    assert len(os.listdir("work/checkouts")) <= 3


def test_the_commit_that_made_a_test_fail():
    commits = Repo().line(12, 7)
    assert culprits(configure(commits, run='[ "$(cat level)" = 100 ]', measure="failure")) == [commits[7]]


def test_ab_stops_when_it_knows():
    commits = Repo().line(3, 2)
    flags = ["--repo", "repo", "--keep-builds", "--run", MEASURE, "--min-effect", 5]
    [row] = ask("ab", commits[0], commits[2], *flags, "--fail-on", "regressed", code=1)["comparisons"]
    assert row["verdict"] == "regressed" and row["trials"][0] < 12
    assert ask("ab", commits[0], commits[1], *flags)["comparisons"][0]["verdict"] == "unchanged"


def journal_repository():
    repo = Repo()
    subprocess.run(["git", "-C", "repo", "fast-import", "--quiet"], check=True, text=True, input="".join(
        f"commit refs/heads/main\ncommitter t <t@example.invalid> {i} +0000\ndata 0\nM 644 inline level\ndata 3\n"
        f"{130 if i >= 3 else 100}\n" for i in range(6)))
    Path("work").mkdir()
    return repo.git("rev-list", "--reverse", "main").split()


def test_the_first_journal_format_still_resumes():
    commits = journal_repository()
    shutil.copy(FIXTURES / "stored" / "journal-1.jsonl", "work/journal.jsonl")
    stored = journal()
    assert culprits(configure(commits, build="true", run=stored[0]["config"]["run"])) == [commits[3]]
    assert journal()[:len(stored)] == stored


def test_the_second_journal_format_still_resumes():
    commits = journal_repository()
    shutil.copy(FIXTURES / "stored" / "journal-2.jsonl", "work/journal.jsonl")
    stored = journal()
    assert culprits(configure(commits, build="true", run=stored[0]["config"]["run"])) == [commits[3]]
    assert journal()[:len(stored)] == stored


def test_the_answer_comes_from_fresh_runs_in_turn():
    commits = Repo().line(16, 9)
    [culprit] = ask(*configure(commits))["culprits"]
    visits = [record["tasks"][0][0][""] for record in journal() if record.get("check", {}).get("test")]
    assert len(visits) == culprit["confirming_pairs"] + 1 >= 4
    assert {visits[0], visits[1]} == {commits[8], commits[9]} and visits[2:] == visits[:-2]
    assert 0.27 < culprit["interval"][0] < culprit["change"] < culprit["interval"][1] < 0.33


@pytest.mark.parametrize("install", ["ln -sf $PWD/level {}/shared", "cp level {}/shared"])
def test_kept_builds_that_share_a_place_are_given_up(tmp_path, install):
    commits = Repo().line(8, 5)
    command = configure(commits, keep_builds=True, build=install.format(tmp_path), run=MEASURE.replace("level", f"{tmp_path}/shared"))
    for _ in range(2):
        done = run("ab", "--config", "b.yaml", "--fail-on", "regressed", code=1)
        assert "which build came last" in done.stderr and "which build came last" in done.stdout
    assert culprits(command) == [commits[5]]
    assert "all run the same code" in run(*command, "--restart", "--jobs", 2, code=2).stderr


def test_an_installer_is_noticed_however_small_the_change(tmp_path):
    commits = Repo().line(2, 9)
    packages = tmp_path / "venv/lib/python3.11/site-packages"
    packages.mkdir(parents=True)
    configure(commits, keep_builds=True, build=f"echo $PWD > {packages}/project.pth")
    env = {"PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}"}
    assert "project.pth, outside its checkout" in run("ab", "--config", "b.yaml", env=env).stderr
    configure(commits, keep_builds=True, build=f"[ -e {packages}/needed.pth ] || touch {packages}/needed.pth")
    assert "outside" not in run("ab", "--config", "b.yaml", "--restart", env=env).stderr


def test_a_talkative_run_keeps_the_ends_of_its_log():
    configure(Repo().line(2, 1), run=f"echo first; yes | head -c 100000000; echo last; {MEASURE}")
    run("ab", "--config", "b.yaml", "--max-runs", 4, "--work-dir", "work")
    logs = [log.read_text() for log in Path("work").glob("logs/*/run*.log")]
    assert logs and all(len(log) < 600_000 and log.startswith("first") and log.endswith("last\n") and "left out" in log for log in logs)


def test_a_daemon_ends_with_its_run(tmp_path):
    start = f"setsid env -i sh -c 'echo $$ > {tmp_path}/pid; exec sleep 600' & until [ -s {tmp_path}/pid ]; do sleep 0.01; done"
    alone = f"! kill -0 $(cat {tmp_path}/pid) && rm -f {tmp_path}/pid"
    configure(Repo().line(2, 1), run=f"{alone} && {{ {start}; }} && {MEASURE}")
    assert "running, which was ended" in run("ab", "--config", "b.yaml", "--max-runs", 4).stderr
    assert is_gone("pid")


def test_filter_chooses_the_tests_and_a_log_stays_short():
    repo = Repo()
    commits = [repo.commit(a=100 + 30 * (i >= 2), b=100 + 30 * (i >= 5), id=i) for i in range(8)]
    command = configure(commits, run='printf "benchmark,value\\nfirst,$(cat a)\\nsecond,$(cat b)\\n" > $REGRESS_OUTPUT')
    assert len(run(*command, "--filter", "first").stderr.splitlines()) <= 3
    assert culprits(command + ["--filter", "second"]) == [commits[5]]
    assert "--filter fits no" in run(*command, "--filter", "third", code=2).stderr


def test_python_never_runs_the_byte_code_of_another_commit():
    repo = Repo()
    commits = [repo.commit(**{"work.py": f"LEVEL = {130 if i >= 5 else 100}\n", "id": i}) for i in range(8)]
    measure = "env -u PYTHONDONTWRITEBYTECODE /usr/bin/python3 -Sc 'import work; print(work.LEVEL)' >level; ls __pycache__ && " + MEASURE
    assert culprits(configure(commits, run=measure)) == [commits[5]]


def test_no_build_survives_a_change_of_recipe():
    repo = Repo()
    commits = [repo.commit(Makefile="level:\n\techo $(LEVEL) >level\n", id=i) for i in range(2)]
    for level in (100, 130):
        Path("work/journal.jsonl").unlink(missing_ok=True)
        [row] = ask("ab", *commits, "--repo", "repo", "--work-dir", "work", "--build", f"make LEVEL={level}", "--run", MEASURE,
                    "--max-runs", 4)["comparisons"]
        assert int(row["base"]) == int(row["new"]) == level


@pytest.mark.parametrize("at_end", ["sleep 600", 'printf "benchmark,status,value\\nwork,failed,\\nother,ok,1\\n" >"$REGRESS_OUTPUT"'])
def test_an_end_that_fails_or_hangs_suggests_to_bisect_the_failure(at_end):
    commits = Repo().line(4, 2)
    command = configure(commits, tests=["work"], run_timeout=2, run=f'if [ $(cat level) = 130 ]; then {at_end}; else {MEASURE}; fi')
    error = run(*command, code=3).stderr
    assert error.count("`measure: failure`") == 1 and "Did you mean" not in error
