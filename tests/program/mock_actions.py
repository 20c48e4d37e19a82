"""Runs a workflow file as GitHub documents it: each job in a clean folder, with its own token's permissions."""

import base64
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import yaml
from conftest import REGRESS, ROOT, write

LIMIT_FILE_SIZE = """#!/bin/sh
while read -r old new ref; do
  git rev-list --objects "$new" --not --all | cut -d' ' -f1 | git cat-file --batch-check='%(objectsize)' |
    awk '$1 > 100 * 1024 * 1024 { exit 1 }' || exit 1
done
"""


def evaluate(expression, context, failed=False):
    def translate(match):
        word = match[0]
        if word.startswith("'"):
            return word
        known = {"&&": " and ", "||": " or ", "!=": "!=", "!": " not ", "always()": "True", "cancelled()": "False",
                 "success()": repr(not failed), "failure()": repr(failed), "contains": "(lambda items, item: item in items)"}
        if word in known:
            return known[word]
        value = context
        for name in word.split("."):
            value = list(value) if name == "*" else [one[name] for one in value] if isinstance(value, list) else value.get(name, {})
        return repr(value or "")
    return eval(re.sub(r"'[^']*'|&&|\|\||!=?|\w+\(\)|[a-z][\w.*-]*", translate, expression))


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1], context)), str(text))


def holds(item, context, failed=False):
    condition = re.sub(r"^\$\{\{|\}\}$", "", item.get("if", "success()"))
    return evaluate(condition, context, failed) and ("()" in condition or not failed)


def without_regress(folder, stand_in):
    """A folder of the PATH, or one with all its programs but regress."""
    if not os.path.lexists(Path(folder, "regress")):
        return folder
    stand_in.mkdir()
    for name in set(os.listdir(folder)) - {"regress"}:
        (stand_in / name).symlink_to(Path(folder, name).absolute())
    return str(stand_in)


class Job:
    """One machine, which is thrown away afterwards."""

    def __init__(self, actions, folder, github, env):
        self.actions, self.folder, self.github, self.log = actions, folder, github, ""
        self.workspace = folder / "workspace"
        self.workspace.mkdir(parents=True)
        write(folder / "bin" / "sudo", f'#!/bin/sh\necho "$@" >>{folder}/sudo\n').chmod(0o755)
        self.path = [str(folder / "bin")] + ([str(Path(REGRESS).parent), *os.get_exec_path()] if actions.has_regress else [
            without_regress(place, folder / f"path{number}") for number, place in enumerate(os.get_exec_path())])
        hub = actions.hub
        self.env = {**os.environ, "GITHUB_ACTIONS": "true", "GITHUB_API_URL": hub.env["GITHUB_API_URL"], "GITHUB_SERVER_URL": hub.url,
                    "GITHUB_REPOSITORY": "o/r", "GITHUB_REF_NAME": "main", "GITHUB_RUN_ID": str(github["run_id"]), "RUNNER_OS": "Linux",
                    "GITHUB_EVENT_PATH": str(write(folder / "event.json", github["event"])), "RUNNER_TEMP": str(folder),
                    "GITHUB_STEP_SUMMARY": str(folder / "summary"), "GITHUB_PATH": str(write(folder / "path", "")),
                    "GITHUB_OUTPUT": str(folder / "output"), "GITHUB_ACTION_PATH": str(actions.action_path), **env}

    def run_steps(self, steps, inputs):
        """Gives whether all passed, and the context that they left."""
        context = {"github": self.github, "inputs": inputs, "steps": {}, "runner": {"temp": str(self.folder)}}
        failed = False
        for step in steps:
            outcome, outputs = "skipped", {}
            if holds(step, context, failed):
                given = {name: expand(value, context) for name, value in step.get("with", step.get("env", {})).items()}
                passed, outputs = self.shell(expand(step["run"], context), given) if "run" in step else self.use(step["uses"], given)
                outcome, failed = "success" if passed else "failure", failed or not passed
            context["steps"][step.get("id")] = {"outcome": outcome, "outputs": outputs}
        return not failed, context

    def shell(self, script, env):
        output = write(self.folder / "output", "")
        path = ":".join((self.folder / "path").read_text().split() + self.path)
        done = subprocess.run(["bash", "-e", "-c", self.actions.edit(script)], cwd=self.workspace, env={**self.env, **env, "PATH": path},
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.log += f"$ {script}\n{done.stdout}"
        return done.returncode == 0, dict(line.split("=", 1) for line in output.read_text().splitlines() if "=" in line)

    def use(self, name, given):
        name = name.split("@")[0]
        if name.endswith("/regress"):
            action = yaml.safe_load((ROOT / "action.yml").read_text())
            assert set(given) <= set(action["inputs"])
            defaults = {key: expand(spec["default"], {"github": self.github}) for key, spec in action["inputs"].items()}
            passed, context = self.run_steps(action["runs"]["steps"], defaults | given)
            return passed, {key: expand(spec["value"], context) for key, spec in action["outputs"].items()}
        if name == "actions/checkout":
            return self.check_out(given), {}
        file, cache = self.workspace / given["path"], self.actions.cache
        if name == "actions/upload-artifact":
            self.actions.artifacts[given["path"]] = file.read_text()
            self.actions.hub.artifacts[given["name"], str(self.github["run_id"])] = file.name, file.read_text()
        elif name == "actions/download-artifact":
            assert "actions" in self.actions.hub.grants[given["github-token"]]
            stored_name, content = self.actions.hub.artifacts[given["name"], given["run-id"]]
            write(file / stored_name, content)
        elif name == "actions/cache/save":
            if self.github.get("event_name") != "workflow_run":  # whose jobs may only read
                cache.setdefault(given["key"], file.read_bytes())  # an entry never changes
        else:
            assert name == "actions/cache/restore"
            keys = [key for key in cache if key.startswith(given.get("restore-keys", given["key"]))]
            if keys:
                write(file, cache[keys[-1]])
            return True, {"cache-hit": json.dumps(given["key"] in cache)}
        return True, {}

    def check_out(self, given):
        """The credentials go into a file of their own, which git reads only for this clone."""
        hub, token = self.actions.hub, self.github["token"]
        grant = hub.grants[token]
        depth = "" if given.get("fetch-depth") == "0" else "--depth 1"
        script = (f"git init -q && git remote add origin file://{self.actions.origin} && git fetch -q {depth} origin && "
                  f"git fetch -q {depth} origin {self.github['ref']} && GIT_LFS_SKIP_SMUDGE=1 git checkout -q --detach FETCH_HEAD && "
                  f"git config remote.origin.pushurl refused && git config remote.origin.lfsurl {hub.url}/o/r.git/info/lfs")
        if given.get("persist-credentials") != "False":
            login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            push = f'[url "file://{self.actions.origin}"]\ninsteadOf = refused\n' if grant.get("contents") == "write" else ""
            file = write(self.folder / "credentials", f'[http "{hub.url}/"]\nextraheader = AUTHORIZATION: basic {login}\n{push}')
            script += f" && git config includeIf.gitdir:{self.workspace}/.git.path {file}"
        return "contents" in grant and self.shell(script, {})[0]


class Actions:
    def __init__(self, hub, origin=None, workflow=None):
        self.hub, self.origin, self.workflow = hub, origin, workflow and yaml.safe_load(Path(workflow).read_text())
        self.cache, self.artifacts = {}, {}
        self.has_regress, self.action_path, self.edit = True, ROOT, lambda script: script
        hub.on_dispatch = self.dispatch
        if origin:
            write(origin / "hooks" / "pre-receive", LIMIT_FILE_SIZE).chmod(0o755)

    def dispatch(self, inputs):
        # YAML 1.1 reads the key `on` as true.
        if not set(inputs) <= set(self.workflow[True]["workflow_dispatch"]["inputs"]):
            return "Unexpected inputs provided"
        self.trigger("workflow_dispatch", inputs)

    def trigger(self, event_name, inputs=None, ref="refs/heads/main", event=None):
        assert event_name in self.workflow[True]
        github = {"event_name": event_name, "ref": ref, "run_id": len(self.hub.runs) + 1, "run_attempt": 1, "event": event or {},
                  "repository": "o/r"}
        context = {"github": github, "inputs": inputs or {}}
        jobs = [job for job in self.workflow["jobs"].values() if holds(job, context)]
        if not jobs:
            return None
        [job] = jobs
        group = job.get("concurrency", self.workflow.get("concurrency", github["run_id"]))
        group = expand(group["group"] if isinstance(group, dict) else group, context)
        # A group has one run under way and one pending; a newcomer cancels the pending one.
        for pending in [run for run in self.hub.runs if run["group"] == group and run["status"] != "completed"][1:]:
            pending.update(status="completed", conclusion="cancelled")
        self.hub.runs.append({"id": github["run_id"], "display_title": expand(self.workflow.get("run-name", ""), context),
                              "status": "queued", "group": group, "job": job, "context": context})
        return self.hub.runs[-1]

    def queued(self):
        return [run for run in self.hub.runs if run["status"] == "queued"]

    def machine(self, github, permissions, **env):
        number = len(self.hub.grants)
        token = f"token{number}"
        self.hub.grants[token] = permissions
        return Job(self, Path(f"machine{number}").absolute(), {"run_id": 1, "event": {}, **github, "token": token}, env)

    def run(self, run, **env):
        run["status"] = "in_progress"
        spec, context = run.pop("job"), run.pop("context")
        permissions = spec.get("permissions", self.workflow["permissions"])
        is_of_fork = context["github"]["event"].get("pull_request", {}).get("head", {}).get("repo", {}).get("full_name", "o/r") != "o/r"
        job = self.machine(context["github"], dict.fromkeys(permissions, "read") if is_of_fork else permissions, **env)
        passed, _ = job.run_steps(spec["steps"], context["inputs"])
        run.update(status="completed", conclusion="success" if passed else "failure")
        shutil.rmtree(job.workspace)
        return passed, job.log
