import gzip
import os
import resource
import subprocess
import zipfile
from pathlib import Path

import pytest
from conftest import FIXTURES, REGRESS, ask, result_file, run, write, write_nights

RAW = (FIXTURES / "recorded" / "pytest-raw.json").read_text()


def cap(limit, size):
    return lambda: resource.setrlimit(limit, (size, size))


@pytest.mark.parametrize("content, cause", [
    (RAW[:-900], "ends in the middle of benchmarks[1]"), ("", "is empty"), ("Dear diary", "not in a known result format"),
    ('{"benchmarks":\n [}', "line 2, column 3"), ("[" * 100_000, "nested deeper"), (b"\x7fELF\1\0\0\5\0", "binary"),
    ({"benchmarks": [{"name": "x" * 5000, "stats": {"mean": 1}}]}, "longer than the limit")], ids=range(7))
def test_a_bad_file_is_named_with_its_cause(content, cause):
    message = run("show", write("bad.json", content), code=2).stderr
    assert "bad.json" in message and cause in message


@pytest.mark.skipif(bool(os.environ.get("REGRESS_SANITIZE")), reason="sanitizers reserve more address space than the cap")
def test_input_past_a_limit_is_refused_within_a_gigabyte():
    with open("huge.json", "wb") as file:
        file.truncate(2**32)
    write("bomb.gz", gzip.compress(b" " * 2**24) * 200)
    write("laughs.yaml", "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(50)))
    for args in (["huge.json"], ["bomb.gz"], ["x", "--settings", "laughs.yaml"]):
        assert "limit" in run("show", *args, code=2, preexec_fn=cap(resource.RLIMIT_AS, 2**30)).stderr


def test_archives_write_nothing_and_link_loops_end():
    Path("in").mkdir()
    with zipfile.ZipFile("in/a.zip", "w") as archive:
        archive.writestr("../escaped.json", RAW)
        archive.writestr("run.json", RAW)
    Path("in/loop").symlink_to("..")
    assert ask("show", "in")["runs"]
    assert os.listdir() == ["in"]


def test_a_full_disk_leaves_the_old_output_and_the_history():
    nights = write_nights(30, [], 0)
    write("index.html", "old")
    run("report", "results", "--out", "index.html", code=3, preexec_fn=cap(resource.RLIMIT_FSIZE, 1000))
    assert Path("index.html").read_text() == "old" and sorted(os.listdir()) == ["index.html", "results"]
    run("history", "add", "--db", "h.db", nights[0])
    run("history", "add", "--db", "h.db", "results", code=3, preexec_fn=cap(resource.RLIMIT_FSIZE, os.path.getsize("h.db")))
    assert len(ask("history", "list", "--db", "h.db")["runs"]) == 1


def test_a_closed_pipe_exits_3():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([REGRESS, "show", write("a.json", RAW)], stdout=writer, stderr=subprocess.DEVNULL).returncode == 3


def test_names_cannot_steer_the_terminal_or_actions():
    name = "::error::x\x1b[2J\n::stop-commands::y ##[group]"
    result_file("a.json", {name: 1}), result_file("b.json", {name: 3})
    done = run("compare", "a.json", "b.json", env={"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": "out"})
    assert "\x1b" not in done.stdout + done.stderr and "##[" not in done.stdout + done.stderr
    commands = [line for line in (done.stdout + done.stderr).splitlines() if line.strip().startswith("::")]
    assert len(commands) == 1 and commands[0].startswith("::warning title=Regression::")
    assert Path("out").read_text() == "regressed=1\nsummary=1 regressed\n"


@pytest.mark.parametrize("args, words", [
    (["compar"], "Did you mean 'compare'"), (["compare", "a", "b", "--failon", "x"], "Did you mean '--fail-on'"),
    (["show", "x", "--settings", "s.yaml"], "s.yaml: line 2: 'min_efect' is not a known key\n  Did you mean 'min_effect'")])
def test_a_slip_gets_a_suggestion(args, words):
    write("s.yaml", "run: x\nmin_efect: 2\n")
    assert words in run(*args, code=2).stderr
