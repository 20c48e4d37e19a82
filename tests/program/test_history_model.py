"""Three clones and two remotes do random things, and must end with the history that a simple model says."""

import csv
import io
import itertools
import os
import random
import subprocess
from pathlib import Path

import pytest
from conftest import REGRESS, ask, run, write

CLONES, REMOTES, NAMES = "abc", ["one.git", "two.git"], [f"b{b}" for b in range(6)]
FIRST_SLOW = 16


def value_of(number, name, attempt):
    return round((1.3 if name == "b0" and number >= FIRST_SLOW else 1) * random.Random(f"{number}{name}{attempt}").gauss(100, 0.3), 3)


class Model:
    """What one place knows: for each subject, the latest thing said of it."""

    clock = itertools.count()

    def __init__(self):
        self.said = {}

    def say(self, subject, what):
        self.said[subject] = (next(self.clock), what)

    def learn(self, other):
        self.said = {subject: max(self.said.get(subject, said), said) for subject, said in (self.said | other.said).items()}

    def holding(self, kind):
        return {subject[1:]: what for subject, (_, what) in sorted(self.said.items(), key=lambda entry: entry[1][0])
                if subject[0] == kind and what is not None}

    def numbers(self):
        return sorted({number for number, _, _ in self.holding("results")})

    def rows(self):
        rows = set()
        for (number, names, attempt), known in self.holding("results").items():
            for name in names:
                today = name
                for (old,), new in self.holding("rename").items():
                    today = new if today == old and old not in known else today
                rows.add((number, today, value_of(number, name, attempt)))
        return rows

    def remove(self, number):
        for subject in self.holding("results"):
            if subject[0] == number:
                self.say(("results", *subject), None)
        if ("bad", number) in self.said:
            self.say(("bad", number), None)


class Team:
    def __init__(self, seed):
        self.rng, self.models = random.Random(seed), {place: Model() for place in [*CLONES, *REMOTES]}
        self.announced, self.newest = {clone: [] for clone in CLONES}, FIRST_SLOW - 1
        self.ids = {clone: None for clone in CLONES}
        for remote in REMOTES:
            subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
        for clone in CLONES:
            subprocess.run(["git", "init", "-q", clone], check=True)
        for number in range(1, FIRST_SLOW):
            self.store("a", number, tuple(NAMES), 0)
        for clone in CLONES:
            self.push(clone, REMOTES[0])

    def call(self, clone, *words, **more):
        return ask(*words, "--db", f"{clone}.db", **more)

    def store(self, clone, number, names, attempt, command=("history", "add")):
        table = write("r.csv", "commit,benchmark,value\n" + "".join(f"c{number},{n},{value_of(number, n, attempt)}\n" for n in names))
        model = self.models[clone]
        if ("results", number, names, attempt) not in model.said or model.said["results", number, names, attempt][1] is None:
            model.say(("results", number, names, attempt), frozenset(old for old, in model.holding("rename")))
        return self.call(clone, *command, table, "--run", f"gh{number}")

    def nightly(self, clone):
        self.newest += 1
        signals = self.store(clone, self.newest, tuple(NAMES), 0, ["nightly"])["signals"]
        for signal in signals:
            if signal["kind"] == "step" and signal["state"] in ("new", "ongoing") and signal["benchmarks"][0]["benchmark"] == "b0":
                self.ids[clone] = signal["id"]
        self.announced[clone] += [signal["id"] for signal in signals if signal["state"] == "new"]

    def add(self, clone):
        """A run that the clone may lack or have removed, or more trials for one."""
        attempt = self.rng.randrange(2)
        self.store(clone, self.rng.randint(1, self.newest), tuple(NAMES[:2] if attempt else NAMES), attempt)

    def some_run(self, clone):
        return self.rng.choice(self.models[clone].numbers()[-8:])

    def remove(self, clone):
        number = self.some_run(clone)
        assert [one["id"] for one in self.call(clone, "history", "remove", f"gh{number}")["runs"]] == [f"gh{number}"]
        self.models[clone].remove(number)

    def prune(self, clone):
        model, keep = self.models[clone], self.newest - 3
        self.call(clone, "history", "prune", "--keep", keep)
        good = [number for number in model.numbers() if (number,) not in model.holding("bad")]
        for number in [number for number in model.numbers() if len(good) >= keep and number < good[-keep]]:
            model.remove(number)

    def mark(self, clone):
        number, reason = self.some_run(clone), self.rng.choice([None, "fan", "disk"])
        self.call(clone, "triage", "bad-run", f"gh{number}", *(["--reason", reason] if reason else ["--undo"]))
        self.models[clone].say(("bad", number), reason)

    def rename(self, clone):
        old, new = self.rng.choice(sorted({name for _, name, _ in self.models[clone].rows()} - {"b0"})), f"n{next(Model.clock)}"
        if (old,) not in self.models[clone].holding("rename"):
            self.call(clone, "history", "rename", old, new)
            self.models[clone].say(("rename", old), new)

    def decide(self, clone):
        if self.ids[clone]:
            topic, value, words = self.rng.choice([
                ("verdict", "accepted", ["accept", "--reason", "r"]), ("verdict", "fixed", ["fixed", "--reason", "r"]),
                ("issue", "7", ["link", "--issue", 7]), ("issue", "8", ["link", "--issue", 8]),
                ("culprit", "c16", ["link", "--culprit", "c16"])])
            undo = self.rng.random() < 0.25
            self.call(clone, "triage", *words, self.ids[clone], *["--undo"] * undo)
            self.models[clone].say(("fact", topic), None if undo else value)

    def look(self, clone):
        before = Path(f"{clone}.db").read_bytes()
        self.call(clone, "triage", "--min-effect", 0.1)
        assert Path(f"{clone}.db").read_bytes() == before

    def exchange(self, verb, clone, remote):
        return ["history", verb, "--db", f"{clone}.db", "--repo", clone, "--remote", Path(remote).absolute()]

    def pull(self, clone, remote=None):
        remote = remote or self.rng.choice(REMOTES)
        run(*self.exchange("pull", clone, remote))
        self.models[clone].learn(self.models[remote])

    def push(self, clone, remote=None):
        remote = remote or self.rng.choice(REMOTES)
        if not Path(f"{clone}.db").exists():
            self.pull(clone, remote)
        run(*self.exchange("push", clone, remote))
        self.models[clone].learn(self.models[remote])
        self.models[remote].learn(self.models[clone])

    def killed_push(self, clone):
        """It dies before the remote takes its commit, or after."""
        remote, when = self.rng.choice(REMOTES), self.rng.choice(["pre", "post"])
        hook = write(f"{remote}/hooks/{when}-receive", f"#!/bin/sh\nkill -9 $(cat {Path.cwd()}/pid)\nexit 1\n")
        hook.chmod(0o755)
        command = [REGRESS, *self.exchange("push", clone, remote)]
        done = subprocess.run(["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", *command], capture_output=True)
        hook.unlink()
        assert done.returncode in (0, -9)
        self.models[clone].learn(self.models[remote])
        if when == "post":
            self.models[remote].learn(self.models[clone])

    def meet(self):
        for clone, remote in [*itertools.product(CLONES, REMOTES)] * 2:
            self.push(clone, remote)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MODEL_SEEDS", 1 if os.environ.get("REGRESS_SANITIZE") else 8))))
def test_every_clone_ends_with_the_models_history(seed):
    team = Team(seed)
    actions = [team.nightly] * 6 + [team.decide, team.push, team.pull] * 2 + [
        team.add, team.remove, team.prune, team.mark, team.rename, team.look, team.killed_push]
    for _ in range(90):
        team.rng.choice(actions)(team.rng.choice(CLONES))
    team.meet()
    for _ in range(4):
        team.nightly("a")
    team.meet()
    subprocess.run(["git", "init", "-q", "new"], check=True)
    run(*team.exchange("pull", "new", REMOTES[1]))

    model, views = team.models["a"], []
    for clone in [*CLONES, "new"]:
        runs = team.call(clone, "history", "list")["runs"]
        assert [(one["id"], one["bad"]) for one in runs] == [(f"gh{n}", model.holding("bad").get((n,))) for n in model.numbers()]
        table = run("history", "export", "--db", f"{clone}.db", *[one["id"] for one in runs]).stdout
        rows = [(int(row["commit"][1:]), row["benchmark"], float(row["value"])) for row in csv.DictReader(io.StringIO(table))]
        assert sorted(rows) == sorted(model.rows())
        views.append((table, team.call(clone, "triage")))
    assert all(view == views[0] for view in views)
    [signal] = [one for one in views[0][1]["signals"] if one["kind"] == "step" and one["benchmarks"][0]["benchmark"] == "b0"]
    decided = {(topic,): value for topic, value in (signal["decision"] or {}).items()
               if topic != "reason" and value not in (None, "linked")}
    assert decided == model.holding("fact")
    assert all(len(ids) == len(set(ids)) for ids in team.announced.values()) and any(team.announced.values())
