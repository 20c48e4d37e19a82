"""Records traces of tiny models, each with one change, to `VARIANT/stack|plain/N.json`. `pytorch_traces.py` runs this."""

import itertools
import os

import torch
from torch import nn, profiler
from torch.nn import functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

REPEATS = 3
STEPS = 3
SERIALS = itertools.count()


class OwnLinear(torch.autograd.Function):
    """Calls a layer in its backward pass, and recomputes nothing."""

    @staticmethod
    def forward(context, x, weight):
        context.save_for_backward(weight)
        return F.linear(x, weight)

    @staticmethod
    def backward(context, gradient):
        return F.linear(gradient, context.saved_tensors[0].t()), None


def training(rows=384, layers=2, reentrant=None, linear=F.linear):
    """A costly frozen branch and several backward passes make recomputing far larger than a busy machine's noise."""
    x, features, weight = torch.randn(1, 512, requires_grad=True), torch.randn(rows, 512), torch.randn(512, 512) / 16

    def block(y):
        for _ in range(layers):
            y = linear(y, weight) * F.relu(F.linear(features, weight)).mean()
        return y

    def step():
        loss = (block(x) if reentrant is None else checkpoint(block, x, use_reentrant=reentrant)).sum()
        for _ in range(6):
            loss.backward(retain_graph=True)
    return step


def attention(backend=SDPBackend.FLASH_ATTENTION, heads=4):
    x = torch.randn(1, heads, 384, 8)

    def step():
        with sdpa_kernel(backend):
            F.scaled_dot_product_attention(x, x, x, is_causal=True)
    return step


def scoring(autocast=False, reads=0, rows=1):
    model, x = nn.Linear(512, 512).requires_grad_(False), torch.randn(rows, 512)

    def step():
        with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            score = model(x).sum()
        for _ in range(reads):
            score.item()
    return step


def compiled(breaks=0, calls=1, recompiles=False):
    source = "def function(x, tag):\n    x = x + len(tag.strip())\n"
    source += "    x = x.sin()\n    torch._dynamo.graph_break()\n" * breaks + "    x = x.sin()\n" * (8 - breaks) + "    return x\n"
    scope = {"torch": torch}
    exec(source, scope)  # Dynamo keeps its graphs with the code, so each variant needs code of its own
    function, x = torch.compile(scope["function"], backend="eager"), torch.randn(8)
    return lambda: [function(x, str(next(SERIALS)) if recompiles else "same") for _ in range(calls)]


def variants():
    return {
        "training": training(), "training_again": training(), "larger_batch": training(rows=1024),
        "checkpoint": training(reentrant=False), "reentrant": training(reentrant=True),
        "deeper_checkpoint": training(layers=6, reentrant=False), "own_function": training(linear=OwnLinear.apply),
        "attention": attention(), "math": attention(SDPBackend.MATH), "more_math": attention(SDPBackend.MATH, heads=12),
        "scoring": scoring(), "autocast": scoring(autocast=True), "larger_with_a_read": scoring(reads=1, rows=512),
        "compiled": compiled(), "recompiles": compiled(recompiles=True),
        "breaks": compiled(breaks=6), "breaks_called_more": compiled(breaks=6, calls=4),
    }


def record(step, path, with_stack):
    with profiler.profile(schedule=profiler.schedule(wait=0, warmup=2, active=STEPS, repeat=1), with_stack=with_stack) as recording:
        for _ in range(2 + STEPS):
            step()
            recording.step()
    os.makedirs(os.path.dirname(path), exist_ok=True)
    recording.export_chrome_trace(path)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch._dynamo.config.recompile_limit = 100
    steps = variants()
    # In turns, so that a slow spell of the machine falls on every variant.
    for repeat in range(REPEATS):
        for name, step in steps.items():
            for manner in ("stack", "plain"):
                record(step, f"{name}/{manner}/{repeat}.json", manner == "stack")
