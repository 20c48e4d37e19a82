"""Whether a signal is fixed, and what changed since a release."""

from pathlib import Path

import pytest
from conftest import Repo, ask, night, run, write

MEASURE = 'printf "benchmark,unit,value\\nb1,s,$(cat level).$(($$ % 97))\\nb2,s,$$\\n" >"$REGRESS_OUTPUT"'


def history(count=20, first_slow=14, measure=MEASURE):
    repo = Repo()
    commits = repo.line(count, first_slow)
    write("regress.yaml", {"repo": "repo", "run": measure, "keep_builds": True})
    nights = [night(n, lambda b, n: 1.3 if b == 1 and n >= first_slow else 1, commit=commits[n]) for n in range(count)]
    run("history", "add", "--db", "h.db", *nights[:-1])
    [signal] = ask("nightly", "--db", "h.db", "--benchmark-dir", nights[-1], "--out", "b.yaml")["signals"]
    return repo, commits, signal["id"]


@pytest.mark.parametrize("level, outcome", [(100, "fixed"), (90, "fixed"), (112, "partly_fixed"), (130, "not_fixed")])
def test_a_revision_is_tested_against_both_ends_of_a_signal(level, outcome):
    repo, _, signal = history()
    repo.commit(level=level)
    fix = ask("ab", "--signal", signal, "--db", "h.db", "--fail-on", "regressed", code=int(level > 100))["fix"]
    [row] = fix["benchmarks"]
    assert (fix["outcome"], row["benchmark"], row["remaining"]) == (outcome, "b1", pytest.approx(level / 100 - 1, abs=0.015))


def test_a_machine_that_never_shows_the_change_fixes_nothing_and_its_bisection_is_recorded():
    _, _, signal = history(measure=MEASURE.replace("$(cat level)", "100"))
    assert ask("ab", "--signal", signal, "main", "--db", "h.db")["fix"]["outcome"] == "unclear"
    run("bisect", "b.yaml", "--db", "h.db", code=1)
    assert "The change did not reproduce" in run("triage", "--db", "h.db").stdout


def test_fixed_warns_only_while_the_newest_results_show_the_change():
    repo, _, signal = history()
    fixed = ["triage", "fixed", signal, "--db", "h.db", "--reason", "reverted"]
    assert "still show this signal: b1 is 2.58 s, against 2.00 s" in run(*fixed).stderr
    run(*fixed, "--undo")
    run("nightly", "--db", "h.db", "--benchmark-dir", night(20, lambda b, n: 1, commit=repo.commit()))
    assert "warning" not in run(*fixed).stderr


def test_another_series_of_the_benchmark_settles_no_suspicion():
    commits = Repo().line(16, 15)
    for n, commit in enumerate(commits):
        write(f"gh{n}/a.csv", "commit,benchmark,device,unit,value\n" + "".join(
            f"{commit},b{b},tablet,s,{(1.3 if (b, n) == (1, 15) else 1) + (n * 7 + b) % 5 / 500}\n" for b in range(6)))
    for device, state in (("phone", "suspected"), ("tablet", "new")):
        table = f"benchmark,device,unit,value\\nb1,{device},s,$(cat level).$(($$ % 97))\\nb2,tablet,count,$(cat level)\\n"
        write("regress.yaml", {"repo": "../repo", "keep_builds": True, "run": f'printf "{table}" >"$REGRESS_OUTPUT"'})
        Path(device).mkdir()
        Path("regress.yaml").rename(f"{device}/regress.yaml")
        run("history", "add", "--db", f"{device}/h.db", *[f"gh{n}" for n in range(15)])
        signals = ask("nightly", "--db", "h.db", "--benchmark-dir", "../gh15", "--confirm", cwd=device)["signals"]
        assert [one["state"] for one in signals] == [state]


def test_two_revisions_are_compared_from_the_history_alone():
    repo, commits, _ = history()
    repo.git("tag", "-a", "-m", "v1", "v1", commits[9])
    repo.git("tag", "v0", commits[3])
    repo.commit(), repo.commit()
    flags = ["--db", "h.db", "--repo", "repo"]
    report = ask("compare", "v1", "main", *flags, "--fail-on", "regressed", code=1)
    first, *others = report["comparisons"]
    assert (first["benchmark"], first["trials"], first["change"]) == ("b1", [10, 6], pytest.approx(0.3, abs=0.015))
    assert {row["verdict"] for row in others} == {"unchanged"} and "lacks 2 commits" in report["notes"][0]
    assert ask("compare", "main", "v1", *flags)["comparisons"][0]["verdict"] == "improved"
    assert {row["verdict"] for row in ask("compare", "v0", "gh9", *flags)["comparisons"]} == {"unchanged"}
    assert "the same run" in run("compare", "main~", "main", *flags, code=2).stderr
    assert "'v9' is no file" in run("compare", "v9", "main", *flags, code=2).stderr


def test_a_tag_names_a_run():
    repo, commits, _ = history()
    repo.git("tag", "-a", "-m", "v1", "v1", commits[9])
    flags = ["v1", "--db", "h.db", "--repo", "repo"]
    assert [one["commit"] for one in ask("history", "show", *flags)["runs"]] == [commits[9]]
    assert commits[9] in run("history", "export", "v1", "--db", "../h.db", cwd="repo").stdout
    assert "Run 10 is left out" in run("triage", "bad-run", *flags, "--reason", "hot").stderr
    assert [one["id"] for one in ask("history", "remove", *flags)["runs"]] == ["gh9"]


def test_a_spike_is_no_level_and_no_level_hides_a_newest_run_that_is_the_first_of_its_size():
    def level(b, n):
        return 3 if (b, n) in {(1, 12), (2, 15), (3, 5), (3, 19), (4, 19)} else 1
    run("history", "add", "--db", "h.db", *[night(n, level) for n in range(20)])

    def notable(end):
        rows = ask("compare", "c9", end, "--db", "h.db")["comparisons"]
        return {row["benchmark"]: (row["verdict"], round(row["change"], 1)) for row in rows if row["verdict"] != "unchanged"}
    assert notable("c15")["b2"] == ("inconclusive", 0) and "b1" not in notable("c15")
    assert notable("c19") == {"b3": ("inconclusive", 0), "b4": ("inconclusive", 2)}


def test_a_revision_is_judged_by_its_own_ancestors_on_any_branch():
    repo = Repo()
    trunk = repo.line(8, 99)
    repo.git("checkout", "-qb", "release")
    side = [repo.commit(id=f"side {i}") for i in range(5)]
    repo.git("checkout", "-q", "main")
    trunk.append(repo.commit())
    flags = ["--db", "h.db", "--repo", "repo"]
    run("history", "add", *flags[:2], *[night(n, lambda b, n: 1, commit=commit) for n, commit in enumerate(trunk[:8])])
    run("history", "add", *flags[:2], night(20, lambda b, n: 1, commit=trunk[8]), "--branch", "main")
    slow = [night(10 + n, lambda b, n: 1.5 if b == 1 else 1, commit=commit) for n, commit in enumerate(side[:4])]
    for folder, branch in zip(slow, ["", "release", "release", "release"]):
        run("history", "add", *flags[:2], folder, "--branch", branch)
    flags += ["--branch", "main"]
    assert ask("compare", trunk[5], "release", *flags)["comparisons"][0]["change"] == pytest.approx(0.5, abs=0.02)
    assert {row["verdict"] for row in ask("compare", trunk[5], "main", *flags)["comparisons"]} == {"unchanged"}


@pytest.mark.parametrize("nights", [1, 2, 3, 4, 6])
def test_a_slower_suite_fails_the_gate_however_long_it_has_lasted(nights):
    run("history", "add", "--db", "h.db", *[night(n, lambda b, n: 1.5 if n >= 20 - nights else 1) for n in range(20)])
    # One night may be a bad one, so the gate neither passes nor blames it.
    verdict, code = ("inconclusive", 2) if nights == 1 else ("regressed", 1)
    run("compare", "c9", "c19", "--db", "h.db", "--fail-on", "regressed", code=code)
    rows = ask("compare", "c9", "c19", "--db", "h.db")["comparisons"]
    assert all(row["verdict"] == verdict and row["change"] == pytest.approx(0.5, abs=0.04) for row in rows)


def test_a_short_history_that_swings_shows_no_change_and_a_drift_does():
    run("history", "add", "--db", "short.db", *[night(n, lambda b, n: 1 + 0.4 * (n % 2) if b == 0 else 1) for n in range(4)])
    assert "regressed" not in {row["verdict"] for row in ask("compare", "c0", "c3", "--db", "short.db")["comparisons"]}
    run("history", "add", "--db", "long.db", *[night(n, lambda b, n: {0: 1.02 ** n, 1: 1 + (n > 0)}.get(b, 1)) for n in range(30)])
    assert {row["benchmark"] for row in ask("compare", "c0", "c20", "--db", "long.db")["comparisons"]
            if row["verdict"] == "regressed"} == {"b0", "b1"}
    row = ask("compare", "c10", "c20", "--db", "long.db")["comparisons"][0]
    assert (row["verdict"], row["change"]) == ("regressed", pytest.approx(1.02 ** 10 - 1, abs=0.05))
