import json
import math
import os
import random
import subprocess
from datetime import date, timedelta
from pathlib import Path

import pytest
from mock_github import GitHub

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "data" / "fixtures"
REGRESS = os.environ.get("REGRESS", str(ROOT / "build" / "regress"))
NO_SKIPS = os.environ.get("REGRESS_NO_SKIPS") == "1"
# Shorter tests take the sanitizers through the same code.
many_nights = pytest.mark.unsanitized


def git_version():
    return tuple(map(int, subprocess.check_output(["git", "--version"], text=True).split()[2].split(".")[:2]))


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: left to the release build")
    config.addinivalue_line("markers", "new_git: needs git 2.48, which .ci/run brings for a step of its own")


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests that another step of .ci/run runs."""
    elsewhere = {"unsanitized": os.environ.get("REGRESS_SANITIZE"), "new_git": git_version() < (2, 48)}
    left_out = [item for item in items if any(elsewhere.get(marker.name) for marker in item.iter_markers())]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A machine that lacks something may skip a test, or a whole file. CI may not."""
    report = (yield).get_result()
    if report.skipped and NO_SKIPS:
        report.outcome, report.longrepr = "failed", f"REGRESS_NO_SKIPS=1 forbids this: {report.longrepr}"


pytest_make_collect_report = pytest_runtest_makereport


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test runs in an empty folder, outside Actions, with a git identity of its own."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "GIT_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "tests")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tests@example.invalid")


@pytest.fixture
def hub():
    server = GitHub()
    yield server
    server.shutdown()


@pytest.fixture
def elsewhere():
    """Another host, which must never get a token."""
    server = GitHub()
    yield server
    server.shutdown()


def run(*args, code=0, env=None, **more):
    done = subprocess.run([REGRESS, *map(str, args)], capture_output=True, text=True, timeout=300,
                          env={**os.environ, **(env or {})}, **more)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def ask(*args, **more):
    return json.loads(run(*args, "--format", "json", **more).stdout)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else (
        content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def result_file(path, levels, commit=None, seed=0, noise=0.004):
    """One process's results, in the shape that TorchBench writes."""
    rng = random.Random(f"{path}{seed}")
    entries = []
    for name, level in levels.items():
        luck = level * rng.gauss(1, noise)
        data = [luck * rng.gauss(1, 0.002) * (1.5 if i == 0 else 1) for i in range(12)]
        entries.append({"name": name, "stats": {"mean": sum(data) / len(data), "data": data}})
    info = {"pytorch_git_version": commit, "pytorch_version": f"2.0.dev{seed}"} if commit else {}
    return write(path, {"machine_info": info, "benchmarks": entries})


def write_nights(count, slow, first_slow, commits=None, last_slow=10**6):
    """Nights gh95, gh96, ... of twelve benchmarks and `slow`, which take 20% longer for a stretch."""
    for night in range(count):
        levels = {f"test_eval[net{i // 2}-{('cpu', 'cuda')[i % 2]}-eager]": 0.01 * (i + 1) for i in range(12)}
        levels |= dict.fromkeys(slow, 1.2 if first_slow <= night <= last_slow else 1.0)
        result_file(f"results/gh{95 + night}/run.json", levels, commits[night] if commits else f"{night:040x}", night)
    return [f"results/gh{95 + night}" for night in range(count)]


def night(number, level, only=range(12), commit=None, cpu="", part="a"):
    rng = random.Random(number)
    values = [(b + 1) * level(b, number) * math.exp(rng.gauss(0, 0.005)) for b in range(12)]
    rows = [f"{date(2025, 1, 1) + timedelta(number)},{commit or f'c{number}'},{cpu},b{b},s,{values[b]:.6g}\n" for b in only]
    return write(f"gh{number}/{part}.csv", "time,commit,env:cpu,benchmark,unit,value\n" + "".join(rows)).parent


class Repo:
    def __init__(self, path="repo"):
        self.path = Path(path).absolute()
        self.path.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *args, **env):
        return subprocess.check_output(["git", "-C", self.path, "-c", "protocol.file.allow=always", *args],
                                       text=True, env={**os.environ, **env}).strip()

    def commit(self, subject="Change", date="", **files):
        for name, content in files.items():
            write(self.path / name, str(content))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject, **({"GIT_COMMITTER_DATE": date} if date else {}))
        return self.git("rev-parse", "HEAD")

    def line(self, count, culprit, name="level"):
        return [self.commit(f"Change {i} (#{i})", **{name: 130 if i >= culprit else 100, "id": i}) for i in range(count)]


# Reports the file `level` as a time, with a little noise that depends on the process.
# The fraction is never 0, so that a rounding error cannot take a figure below its level.
MEASURE = 'printf "benchmark,better,value\\nwork,lower,$(cat level).$(($$ % 97 + 1))\\n" > "$REGRESS_OUTPUT"'
