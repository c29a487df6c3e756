"""Writes numpy.mjs beside this file: small calls at the edges, and what NumPy gives for each.

    python3 e2e/library/reference/numpy_answers.py

A line is [name, arguments, options, answer]. An array is { type, shape, data }.
"""

import json
import math
import warnings
from pathlib import Path

import numpy as np
from numpy import inf, nan

lines = []


def js(x):
    if isinstance(x, np.ndarray):
        kind = "bool" if x.dtype == bool else f"{x.dtype.kind}{8 * x.itemsize}"
        if kind in ("i64", "u64"):
            data = [f"{v}n" for v in x.flat]
        else:
            # The shortest text that gives the same float.
            data = [js(float(str(v)) if x.dtype.kind == "f" else v.item()) for v in x.flat]
        return f"{{type:'{kind}',shape:{js(x.shape)},data:[{','.join(data)}]}}"
    if isinstance(x, (list, tuple)):
        return f"[{','.join(map(js, x))}]"
    if isinstance(x, dict):
        return "{" + ",".join(f"{key}:{js(value)}" for key, value in x.items()) + "}"
    if isinstance(x, float) and math.isfinite(x):
        return repr(x).removesuffix(".0")
    return "undefined" if x is None else json.dumps(x)


def f32(values):
    return np.array(values, np.float32)


def i32(values):
    return np.array(values, np.int32)


def call(name, answer, *args, **options):
    """The answer must have the type that Gridloom gives, which has 32 bits where NumPy's has 64."""
    if not isinstance(answer, dict):
        answer = np.asarray(answer)
        if answer.dtype.kind == "c":
            answer = {"re": f32(answer.real), "im": f32(answer.imag)}
    lines.append(js([name, args, options, answer]))


SPECIAL = f32([nan, -0.0, inf, 1, 0, -inf, 1e-45, nan, -3e38, 1])
MATRIX = f32([[3, -1, 4], [1, 5, -9]])
CUBE = f32([7, 2, 9, 2, 0, 5, 5, 1, 8, 3, 3, 6]).reshape(2, 3, 2)
SCALAR, EMPTY = f32(7), f32([[], []])
HALVES = np.array([nan, 65504, -0.0, 6e-8, 0, -inf, 6e-8], np.float16)
BYTES = np.array([127, -128, 0, -1, 127], np.int8)
LONGS = np.array([2**63 - 1, 2**32, -(2**63), 0, 2**32, -1], np.int64)
BOOLS = np.array([True, False, True])


def making():
    for shape, value in [((), 0.1), ((2, 0), 1), ((2,), -0.0), ((2,), nan)]:
        call("full", np.full(shape, value, np.float32), shape, value)
    for start, stop, step in [(0, 0, 1), (5, 2, 1), (-2, 5, 3), (5, -4, -3)]:
        call("arange", i32(np.arange(start, stop, step)), start, stop, step=step)
    for start, stop, step in [(0, 2.5, 1), (1, 1.3, 0.1), (0.5, -1, -0.4), (0, 0.6, 0.2)]:
        call("arange", f32(np.arange(start, stop, step)), start, stop, step=step)
    for args in [(0, 1, 0), (2, 3, 1), (0.1, -0.7, 4), (5, 5, 3), (-3e38, 3e38, 4)]:
        call("linspace", f32(np.linspace(*args)), *args)
    for n in [0, 1, 3]:
        call("eye", f32(np.eye(n)), n)


def viewing():
    for axis, begin, end, step in [
        (1, None, None, -1),
        (1, -9, 9, 2),
        (1, 9, -9, -2),
        (1, 0, None, -1),
        (1, None, -1, -1),
        (1, 2, 1, 1),
        (-1, -1, None, 5),
    ]:
        index = (slice(None),) * (axis % 3) + (slice(begin, end, step),)
        call("slice", CUBE[index], CUBE, begin, end, axis=axis, step=step)
    for axis in [None, -1, (0, 1), ()]:
        call("flip", np.flip(CUBE, axis), CUBE, axis)
    for x, shape in [(MATRIX, (-1, 2)), (SCALAR, (-1,)), (EMPTY, (-1, 5))]:
        call("reshape", x.reshape(shape), x, shape)
    for x, shape in [(MATRIX[:, :1], (2, 2, 2)), (SCALAR, (3,)), (f32([1]), (0,))]:
        call("broadcastTo", np.broadcast_to(x, shape), x, shape)


def joining():
    for parts, axis in [([MATRIX, EMPTY, MATRIX[:, :1]], -1), ([EMPTY, EMPTY], 0), ([BYTES, BYTES], 0)]:
        call("concat", np.concatenate(parts, axis), parts, axis=axis)
    for parts, axis in [([MATRIX, -MATRIX], -1), ([MATRIX], 1), ([SCALAR, SCALAR], 0), ([EMPTY], -3)]:
        call("stack", np.stack(parts, axis), parts, axis=axis)
    for mode in ["constant", "edge", "reflect", "symmetric", "wrap"]:
        for x, widths in [(f32([1, 2, 3]), (7, 8)), (f32([4]), 2), (MATRIX, ((2, 1), (0, 4)))]:
            call("pad", np.pad(x, widths, mode), x, widths, mode=mode)
    call("pad", np.pad(EMPTY, 1, constant_values=nan), EMPTY, 1, value=nan)
    for x, shift, axis in [
        (MATRIX, -7, None),
        (MATRIX, 4, -1),
        (MATRIX, (1, -1), (0, 1)),
        (MATRIX, 1, (1, 0)),
        (EMPTY, 1, 1),
        (SPECIAL, 3, None),
    ]:
        call("roll", np.roll(x, shift, axis), x, shift, axis=axis)


def indexing():
    for at, axis in [([[5, 0], [11, 5]], None), ([[2], [0]], 1), (1, -1), ([], 0)]:
        call("take", np.take(CUBE, i32(at), axis), CUBE, i32(at), axis=axis)
    for at, axis in [([[2, 2], [0, 1]], -1), ([[1], [0], [1]], 0), ([[2, 0]], 1)]:
        call("takeAlongAxis", np.take_along_axis(MATRIX, i32(at), axis), MATRIX, i32(at), axis=axis)
    for x, at, values, axis in [
        (MATRIX, [1, 1, 0], f32([1, 2, 3]), 0),
        (MATRIX, [2, 2], 0.5, 1),
        (MATRIX, [[0, 0], [1, 0]], f32([[1], [2]]), 0),
        (MATRIX, [], 1, 0),
        (f32([0, 1, inf, 2]), [0, 0, 1, 1, 2, 3], f32([inf, -inf, inf, 1, 1, nan]), 0),
        (i32([2**31 - 1, 0]), [0, 0, 1], i32([5, -6, -(2**31)]), 0),
        (LONGS, [0, 1, 1], LONGS[[1, 1, 5]], 0),
    ]:
        sums = x.copy()
        np.add.at(sums, (slice(None),) * axis + (i32(at),), values)
        call("scatterAdd", sums, x, i32(at), values, **({"axis": axis} if axis else {}))
    for keys in [i32([]), i32([3, 0, 3, 3])]:
        call("bincount", np.bincount(keys, minlength=5).astype(np.uint32), keys, length=5)
    keys, weights = i32([0, 2, 0, 3, 3]), f32([0.1, nan, 0.2, -inf, 1])
    call("bincount", f32(np.bincount(keys, weights)), keys, length=4, weights=weights)


def selecting():
    for x, mask in [(MATRIX, MATRIX > 1), (MATRIX, MATRIX > 9), (CUBE, CUBE[..., 0] > 5), (SCALAR, np.array(True))]:
        call("filter", x[mask], x, mask)
    for x in [SPECIAL, CUBE, SCALAR, EMPTY, HALVES, BYTES, LONGS, BOOLS]:
        call("nonzero", i32(np.flatnonzero(x)), x)
        call("unique", np.unique(x), x)


def ordering():
    # NumPy takes the two zeros as equal, where Gridloom puts -0 first. These have it first anyway.
    for x, axis in [(SPECIAL, 0), (CUBE, 1), (EMPTY, 0), (HALVES, 0), (BYTES, 0), (LONGS, 0), (BOOLS, 0)]:
        call("sort", np.sort(x, axis, kind="stable"), x, axis=axis)
        call("argsort", i32(np.argsort(x, axis, kind="stable")), x, axis=axis)
    order = np.argsort(-CUBE, 1, kind="stable")
    call("topk", {"values": np.take_along_axis(CUBE, order[:, :2], 1), "indices": i32(order[:, :2])}, CUBE, 2, axis=1)
    for side in ["left", "right"]:
        for x, values in [
            (SPECIAL, SPECIAL),
            (f32([]), MATRIX),
            (HALVES, HALVES),
            (LONGS, LONGS),
            (i32([1, 2**24, 2**24 + 1]), f32([0.5, 2**24, nan, -inf])),
            (i32([1, 2, 2, 3]), 2),
        ]:
            keys = np.sort(x, kind="stable")
            call("searchsorted", i32(np.searchsorted(keys, values, side)), keys, values, side=side)


def statistics():
    for x, axis, ddof in [
        (MATRIX, None, 0),
        (CUBE, (0, 2), 1),
        (SCALAR, None, 0),
        (EMPTY, 1, 0),
        (f32([5]), 0, 1),
        (f32([1, 2]), 0, 2),
        (f32([1, 2]), 0, 3),
        (f32([1, inf]), 0, 0),
        (f32([1e7, 1e7 + 1, 1e7 + 3]), 0, 0),
        (i32([2**31 - 1, 2**31 - 2]), 0, 0),
        (BYTES, 0, 0),
    ]:
        call("variance", f32(np.var(x, axis, np.float64, ddof=ddof)), x, axis=axis, ddof=ddof)
    for x, q, axis in [
        (MATRIX, 0.5, None),
        (MATRIX, (0, 0.3, 1), 1),
        (CUBE, (0.75,), (0, 2)),
        (SCALAR, 0.2, None),
        (f32([1, nan, 2]), 0, 0),
        (f32([-3e38, 3e38]), 0.75, 0),
        (i32([-(2**31), 2**31 - 1]), 0.25, 0),
        (BYTES, 0.1, 0),
    ]:
        answer = np.quantile(x.astype(float), q, axis, keepdims=True)
        call("quantile", f32(answer), x, q, axis=axis, keepDims=True)
    call("mean", f32(np.mean(HALVES[1:4], dtype=float)), HALVES[1:4], type="f32")
    powers, wide = np.exp(MATRIX.astype(float)), MATRIX.astype(float)
    call("softmax", f32(powers / powers.sum(0)), MATRIX, axis=0)
    call("layerNorm", f32((wide - wide.mean(0)) / np.sqrt(wide.var(0) + 1e-5)), MATRIX, axis=0)


def fourier():
    im = CUBE[::-1]
    for axes in [(1,), (0, 1), (2, 0, 1)]:
        call("fft", np.fft.fftn(CUBE + 1j * im, axes=axes), CUBE, im, axis=axes)
    call("ifft", np.fft.ifftn(CUBE, axes=(1, 2)), CUBE, None, axis=(1, 2))
    for x, axes in [(f32([3]), (0,)), (MATRIX, (1,)), (MATRIX, (0,)), (CUBE, (0, 1)), (CUBE, (1, 0))]:
        call("rfft", np.fft.rfftn(x, axes=axes), x, axis=axes)
    re, im = MATRIX, MATRIX[::-1]
    for length in [None, 1, 2, 5, 8]:
        call("irfft", f32(np.fft.irfft(re + 1j * im, length)), re, im, length=length)
    for axes in [(0, 1), (1, 0)]:
        call("irfft", f32(np.fft.irfftn(re + 1j * im, axes=axes)), re, im, axis=axes)


warnings.simplefilter("ignore", RuntimeWarning)
for family in [making, viewing, joining, indexing, selecting, ordering, statistics, fourier]:
    family()
Path(__file__).with_name("numpy.mjs").write_text(
    f"// Written by numpy_answers.py with NumPy {np.__version__}. Do not edit.\n"
    "// biome-ignore format: One call to a line.\n"
    "export const CALLS = [\n" + "".join(f"{line},\n" for line in lines) + "];\n"
)
