"""What the scripts beside this file are written with. Each lists calls, and writes PyTorch's
gradients for them to a module of its own name, for `casesOf` in ../../pytorch.mjs.

    check("cumsum", lambda x, axis: x.cumsum(axis), rand(3, 4), axis=1)
    write(__file__)

A line of that module is [name, arguments, options, gradients, tolerance]. To keep it small, random
arrays are stored as their seeds, and a large gradient as a few samples and one weighted sum.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

# These match ../../pytorch.mjs.
SAMPLES = 16
GRADIENT_SEED = 1000
WEIGHT_SEED = 2000

lines = []


@dataclass
class Array:
    type: str
    shape: tuple
    data: list = None
    low: float = None
    high: float = None
    varies: bool = None


def rand(*shape, type="f32", low=-1, high=1, varies=True):
    """Floats from `low` up to `high`. Keep those few bits long, so that `type` holds each value."""
    return Array(type, shape, low=low, high=high, varies=varies)


def ints(*shape, high, low=0, type="i32"):
    """Whole numbers from `low` up to but not including `high`. They may be of the type bool."""
    return Array(type, shape, low=low, high=high)


def given(values, type="f32", varies=True):
    """A number, or nested lists of them."""
    array = np.array(values)
    return Array(type, array.shape, array.flatten().tolist(), varies=varies and "f" in type)


def draws(seed, type, shape, low=-1, high=1):
    """From the stream of `seeded` in e2e/bench/random.mjs."""
    bits = np.arange(1, math.prod(shape) + 1, dtype=np.uint32) * np.uint32(0x9E3779B9) + np.uint32(seed)
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    steps = {"f16": 2**7, "bf16": 2**7, "f32": 2**18, "f64": 2**18}.get(type, high - low)
    shares = np.floor((bits ^ (bits >> 16)) / 2**32 * steps)
    return torch.from_numpy(low + shares * ((high - low) / steps)).reshape(shape)


def js(x):
    if isinstance(x, Array):
        return js({key: value for key, value in vars(x).items() if value is not None})
    if isinstance(x, (list, tuple)):
        return f"[{','.join(map(js, x))}]"
    if isinstance(x, dict):
        return "{" + ",".join(f"{key}:{js(value)}" for key, value in x.items()) + "}"
    if isinstance(x, float) and math.isfinite(x):
        return repr(x).removesuffix(".0")
    return "undefined" if x is None else json.dumps(x)


def summary(gradient, digits):
    flat = gradient.flatten()
    short = lambda value: float(f"{value:.{digits}g}") + 0
    if len(flat) <= SAMPLES * 2:
        return [short(value) for value in flat]
    samples = [short(flat[i * 1000003 % len(flat)]) for i in range(SAMPLES)]
    total = flat @ draws(WEIGHT_SEED, "f32", flat.shape)
    return {"samples": samples, "total": short(total), "size": short(flat.square().mean().sqrt())}


def check(name, f, *args, tolerance=None, **options):
    """`f` does in PyTorch what the function `name` does, of the same arguments and options. It is
    given float64, int64 and bool tensors. It gives one tensor, or the float results as a list."""
    arrays, tensors = [], []

    def revived(x):
        if isinstance(x, (list, tuple)):
            return [revived(each) for each in x]
        if isinstance(x, dict):
            return {key: revived(each) for key, each in x.items()}
        if not isinstance(x, Array):
            return x
        if x.data is None:
            values = draws(len(arrays), x.type, x.shape, x.low, x.high)
        else:
            values = torch.tensor(x.data, dtype=torch.float64).reshape(x.shape)
        kind = torch.float64 if "f" in x.type else torch.bool if x.type == "bool" else torch.int64
        arrays.append(x)
        tensors.append(values.to(kind).requires_grad_(bool(x.varies)))
        return tensors[-1]

    results = f(*revived(args), **revived(options))
    results = [results] if torch.is_tensor(results) else results
    loss = sum((y * draws(GRADIENT_SEED + i, "bf16", y.shape)).sum() for i, y in enumerate(results))
    gradients = torch.autograd.grad(loss, [x for x in tensors if x.requires_grad], materialize_grads=True)
    digits = 14 if any(x.type == "f64" for x in arrays) else 7
    line = [name, args, options, [summary(gradient, digits) for gradient in gradients]]
    lines.append(js(line + ([tolerance] if tolerance else [])))


def write(script):
    script = Path(script)
    script.with_suffix(".mjs").write_text(
        f"// Written by {script.name} with PyTorch {torch.__version__}. Do not edit.\n"
        "// biome-ignore-all lint/suspicious/noApproximativeNumericConstant: They are results.\n"
        "// biome-ignore format: One call to a line.\n"
        "export const CALLS = [\n" + "".join(f"{line},\n" for line in lines) + "];\n"
    )
