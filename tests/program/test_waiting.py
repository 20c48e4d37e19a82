"""An issue waits for its bisection, in the workflow that `regress init` writes."""

from pathlib import Path

import pytest
from conftest import Repo, ask, many_nights, run, write
from mock_actions import Actions

# `parse` also takes as much longer as $TONIGHT says, which only the nights' machine does.
BENCH = """#!/bin/sh
count=$(($(cat "$COUNTER") + 1)); echo $count >"$COUNTER"
awk -v seed=$count -v tonight="${TONIGHT:-1}" 'BEGIN { srand(seed); print "benchmark,value,unit" }
  { print FILENAME "," $1 * (FILENAME == "parse" ? tonight : 1) * (1 + (rand() + rand() + rand() - 1.5) * 0.006) ",ms" }' \\
  parse print sort search >"$REGRESS_OUTPUT"
"""


class Team:
    def __init__(self, hub):
        self.hub, self.repo, self.origin = hub, Repo(), Path("origin.git").absolute()
        self.repo.commit(parse=10, print=20, sort=30, search=40, **{"bench.sh": BENCH})
        run("init", "repo", "--run", "sh bench.sh", "--measure", "results", "--action", "o/regress@v1")
        self.repo.commit("Add the benchmarks' workflow")
        self.repo.git("clone", "-q", "--bare", ".", self.origin)
        self.actions = Actions(hub, self.origin, self.repo.path / ".github/workflows/benchmarks.yml")
        for _ in range(10):
            self.night()

    def night(self, change=None, **env):
        """Lands three commits, of which the second is pull request 2 and has the change. Gives that one."""
        self.repo.commit(notes=self.repo.git("rev-parse", "HEAD"))
        commit = self.repo.commit("Parse twice, to be sure (#2)", **(change or {}))
        self.repo.commit(notes=commit)
        self.repo.git("push", "-q", self.origin, "main")
        passed, log = self.actions.run(self.actions.trigger("schedule"), **env)
        assert passed, log
        return commit

    def signal(self, change=None, **env):
        commit = self.night(change, **env)
        for _ in range(3):
            if not self.actions.queued():
                self.night(**env)
        assert len(self.actions.queued()) == 1
        return commit

    def bisect(self):
        return self.actions.run(self.actions.queued()[0])

    @property
    def issues(self):
        return self.hub.issues[3:]


@pytest.fixture
def team(hub, monkeypatch):
    monkeypatch.setenv("COUNTER", str(write("counter", "0").absolute()))
    return Team(hub)


def test_the_issue_opens_with_its_culprit_and_is_enough_to_act_on(hub, team):
    culprit = team.signal({"parse": 12})
    team.night()
    assert team.issues == [] and len(hub.dispatches) == 1
    passed, log = team.bisect()
    assert passed, log
    team.night()
    [issue] = team.issues
    assert "parse" in issue["title"] and f"caused by {culprit[:10]} (Parse twice" in issue["title"]
    assert "by tests" in issue["body"] and "regress:accepted" in issue["body"] and "To find the commit" not in issue["body"]
    [comment] = hub.comments
    assert comment["issue"] == 2 and culprit[:10] in comment["body"] and f"#{issue['number']}" in comment["body"]
    assert len(hub.dispatches) == 1

    reproduce, test_fix = [line.split()[1:] for line in issue["body"].splitlines() if line.startswith("regress ab")]
    assert [row["verdict"] for row in ask(*reproduce, cwd="repo")["comparisons"]] == ["regressed"]
    write("repo/parse", "10")
    assert [row["verdict"] for row in ask(*test_fix, cwd="repo")["comparisons"]] == ["unchanged"]


@many_nights
def test_a_change_that_does_not_reproduce_opens_no_issue(hub, team):
    team.actions.edit = lambda script: script.replace("--confirm", "")  # which might clear it before it is a signal
    team.signal(TONIGHT="1.2")
    passed, log = team.bisect()
    assert passed, log
    team.night(TONIGHT="1.2")
    assert team.issues == [] and hub.comments == [] and len(hub.dispatches) == 1
    assert "the two ends do not differ" in team.actions.artifacts["dashboard.html"]
    run("history", "pull", "--db", "kept.db", "--repo", "repo", "--remote", team.origin)
    assert "did not reproduce" in run("triage", "--db", "kept.db").stdout


@many_nights
def test_the_issue_of_a_lost_job_opens_and_gets_its_culprit_later(hub, team):
    culprit = team.signal({"parse": 12})
    team.actions.edit = lambda script: script.replace("|| [ $? -eq 1 ]", "; exit 1")
    assert not team.bisect()[0]
    team.actions.edit = lambda script: script
    team.night()
    [issue] = team.issues
    assert "caused by" not in issue["title"] and "started again" in hub.said_on(issue)
    assert team.bisect()[0]
    team.night()
    assert f"caused by {culprit[:10]}" in issue["title"] and len(team.issues) == 1
    assert hub.said_on({"number": 2}).count("regress-culprit") == 1


@many_nights
def test_an_inconclusive_bisection_opens_the_issue(team):
    team.signal({"parse": 12})
    team.actions.edit = lambda script: script.replace("regress bisect", "regress bisect --max-runs 4")
    assert team.bisect()[0]
    [issue] = team.issues
    assert "inconclusive" in issue["body"] and "The commits in the range" in issue["body"]


@many_nights
def test_an_issue_waits_no_longer_than_is_set(hub, team):
    team.signal({"parse": 12})
    settings = Path("repo/regress.yaml").read_text()
    team.night({"regress.yaml": settings.replace("36 h", "0.01 s")})
    assert len(team.issues) == 1 and len(hub.dispatches) == 1


@many_nights
def test_a_loss_of_half_opens_at_once(team):
    team.signal({"parse": 16})
    assert len(team.issues) == 1


@many_nights
def test_a_signal_that_recovers_while_it_waits_gets_no_issue(team):
    team.signal({"parse": 12})
    team.night({"parse": 10})
    for _ in range(3):
        team.night()
    assert team.bisect()[0] and team.issues == []


@many_nights
def test_the_issue_opens_if_the_bisection_cannot_be_started(hub, team):
    hub.on_dispatch = lambda inputs: "Workflow does not have 'workflow_dispatch' trigger"
    with pytest.raises(AssertionError, match="cannot wait for its bisection"):
        team.signal({"parse": 12})
    assert len(team.issues) == 1
