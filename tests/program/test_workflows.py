"""What GitHub asks of every workflow that the project ships."""

import pytest
import yaml
from conftest import ROOT
from mock_actions import holds

WORKFLOWS = sorted([*ROOT.glob("examples/github/*.yml"), *ROOT.glob(".github/workflows/*.yml")])
# The first major whose action.yml says node24. Runners no longer have Node 20.
FIRST_ON_NODE_24 = {"checkout": 5, "cache": 5, "upload-artifact": 6, "download-artifact": 7}


def name(path):
    return path.name


@pytest.mark.parametrize("path", [ROOT / "action.yml", *WORKFLOWS], ids=name)
def test_actions_run_on_the_runners_node_and_no_image_moves(path):
    file = yaml.safe_load(path.read_text())
    for job in file["jobs"].values() if "jobs" in file else [file["runs"]]:
        assert "latest" not in job.get("runs-on", "")
        for step in job["steps"]:
            if step.get("uses", "").startswith("actions/"):
                action, major = step["uses"].split("@v")
                assert int(major) >= FIRST_ON_NODE_24[action.split("/")[1]], step["uses"]


@pytest.mark.parametrize("path", WORKFLOWS, ids=name)
def test_a_disabled_schedule_takes_no_other_event_with_it(path):
    # YAML 1.1 reads the key `on` as true.
    events = set(yaml.safe_load(path.read_text())[True])
    assert "schedule" not in events or events <= {"schedule", "workflow_dispatch"}


@pytest.mark.parametrize("path", WORKFLOWS, ids=name)
def test_a_job_that_publishes_ends_before_its_token(path):
    default_minutes, token_minutes = 360, 24 * 60
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        if any("regress publish" in step.get("run", "") or "publish" in step.get("with", {}) for step in job["steps"]):
            assert job.get("timeout-minutes", default_minutes) <= token_minutes


@pytest.mark.parametrize("example", ["executorch", "inductor"])
def test_results_of_a_pull_request_stay_out_of_the_history(example):
    judge = yaml.safe_load((ROOT / "examples" / "github" / f"{example}.yml").read_text())["jobs"]["judge"]
    usual = {"executorch": "push", "inductor": "workflow_dispatch"}[example]
    assert [bool(holds(judge, {"github": {"event_name": "workflow_run", "event": {"workflow_run": {"event": event}}}}))
            for event in (usual, "pull_request")] == [True, False]
