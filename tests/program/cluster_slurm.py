"""Needs a cluster: tools/with-slurm python3 -m pytest tests/program/cluster_slurm.py"""

import signal
import subprocess
from pathlib import Path

from conftest import MEASURE, REGRESS, Repo, ask
from test_bisect import configure, culprits, journal, wait_for

CLUSTER = {"runner": "slurm", "keep_builds": True, "slurm": {"partition": "main", "cpus": 1}}


def running():
    return subprocess.check_output(["squeue", "--noheader", "--states=RUNNING", "--format=%i"], text=True).split()


def test_a_bisection_and_an_ab_test_run_as_jobs():
    commits = Repo().line(17, 11)
    command = configure(commits, build='[ -n "$SLURM_JOB_ID" ] && [ "$(cat id)" != 4 ]', **CLUSTER)
    assert culprits(command + ["--jobs", 3]) == [commits[11]]
    assert {record["node"] for record in journal() if "run" in record} == {"localhost"}
    assert ask("ab", "--config", "b.yaml")["comparisons"][0]["verdict"] == "regressed"


def test_interrupted_killed_and_preempted(tmp_path):
    commits = Repo().line(2, 1)
    build = f"echo $SLURM_JOB_ID >> {tmp_path}/started; until [ -e {tmp_path}/go ]; do sleep 0.1; done"
    command = configure(commits, build=build, run=MEASURE, **CLUSTER)
    stranger = subprocess.check_output(["sbatch", "--parsable", "--wrap", "sleep 600"], text=True).strip()

    def start(builds):
        process = subprocess.Popen([REGRESS, *command])
        wait_for(lambda: Path("started").exists() and len(Path("started").read_text().split()) == builds)
        return process

    process = start(2)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    wait_for(lambda: running() == [stranger])

    process = start(4)
    process.kill(), process.wait()
    subprocess.run(["scancel", stranger, Path("started").read_text().split()[-1]], check=True)
    process = start(5)  # one job is picked up, and only the lost one is sent again
    Path("go").touch()
    assert process.wait() == 0 and len(Path("started").read_text().split()) == 5


def test_a_job_that_runs_out_of_time_is_a_failed_build():
    commits = Repo().line(3, 1)
    overrun = 'scontrol update JobId="$SLURM_JOB_ID" EndTime=now+1; sleep 200'
    command = configure(commits, build=f'[ "$(cat id)" != 1 ] || {{ {overrun}; }}', **CLUSTER)
    assert ask(*command)["culprits"][0]["candidates"] == commits[1:]
    assert [record["failure"] for record in journal() if record.get("failure")] == ["the build ended in Slurm's state TIMEOUT"]
