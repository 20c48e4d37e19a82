"""A score is judged by its questions, in every command."""

import json
import math
import random

import pytest
from conftest import Repo, ask, run, write

GATE = ["--fail-on", "regressed"]
QUESTIONS = 1319


def evaluation(folder, lost=0, gained=0, samples=True):
    """As lm-evaluation-harness writes it. Of the 990 right answers, the first are lost, and of the others the first are gained."""
    answers = [lost <= i < 990 + gained for i in range(QUESTIONS)]
    share = sum(answers) / QUESTIONS
    write(f"{folder}/results_1.json", {
        "results": {"sums": {"acc,none": share, "acc_stderr,none": math.sqrt(share * (1 - share) / (QUESTIONS - 1))}},
        "higher_is_better": {"sums": {"acc": True}}, "n-samples": {"sums": {"effective": QUESTIONS}}})
    if samples:
        lines = [json.dumps({"doc_id": i, "filtered_resps": [], "acc": float(right)}) + "\n" for i, right in enumerate(answers)]
        random.Random(lost).shuffle(lines)
        write(f"{folder}/samples_sums_1.jsonl", "".join(lines))
    return folder


def test_pairing_shows_what_the_sampling_errors_cannot():
    [row] = ask("compare", evaluation("a"), evaluation("b", 70, 30), *GATE, code=1)["comparisons"]
    assert row["note"] == "of 1319 questions, 70 got worse and 30 better"
    # McNemar's test, corrected for continuity: a chi-square of 39 ** 2 / 100.
    assert row["p_value"] == pytest.approx(math.erfc(3.9 / math.sqrt(2)), rel=1e-3)
    [row] = ask("compare", evaluation("c", samples=False), evaluation("d", 70, 30, samples=False), *GATE)["comparisons"]
    # The z test of two shares gives 0.078.
    assert row["verdict"] == "inconclusive" and row["p_value"] == pytest.approx(0.078, abs=0.002)
    run("compare", "a", evaluation("e", 70, 55), *GATE)


@pytest.mark.parametrize("header, cell, code", [("questions,", "1319,", 1), ("questions,", "40,", 2), ("", "", 2)])
def test_a_table_may_say_how_many_questions_there_were(header, cell, code):
    for side, share in (("a", 0.95), ("b", 0.85)):
        write(f"{side}.csv", f"benchmark,{header}accuracy\nsums,{cell}{share}\n")
    run("compare", "a.csv", "b.csv", *GATE, code=code)


def test_speed_that_is_bought_with_accuracy_is_one_verdict():
    for side, ms in ((evaluation("a"), 80.5), (evaluation("b", 150, 10), 40.5)):
        write(f"{side}/speed.csv", f"benchmark,time_ms\ndecode,{ms}\n")
    found = ask("compare", "a", "b", *GATE, code=1)
    assert found["trade"].startswith("This change buys speed with accuracy. Faster: decode")
    assert found["trade"] in run("compare", "a", "b").stdout and ask("compare", "b", "a")["trade"] is None


def test_ab_and_bisect_take_it():
    repo = Repo()
    commits = []
    for flips in [(0, 0), (9, 7), (9, 7), (70, 30), (70, 30), (72, 31)]:
        evaluation("repo/out", *flips)
        commits.append(repo.commit())
    flags = ["--repo", "repo", "--run", 'cp -r out "$REGRESS_OUTPUT"']
    for _ in "measured", "replayed":
        [row] = ask("ab", commits[0], commits[3], *flags, *GATE, "--min-effect", 5, code=1)["comparisons"]
        assert "70 got worse" in row["note"]
    run("ab", commits[0], commits[1], *flags, *GATE)
    assert [one["commit"] for one in ask("bisect", commits[0], commits[5], *flags)["culprits"]] == [commits[3]]


@pytest.mark.parametrize("lost, signals", [(40, 1), (12, 0)])
def test_nightly_tells_what_is_beyond_the_sampling_error(lost, signals):
    for number in range(20):
        evaluation(f"r/gh{number}", lost * (number >= 15) + number % 3, samples=False)
    assert len([one for one in ask("nightly", "r/gh19")["signals"] if one["state"] != "suspected"]) == signals
