"""A series that changes its key is one series to every command, from files and from a database."""

import random

import pytest
from conftest import ask, run, write

DB = ["--db", "h.db"]


def record(folder, latency, name="net", **settings):
    file = "-".join([name, *map(str, settings.values())])
    return write(f"{folder}/{file}.json", [{"benchmark": {"name": "suite", "extra_info": settings}, "model": {"name": name},
                                            "metric": {"name": "latency_ms", "benchmark_values": [latency]}}]).parent


def nights(settings_at, count=20, step_at=16):
    """Takes half as long again from `step_at`. Gives what `nightly` said of each night."""
    rng, told = random.Random(1), []
    for night in range(count):
        folder = record(f"r/gh{night}", (15 if night >= step_at else 10) * rng.gauss(1, 0.004), **settings_at(night))
        told.append(ask("nightly", folder, *DB, "--commit", f"c{night}", "--time", night + 1)["signals"])
    return told


def lengths(*source):
    return sorted(series["points"] for series in ask("detect", *source)["series"])


def test_a_harness_that_changes_a_default_hides_no_step_and_the_signal_names_the_setting():
    told = nights(lambda night: {"cudagraphs": "on" if night < 16 else "off"})
    [signal] = told[-1]
    assert (signal["kind"], signal["cause"], signal["start"], signal["end"]) == ("step", "unknown", "c15", "c16")
    assert {other["id"] for night in told for other in night} == {signal["id"]}
    assert "another cudagraphs" in signal["title"]
    assert lengths(*DB) == lengths("r") == [20]


@pytest.mark.parametrize("before, after", [("TRUE", "True"), ("200", "200.0")])
def test_another_spelling_of_a_value_is_no_cause(before, after):
    [signal] = nights(lambda night: {"fused": before if night < 16 else after})[-1]
    assert (signal["kind"], signal["cause"]) == ("step", "code") and "another" not in signal["title"]


def test_a_signal_keeps_its_id_when_its_series_later_changes_its_key():
    told = nights(lambda night: {"layout": "rows" if night < 20 else "tiles"}, count=24, step_at=12)
    assert [(signal["id"], signal["state"]) for signal in told[-1]] == [(told[18][0]["id"], "ongoing")]


def test_adding_an_old_run_again_changes_nothing():
    nights(lambda night: {"layout": "rows" if night < 6 else "tiles"}, count=10)
    before = ask("detect", *DB)
    run("history", "add", *DB, "r/gh2", "--commit", "c2", "--time", 3)
    assert ask("detect", *DB) == before


def test_two_settings_side_by_side_stay_two_series_when_one_stops():
    for night in range(10):
        for layout in ["rows"] * (night < 7) + ["tiles"] * (night > 3):
            record(f"r/gh{night}", 10 + night / 100, layout=layout)
        run("history", "add", *DB, f"r/gh{night}", "--commit", f"c{night}")
    assert lengths(*DB) == lengths("r") == [6, 7]


def phone(path, system, latency):
    return write(path, f"benchmark,device,os,latency_ms\nnet,Pixel 8,{system},{latency}\n")


@pytest.mark.parametrize("base", ["file", "database"])
def test_a_slowdown_after_an_upgrade_fails_the_gate(base):
    for night in range(8):
        run("history", "add", *DB, phone("base.csv", "Android 14", 10 + night / 100), "--commit", f"c{night}")
    sides = ["base.csv", "new.csv"] if base == "file" else ["new.csv", *DB]
    phone("new.csv", "Android 15", 20.1)
    [row] = ask("compare", *sides, "--fail-on", "regressed", code=1)["comparisons"]
    assert row["verdict"] == "regressed" and "Android 15" in row["note"]


@pytest.mark.parametrize("modules", [["a.py", "b.py"], ["a.py"]])
def test_a_budget_applies_whether_or_not_a_namesake_ran(modules):
    for side, mean in (("base", 0.999), ("new", 1.002)):
        write(side, {"benchmarks": [{"name": "test_load", "fullname": f"{module}::test_load", "stats": {"mean": mean}}
                                    for module in modules]})
    write("regress.yaml", {"benchmarks": [{"match": "test_load (a.py)", "budget": 1}]})
    rows = ask("compare", "base", "new", "--fail-on", "regressed", code=1)["comparisons"]
    assert [row["verdict"] for row in rows].count("regressed") == 1


def test_a_setting_that_is_taken_back_recovers_its_signal():
    rng = random.Random(2)
    for night in range(26):
        is_changed = 14 <= night < 19
        folder = record(f"r/gh{night}", (20 if is_changed else 10) * rng.gauss(1, 0.004), dtype="fp32" if is_changed else "fp16")
        run("nightly", folder, *DB, "--commit", f"c{night}", "--time", night + 1)
    assert [(signal["kind"], signal["state"]) for signal in ask("triage", *DB)["signals"]] == [("step", "recovered")]
    assert lengths(*DB) == lengths("r") == [26]


def test_one_early_night_under_the_new_name_hides_no_step():
    [signal] = nights(lambda night: {"layout": "tiles" if night == 8 or night >= 16 else "rows"})[-1]
    assert (signal["kind"], signal["start"], signal["end"]) == ("step", "c15", "c16")


@pytest.mark.parametrize("latency, code", [(2.5, 2), (10.5, 2), (40.5, 1)])
def test_another_count_lets_no_gate_pass_whatever_it_is_called(latency, code):
    run("compare", record("base", 10.5, experts=64), record("new", latency, experts=16), "--fail-on", "regressed", code=code)
