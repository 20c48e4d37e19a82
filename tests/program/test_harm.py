"""The order of signals, their titles, and their likely causes."""

import random
from datetime import date, timedelta

import pytest
from conftest import ask, night, write


def history(nights, rows):
    """A table of the (machine, benchmark, metric, unit, level) rows of each night. Only counts have no noise."""
    rng = random.Random(1)
    lines = [f"{date(2025, 1, 1) + timedelta(n)},c{n},{machine},{name},{metric},{unit},"
             f"{level * rng.gauss(1, 0.004 * (unit != 'count')):.5g}\n"
             for n in range(nights) for machine, name, metric, unit, level in rows(n)]
    return write("all.csv", "time,commit,machine,benchmark,metric,unit,value\n" + "".join(lines))


def times(level, machines=("a",), count=12):
    return lambda n: [(machine, f"b{b}", "time", "s", level(b, n)) for machine in machines for b in range(count) if level(b, n)]


def standing(*args):
    return [signal for signal in ask("nightly", *args)["signals"] if signal["state"] in ("new", "ongoing") and signal["kind"] == "step"]


@pytest.mark.parametrize("nights", [21, 22, 25])
def test_a_count_hides_no_time_even_on_the_night_of_the_issue(nights):
    def rows(n):
        return [row for name in ("bert", "resnet", "vit") for is_slow in [name == "bert" and n >= 20]
                for row in [("a", name, "compile_time", "s", 60 if is_slow else 40), ("a", name, "graph_breaks", "count", 3 * is_slow)]]
    [signal] = standing(history(nights, rows))
    assert signal["title"].startswith("bert compile_time") and signal["title"].endswith("bert graph_breaks +3")
    assert [round(b["after"]) for b in signal["benchmarks"]] == [60, 3]


def test_another_benchmarks_spike_does_not_join_a_count():
    def rows(n):
        return [row for name in ("bert", "resnet", "vit") for row in [
            ("a", name, "compile_time", "s", 48 if name == "vit" and n == 20 else 40),
            ("a", name, "graph_breaks", "count", 3 * (name == "bert" and n >= 20))]]
    [signal] = standing(history(21, rows))
    assert [b["metric"] for b in signal["benchmarks"]] == ["graph_breaks"]


@pytest.mark.parametrize("steps, order", [
    ({0: (30, 1.5), 1: (36, 1.1)}, ["c30", "c36"]),  # size
    ({0: (36, 1.25), 1: (32, 1.2), 2: (32, 1.2), 3: (32, 1.2), 4: (32, 1.2)}, ["c32", "c36"]),  # breadth
    ({0: (18, 1.25), 1: (38, 1.2)}, ["c38", "c18"]),  # recency
])
def test_the_most_harm_comes_first(steps, order):
    path = history(45, times(lambda b, n: steps[b][1] if b in steps and n >= steps[b][0] else 1))
    assert [signal["end"] for signal in standing(path)] == order


def test_what_is_mended_or_retired_does_no_harm_and_leads_no_title():
    def level(b, n):
        return 1 if n < 20 else {0: 4 if n < 26 else 1, 1: 3 * (n < 26), 2: 1.1, 3: 1 if n < 22 else 1.3}.get(b, 1)
    first, second = standing(history(40, times(level)))
    assert first["title"].startswith("b3") and second["title"].startswith("b2 (a) got worse: +")


@pytest.mark.parametrize("machines, cause", [("a", "unknown"), ("ab", "code")])
def test_only_a_second_machine_puts_a_whole_suites_step_down_to_the_code(machines, cause):
    path = history(26, times(lambda b, n: 1.2 if n >= 20 else 1, machines))
    assert [one["cause"] for one in standing(path) + ask("detect", path)["causes"]] == [cause] * 2


def test_new_hardware_excuses_no_change_in_one_benchmark_of_many():
    folders = [night(n, lambda b, n: 1.3 if b == 0 and n >= 20 else 1, cpu="new" if n >= 20 else "old") for n in range(1, 23)]
    [signal] = standing(folders[-1])
    assert (signal["cause"], signal["environment"]) == ("unknown", [{"name": "cpu", "before": "old", "after": "new"}])


@pytest.mark.parametrize("first_slow", [3, 5, 20, 23])
def test_a_whole_suites_step_near_either_end_of_a_history_is_put_at_its_own_commits(first_slow):
    [cause] = ask("detect", history(26, times(lambda b, n: 1.2 if n >= first_slow else 1)))["causes"]
    assert (cause["start"], cause["end"], len(cause["benchmarks"])) == (f"c{first_slow - 1}", f"c{first_slow}", 12)


def test_a_suites_title_names_a_benchmark_that_moved_far_more():
    path = history(26, times(lambda b, n: 1 if n < 20 else 100 if b == 3 else 1.2))
    [signal] = standing(path)
    assert signal["title"].startswith("The whole suite got worse: +") and " b3 ×" in signal["title"] and signal["cause"] == "code"


def test_a_machine_that_moved_a_little_is_not_called_unchanged():
    sizes = {"a": 1.4, "b": 1.04, "c": 1}
    path = history(23, lambda n: [(machine, f"b{b}", "time", "s", size if b == 0 and n >= 20 else 1)
                                  for machine, size in sizes.items() for b in range(6)])
    [signal] = standing(path)
    assert [one["machine"] for one in signal["machines"] if one["outcome"] == "unchanged"] == ["c"]


def test_a_step_within_a_pools_spread_is_not_put_down_to_the_code():
    is_fast = [n < 60 and random.Random(n).random() < 0.4 for n in range(64)]

    def cause(size, rare):
        def level(b, n):
            return (1 if is_fast[n] else 1.3 - 0.05 * (b % 5)) * (size if b == 0 and (n >= 60 or n in rare) else 1)
        path = history(64, times(level))
        return [signal["cause"] for signal in standing(path)]
    # The other benchmarks show that no fast runner came. But they would not show a kind that moves b0 alone.
    assert (cause(3, []), cause(0.8, []), cause(0.6, [26, 33])) == (["code"], ["code"], ["unknown"])
