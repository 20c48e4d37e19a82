"""`regress ab` where people use hyperfine."""

import pytest
from conftest import MEASURE, Repo, ask, run, write

REPORT = 'awk "BEGIN {{ srand($$); print {} * (1 + (rand() - 0.5) / 5), \\"ms\\" }}" >"$REGRESS_OUTPUT"'


def test_two_commands_need_no_repository(tmp_path):
    [row] = ask("ab", "sleep 0.01", "sleep 0.1", "--max-runs", 20)["comparisons"]
    assert row["verdict"] == "regressed" and row["trials"] == [10, 10] and not list(tmp_path.iterdir())
    assert "not found" in run("ab", "true", "no-such-program", code=3).stderr


def test_a_revision_with_a_slip_is_not_run():
    Repo().commit()
    assert "touch ran" in run("ab", "HEAD", "touch ran", "--settings", write("s.yaml", "run: 'true'").absolute(), cwd="repo", code=2).stderr


@pytest.mark.parametrize("precision", [2, 6])
def test_runs_go_on_to_the_wanted_precision(precision):
    [row] = ask("ab", REPORT.format(100), REPORT.format(130), "--precision", precision)["comparisons"]
    low, high = row["interval"]
    assert (1 + high) / (1 + low) <= 1.01 * (1 + precision / 100) ** 2 and row["change"] == pytest.approx(0.3, abs=precision / 25)


def test_bare_ab_tests_the_working_tree():
    repo = Repo()
    repo.commit(level=100, **{"regress.yaml": f"run: >-\n  {MEASURE}\n"})
    write("repo/level", "150")
    [row] = ask("ab", cwd="repo")["comparisons"]
    assert row["verdict"] == "regressed" and 0.35 < row["interval"][0] and repo.git("status", "--porcelain") == "M level"
