"""Which host a run had and in what state, and benchmarks that fail in most of their repeats."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from conftest import FIXTURES, MEASURE, Repo, ask, run, write

DB = ["--db", "h.db"]
CONDITIONS = ("host", "clock_mhz", "temperature_c", "throttled")
NVBENCH = FIXTURES / "written/nvbench.json"


def shown(path):
    [one] = ask("show", path)["runs"]
    return one


def conditions(one):
    return {name: value for name, value in one["environment"].items() if name in CONDITIONS}


def fixture(name):
    return json.loads((FIXTURES / name).read_text())


def stored():
    return json.loads(run("history", "export", *DB, "--format", "json").stdout)["history"]


@pytest.mark.parametrize("name, expected", [
    ("recorded/pytest-raw.json", {"host": "desk"}),
    ("recorded/google.json", {"host": "desk", "clock_mhz": "2445"}),
    ("recorded/exports/google.csv", {"clock_mhz": "2596"}),
    ("written/sweep.csv", {"host": "desk"}),
    ("written/nvbench.json", {"clock_mhz": "1395", "throttled": "no"}),
    ("written/serving.pytorch.json", {})])
def test_a_harness_gives_its_conditions(name, expected):
    assert conditions(shown(FIXTURES / name)) == expected


def test_pyperf_has_a_figure_for_each_core():
    document = fixture("recorded/pyperf.json")
    document["metadata"]["cpu_freq"] = "0-1=2400 MHz; 2=2600 MHz, 3=800 MHz"
    for process, degrees in zip(document["benchmarks"][0]["runs"], (50, 61, 70)):
        process["metadata"]["cpu_temp"] = f"coretemp:Core 0={degrees} C"
    assert conditions(shown(write("a.json", document))) == {"host": "desk", "clock_mhz": "2400", "temperature_c": "61"}


@pytest.mark.parametrize("seconds, throttled", [(0, "no"), (90, "yes")])
def test_a_phone_that_slept_to_cool_down_was_throttled(seconds, throttled):
    document = fixture("written/androidx.json")
    document["context"]["cpuMaxFreqHz"] = 2850000000
    document["benchmarks"][0]["thermalThrottleSleepSeconds"] = 0
    document["benchmarks"][1]["thermalThrottleSleepSeconds"] = seconds
    assert conditions(shown(write("a.json", document))) == {"clock_mhz": "2850", "throttled": throttled}


def test_fields_of_a_record_are_conditions_and_split_no_repeats():
    for repeat, clock in enumerate((1410, 1200, 1395)):
        extra = {"gpu_uuid": "GPU-1", "sm_clock_mhz": clock, "throttled": clock < 1300}
        write(f"gh1/{repeat}.json", {"machine_info": {"node": "desk"},
                                     "benchmarks": [{"name": "a", "stats": {"mean": 1 + repeat / 100}, "extra_info": extra}]})
    one = shown("gh1")
    assert one["environment"] == {"host": "GPU-1", "clock_mhz": "1395", "throttled": "yes"}
    assert [m["trials"] for m in one["measurements"]] == [3]


def test_a_servers_address_and_a_models_temperature_are_no_conditions():
    write("a.json", [{"benchmark": {"name": "s", "extra_info": {"args": {"host": "127.0.0.1", "temperature": heat}}},
                      "model": {"name": "m"}, "metric": {"name": "latency", "benchmark_values": [1]}} for heat in (0, 1)])
    one = shown("a.json")
    assert (one["environment"], len(one["measurements"])) == ({}, 2)


@pytest.mark.parametrize("figure", ["value", "latency_ms"])
@pytest.mark.parametrize("titles", ["host,clock_mhz,temperature_c,throttled", "Host Name,SM clock (MHz),GPU temp (°C),throttle_reasons",
                                    "env:hostname,env:clock_mhz,env:temp_c,env:throttled"])
def test_a_tables_columns_are_conditions(titles, figure):
    rows = [f"2026-01-0{night},b{b},gpu-{night % 2},{1410 - 15 * b - night},6{night},{'sw_power_cap' if night == b else 0},{b}.{night}\n"
            for night in (1, 2, 4) for b in (1, 2, 3)]
    write("a.csv", f"date,benchmark,{titles},{figure}\n" + "".join(rows))
    assert run("history", "add", *DB, "a.csv").stderr == ""
    assert [one["environment"] for one in stored()] == [
        dict(zip(CONDITIONS, values))
        for values in (("gpu-1", "1379", "61", "sw_power_cap"), ("gpu-0", "1378", "62", "sw_power_cap"), ("gpu-0", "1376", "64", "no"))]
    assert [(m["benchmark"], m["dimensions"]) for one in stored() for m in one["measurements"]] == [(f"b{b}", {}) for b in (1, 2, 3)] * 3
    assert ask("history", "add", *DB, "a.csv")["added"] == 0


def test_a_clock_has_the_decimal_mark_of_its_table():
    table = "benchmark;clock_mhz;temp_c;value\na;1.410;61,8;2,5\n"
    assert shown(write("a.csv", table))["environment"] == {"clock_mhz": "1410", "temperature_c": "62"}
    assert shown(write("a.csv", "benchmark;clock_mhz;value\na;1.410;2\n"))["environment"] == {}
    assert shown(write("a.csv", "benchmark,sm_clock,value\na,1.41 GHz,2\n"))["environment"] == {"clock_mhz": "1410"}


def test_a_series_that_was_stored_with_its_clock_in_its_name_goes_on():
    header = "date,benchmark,clock_mhz,value\n"
    write("regress.yaml", "columns: {clock_mhz: identity}\n")
    run("history", "add", *DB, write("old.csv", header + "2026-01-01,a,1410,1\n"))
    Path("regress.yaml").unlink()
    assert ask("history", "add", *DB, "old.csv")["added"] == 0
    run("history", "add", *DB, write("new.csv", header + "2026-01-02,a,1395,2\n"))
    assert [(series["dimensions"], series["points"]) for series in ask("detect", *DB)["series"]] == [({}, 2)]


def test_a_card_goes_before_its_host_unless_there_are_several():
    assert shown(write("a.csv", "benchmark,host,gpu_uuid,value\na,desk,GPU-1,1\nb,desk,GPU-1,2\n"))["environment"] == {"host": "GPU-1"}
    assert shown(write("a.csv", "benchmark,host,gpu_uuid,value\na,desk,GPU-1,1\nb,desk,GPU-2,2\n"))["environment"] == {"host": "desk"}


def test_a_run_from_several_hosts_has_none():
    write("a.csv", "benchmark,host,value\na,one,1\na,two,1.1\n")
    assert "did not use the column host" in run("show", "a.csv").stderr
    for host in ("one", "two"):
        write(f"gh1/{host}.csv", f"benchmark,host,value\na,{host},1\n")
    for one in (shown("a.csv"), shown("gh1")):
        assert (one["environment"], [m["trials"] for m in one["measurements"]]) == ({}, [2])


def test_a_clock_may_be_a_setting_or_a_result():
    sweep = shown(write("a.csv", "benchmark,clock_mhz,latency_ms\na,1200,2.1\na,1410,1.8\nb,1200,4.2\nb,1410,3.6\n"))
    assert (sweep["environment"], len(sweep["measurements"])) == ({}, 4)
    assert [m["value"] for m in shown(write("a.csv", "benchmark,clock_mhz\nadder,412.5\n"))["measurements"]] == [412.5]
    write("regress.yaml", "columns: {clock_mhz: result}\n")
    both = shown(write("a.csv", "benchmark,clock_mhz,latency_ms\na,1200,2.1\n"))
    assert (both["environment"], len(both["measurements"])) == ({}, 2)


def test_another_clock_is_no_other_environment():
    for name, clock in (("a.csv", 1410), ("b.csv", 1395)):
        write(name, f"benchmark,clock_mhz,temp_c,env:kernel,value\na,{clock},{clock // 20},{name},1\n")
    [note] = [note for note in ask("compare", "a.csv", "b.csv")["notes"] if "environment differs" in note]
    assert "kernel" in note


def test_nvbench():
    found = {(m["benchmark"], m["dimensions"].get("Elements"), m["metric"]): m for m in shown(NVBENCH)["measurements"]}
    assert {key: (m["value"], m["unit"], m["better"]) if m["status"] == "ok" else m["status"] for key, m in found.items()} == {
        ("add", str(2**20), "time"): (2.5e-5, "s", "lower"),
        ("add", str(2**20), "batch_time"): (2e-5, "s", "lower"),
        ("add", str(2**20), "items_per_second"): (4.194304e10, "items/s", "higher"),
        ("add", str(2**20), "bytes_per_second"): (3.3554432e11, "B/s", "higher"),
        ("add", str(2**24), "time"): (4e-4, "s", "lower"),
        ("add", str(2**28), "time"): "timeout",
        ("add", str(2**32), "time"): "skipped",
        ("add", str(2**36), "time"): "failed",
        ("plan", None, "time"): (0.003, "s", "lower")}
    assert found["add", str(2**20), "time"]["dimensions"] == {"device": "Sums 100", "T": "F32", "Elements": str(2**20)}


def test_nvbench_far_below_its_default_clock_was_throttled():
    assert conditions(shown(write("a.json", NVBENCH.read_text().replace('"0.9', '"0.8'))))["throttled"] == "yes"


@pytest.mark.parametrize("db", [[], DB])
@pytest.mark.parametrize("failures, told", [(2, []), (4, [("failure", ["b1"])])])
def test_failing_in_most_repeats_is_a_failure_in_a_history(db, failures, told):
    news = []
    for night in range(1, 13):
        for repeat in range(5):
            cells = ["failed" if b == 1 and night > 8 and repeat < failures else 100 + (night * 7 + repeat) % 5 / 10 for b in range(3)]
            write(f"r/gh{night}/{repeat}.csv", "benchmark,value,unit\n" + "".join(f"b{b},{cell},ms\n" for b, cell in enumerate(cells)))
        news += [signal for signal in ask("nightly", *db, "--benchmark-dir", f"r/gh{night}")["signals"] if signal["state"] == "new"]
    assert [(signal["kind"], [one["benchmark"] for one in signal["benchmarks"]]) for signal in news] == told
    assert {m["status"] for m in shown("r/gh12")["measurements"]} == {"ok"}
    run("history", "add", *DB, "r")
    assert ask("history", "add", *DB, "r")["added"] == 0


def test_run_stores_what_fails_in_most_runs_as_failed():
    Repo().commit()
    turns = Path("turns").absolute()
    script = f'echo >> {turns}; [ $(($(wc -l < {turns}) % 3)) = 0 ] && b=5 || b=failed; printf "benchmark,value\\na,5\\nb,$b\\n"'
    run("run", *DB, "--repo", "repo", "--run", script + ' > "$REGRESS_OUTPUT"')
    assert [m["status"] for m in stored()[0]["measurements"]] == ["ok", "failed"]


# Card 1 is busy while the file `busy` has its clock and its reasons. It knows one spelling of those, as a driver does.
NVIDIA_SMI = r"""#!/bin/sh
echo "$*" >> {folder}/asked
fields=index,uuid,driver_version,clocks.sm,temperature.gpu,utilization.gpu,clocks_{spelling}_reasons.active,name
[ "$*" = "--format=csv,noheader,nounits --query-gpu=$fields" ] || {{ echo 'Field is not a valid field to query.'; exit 2; }}
echo '0, GPU-aaaa, 550.54, 210, 30, 0, 0x0000000000000001, Sums 100'
if read -r clock reasons < {folder}/busy
then echo "1, GPU-bbbb, 550.54, $clock, 71, 98, $reasons, Sums 100"
else echo '1, GPU-bbbb, 550.54, 210, 31, 0, 0x0000000000000001, Sums 100'
fi
"""


def machine_with(script=NVIDIA_SMI, spelling="event"):
    write("bin/nvidia-smi", script.format(folder=Path.cwd(), spelling=spelling)).chmod(0o755)
    return {"PATH": f"{Path.cwd() / 'bin'}:{os.environ['PATH']}"}


def on_the_card():
    """A run that keeps the card as its commit's `card` says, until that was asked about twice."""
    asked, busy = Path("asked").absolute(), Path("busy").absolute()
    return f"cp card {busy}; : > {asked}; for i in $(seq 100); do [ $(wc -l < {asked}) -lt 2 ] || break; sleep .05; done; " \
           f"rm {busy}; {MEASURE}"


@pytest.fixture
def repo(monkeypatch):
    """Its second commit is slower, and so is its card."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    repo = Repo()
    repo.commit(level=100, card="1410 0x0000000000000000\n")
    repo.commit(level=130, card="1095 0x0000000000000024\n")
    return repo


COOL = {"gpu": "Sums 100", "driver": "550.54", "host": "GPU-bbbb", "clock_mhz": "1410", "temperature_c": "71", "throttled": "no"}
HOT = COOL | {"clock_mhz": "1095", "throttled": "sw_power_cap, sw_thermal_slowdown"}


def gpu_facts(one):
    return {name: value for name, value in one["environment"].items() if name not in ("cpu", "kernel")}


@pytest.mark.parametrize("spelling", ["event", "throttle"])
def test_run_records_the_busy_card(repo, spelling):
    done = run("run", "main~..main", *DB, "--repo", "repo", "--repeats", 1, "--run", on_the_card(), env=machine_with(spelling=spelling))
    assert [gpu_facts(one) for one in stored()] == [COOL, HOT] and "running" not in done.stderr


@pytest.mark.parametrize("visible, host", [("0", "GPU-aaaa"), ("GPU-aa", "GPU-aaaa"), ("0,-1,1", "GPU-aaaa"), ("", None)])
def test_only_visible_cards_count_and_an_idle_one_has_no_clock(repo, visible, host):
    write("busy", "1410 0x0000000000000004\n")
    run("run", *DB, "--repo", "repo", "--repeats", 1, "--run", f"sleep .3; {MEASURE}",
        env=machine_with() | {"CUDA_VISIBLE_DEVICES": visible})
    assert gpu_facts(stored()[0]) == ({"gpu": "Sums 100", "driver": "550.54", "host": host} if host else {})


@pytest.mark.parametrize("script", ["echo $$ > {folder}/pid; exec sleep 100", "echo $$ > {folder}/pid; echo No devices were found; exit 6"])
def test_a_broken_nvidia_smi_holds_nothing_up(repo, script):
    started = time.monotonic()
    done = run("run", *DB, "--repo", "repo", "--run", MEASURE, env=machine_with("#!/bin/sh\n" + script))
    assert time.monotonic() - started < 30 and "running" not in done.stderr and gpu_facts(stored()[0]) == {}
    state = Path(f"/proc/{Path('pid').read_text().strip()}/stat")
    assert not state.exists() or ") Z " in state.read_text()


def test_ab_notes_clocks_and_throttling(repo):
    flags = ["--repo", "repo", "--max-runs", 4, "--run", on_the_card()]
    notes = " ".join(ask("ab", "main~", "main", *flags, env=machine_with())["notes"])
    assert "The clock was 1410 MHz" in notes and "1095 MHz" in notes and notes.count("throttled in") == 1 and "sw_power_cap" in notes
    repo.commit(card="1395 0x0000000000000002\n")
    notes = " ".join(ask("ab", "main~2", "main", *flags, "--restart", env=machine_with())["notes"])
    assert "clock" not in notes and "throttled" not in notes


def test_bisect_logs_each_runs_conditions_and_its_journal_keeps_them(repo):
    flags = ["main~", "main", "--repo", "repo", "--run", on_the_card()]
    log = ask("bisect", *flags, env=machine_with())["log"]
    assert len(log) > 2 and [one["environment"] for one in log] == [HOT if one["value"] > 120 else COOL for one in log]
    shutil.rmtree("bin")
    assert ask("bisect", *flags)["log"] == log


def test_run_keeps_the_conditions_that_the_harness_wrote(repo):
    run("run", *DB, "--repo", "repo", "--run", f'cp {NVBENCH} "$REGRESS_OUTPUT"', env={"CUDA_VISIBLE_DEVICES": ""})
    assert gpu_facts(stored()[0]) == {"clock_mhz": "1395", "throttled": "no"}
