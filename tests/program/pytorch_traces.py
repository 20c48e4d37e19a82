"""Traces that real PyTorch records, against its own totals and known causes.

`.ci/run` runs this, with a Python that has it in $PYTHON.
"""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from conftest import ask, night, run, write

RECORD = """
import json, sys, torch
from torch import nn, profiler

batch, name = int(sys.argv[1]), sys.argv[2]
device = torch.accelerator.current_accelerator(check_available=True)
torch.set_num_threads(1)
model = nn.Sequential(nn.Conv1d(8, 8, 3, padding=1), nn.TransformerEncoderLayer(64, 4, 128), nn.Linear(64, 8)).to(device)
optimiser = torch.optim.Adam(model.parameters())
data = torch.randn(batch, 8, 64, device=device)
with profiler.profile(schedule=profiler.schedule(wait=0, warmup=2, active=1, repeat=1), record_shapes=True) as recording:
    for _ in range(3):
        optimiser.zero_grad()
        model(data).clamp(-torch.inf, torch.inf).square().mean().backward()
        optimiser.step()
        recording.step()
recording.export_chrome_trace(name + ".json.gz")
on = lambda event: event.self_device_time_total if device else event.self_cpu_time_total
is_counted = lambda event: not event.is_user_annotation and (not device or event.device_type.name != "CPU")
print(json.dumps({event.key: on(event) / 1e6 for event in recording.key_averages() if is_counted(event)}))
"""


def test_totals_agree_with_key_averages():
    script = write("record.py", RECORD)
    base, new = (Counter(json.loads(subprocess.check_output([os.environ["PYTHON"], script, batch, name])))
                 for batch, name in (("8", "a"), ("96", "b")))
    listed = {one["name"]: one for one in ask("explain", "a.json.gz", "b.json.gz")["functions"] if one["name"] in base + new}
    moved = sum(abs(new[name] - base[name]) for name in base + new)
    assert {name for name in base + new if abs(new[name] - base[name]) > 0.01 * moved} <= set(listed) and len(listed) > 5
    for name, one in listed.items():
        assert (one["base"], one["new"]) == pytest.approx((base[name], new[name]), abs=1e-8), name


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    subprocess.run([os.environ["PYTHON"], "-B", Path(__file__).with_name("pytorch_models.py")], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("manner", ["stack", "plain"])
@pytest.mark.parametrize("base, new, kind, words", [
    ("compiled", "recompiles", "recompilation", "torch.compile recompiles on every step"),
    ("recompiles", "compiled", "recompilation", "torch.compile no longer recompiles on every step"),
    ("compiled", "breaks", "graph_break", "torch.compile has a new graph break"),
    ("training", "checkpoint", "recomputation", "The forward pass runs again during backward"),
    ("training", "reentrant", "recomputation", "The forward pass runs again during backward"),
    ("attention", "math", "math_attention", "Attention fell back from a fused kernel to the math backend"),
    ("autocast", "scoring", "autocast", "Autocast no longer changes the dtype of matrix products"),
])
def test_the_first_sentence_names_the_cause(traces, manner, base, new, kind, words):
    sides = traces / base / manner, traces / new / manner
    assert ask("explain", *sides)["cause"]["kind"] == kind
    assert run("explain", *sides).stdout.splitlines()[1].startswith(words)


@pytest.mark.parametrize("manner", ["stack", "plain"])
@pytest.mark.parametrize("base, new", [
    ("training", "training_again"), ("recompiles", "recompiles"), ("training", "larger_batch"), ("training", "own_function"),
    ("checkpoint", "deeper_checkpoint"), ("math", "more_math"), ("breaks", "breaks_called_more"), ("scoring", "larger_with_a_read"),
])
def test_another_change_gets_no_cause(traces, manner, base, new):
    assert ask("explain", traces / base / manner, traces / new / manner)["cause"] is None


def test_a_read_of_a_value_is_told_with_how_little_it_costs_on_a_cpu(traces):
    """Against the same traces without the read, since the noise between two recordings would outweigh it."""
    sides = "unread", traces / "larger_with_a_read" / "plain"
    for path in sides[1].iterdir():
        events = json.loads(path.read_text())["traceEvents"]
        write(f"unread/{path.name}", [event for event in events if event["name"] not in ("aten::item", "aten::_local_scalar_dense")])
    text = ask("explain", *sides)["cause"]["text"]
    assert "as with .item(): reads go from 0 to 1," in text and text.endswith("less than 1%.")


def test_an_issue_names_the_cause_from_stored_summaries(traces):
    for number in range(12):
        is_slow = number >= 9
        trace = traces / ("recompiles" if is_slow else "compiled") / "stack" / f"{number % 3}.json"
        folder = night(number, lambda b, n: 50 if b == 0 and is_slow else 1)
        run("nightly", "--benchmark-dir", folder, "--db", "h.db", "--profile", f"b0={trace}", "--github-issue", "issue.md")
    assert "torch.compile recompiles on every step" in Path("issue.md").read_text()
