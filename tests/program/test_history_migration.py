"""One history as each release stored it. It has two signals, and was pruned, renamed, marked, muted and decided."""

import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from conftest import FIXTURES, ask, night, run

STORED = FIXTURES / "stored"


def level(b, number):
    return 1.3 if b < 2 else 1


def lay_out(name, db):
    if name.endswith("bundle"):
        subprocess.run(["git", "clone", "-q", "--mirror", STORED / name, "origin.git"], check=True)
        subprocess.run(["git", "init", "-q", "repo"], check=True)
        sync("pull", db)
    else:
        shutil.copy(STORED / name, db)


def sync(verb, db):
    return run("history", verb, "--db", db, "--repo", "repo", "--remote", Path("origin.git").absolute())


def check(db):
    runs = ask("history", "list", "--db", db)["runs"]
    assert [(one["id"], one["bad"], one["measurements"]) for one in runs] == [
        (f"gh{n}", "fan" if n == 9 else None, 4) for n in range(3, 25) if n != 5]
    series = ask("detect", "--db", db)["series"]
    assert {one["benchmark"]: one["points"] for one in series} == dict.fromkeys(["renamed", "b1", "b2", "b3"], 20)
    signals = ask("triage", "--db", db)["signals"]
    assert {s["id"]: (s["state"], s["end"], s["benchmarks"][0]["benchmark"], s["decision"]) for s in signals} == {
        "be6102e5c2": ("ongoing", "c14", "renamed", {"verdict": "accepted", "reason": "known", "issue": "812", "culprit": "c14"}),
        "34c0739185": ("ongoing", "c20", "b1", None)}
    assert "muted until 2099-01-01: flaky" in run("triage", "--db", db).stdout


@pytest.mark.parametrize("name", ["history-2-edited.sqlite", "history-ref-1-edited.bundle", "history-3.sqlite", "history-ref-2.bundle",
                                  "history-4.sqlite", "history-ref-3.bundle", "history-5.sqlite"])
def test_it_opens_whole_and_tells_nothing_again(name):
    lay_out(name, "h.db")
    before = Path("h.db").read_bytes()
    check("h.db")
    assert Path("h.db").read_bytes() == before
    ask("nightly", "--db", "h.db")
    check("h.db")
    folder = night(25, level, range(4))
    (folder / "a.csv").write_text((folder / "a.csv").read_text().replace("b0", "renamed"))
    assert [s["state"] for s in ask("nightly", folder, "--db", "h.db", "--branch", "main")["signals"]] == ["ongoing"] * 2


def test_the_fifth_format_keeps_what_a_reader_declared():
    lay_out("history-5-meanings.sqlite", "h.db")
    run("history", "export", "--db", "h.db", "--format", "json", "--out", "all.json")
    found = {(m["metric"], m["sort"], m["better"]) for m in ask("show", "all.json")["runs"][0]["measurements"]}
    assert found == {("exact_match", "check", "higher"), ("word_perplexity", "check", "lower")}


def test_a_signal_of_the_second_format_outlives_its_runs():
    lay_out("history-2-edited.sqlite", "h.db")
    run("history", "prune", "--db", "h.db", "--keep", 3)
    changes = {s["id"]: round(s["benchmarks"][0]["change"], 1) for s in ask("nightly", "--db", "h.db")["signals"]}
    assert changes["be6102e5c2"] == changes["34c0739185"] == 0.3


def test_a_run_keeps_its_number():
    lay_out("history-2-edited.sqlite", "h.db")
    run("history", "prune", "--db", "h.db", "--keep", 100)
    assert all(one["id"] == f"gh{one['number']}" for one in ask("history", "list", "--db", "h.db")["runs"])


@pytest.mark.parametrize("order", [["stale.db", "kept.db", "new.db"], ["new.db", "kept.db", "stale.db"]])
def test_clones_migrate_apart_and_a_stale_one_brings_nothing_back(order):
    lay_out("history-ref-1-edited.bundle", "new.db"), lay_out("history-2-stale.sqlite", "stale.db")
    lay_out("history-2-edited.sqlite", "kept.db")
    for db in order * 2:
        sync("push", db)
    for db in order:
        check(db)
    run("history", "remove", "gh4", "--db", "new.db")
    lay_out("history-2-edited.sqlite", "late.db")
    sync("push", "new.db"), sync("push", "late.db")
    assert len(ask("history", "list", "--db", "late.db")["runs"]) == 20


def records(db):
    return sorted(sqlite3.connect(db).execute("SELECT digest FROM records"))


def test_clones_that_measure_old_figures_apart_have_nothing_to_exchange():
    lay_out("history-ref-2-unmeasured.bundle", "pulled.db"), lay_out("history-3-unmeasured.sqlite", "kept.db")
    run("history", "prune", "--db", "kept.db", "--keep", 100)
    migrated = records("kept.db")
    assert migrated == records("pulled.db")
    for db in ["kept.db", "pulled.db"]:
        sync("push", db)
        assert records(db) == migrated
    assert subprocess.check_output(["git", "-C", "origin.git", "show", "refs/regress/history:regress-history"]) == b"3\n"


def test_measuring_old_figures_outweighs_no_later_change():
    lay_out("history-ref-2-unmeasured.bundle", "busy.db")
    for number in range(27, 34):
        signals = ask("nightly", night(number, lambda b, n: 1), "--db", "busy.db")["signals"]
    lay_out("history-3-unmeasured.sqlite", "late.db")
    sync("push", "late.db"), sync("push", "busy.db"), sync("pull", "late.db")
    assert signals and records("late.db") == records("busy.db")
    [signal] = [s for s in ask("triage", "--db", "late.db")["signals"] if s["id"] == "f67bd1582f"]
    assert signal["state"] == "recovered"


def test_a_damaged_run_does_not_stop_the_migration():
    lay_out("history-3.sqlite", "h.db")
    with sqlite3.connect("h.db") as database:
        database.execute("UPDATE parts SET details = x'00' WHERE run = (SELECT number FROM runs WHERE id = 'gh4')")
    check("h.db")
    run("history", "remove", "gh4", "--db", "h.db")
    assert database.execute("PRAGMA user_version").fetchone() == (5,)
