"""Gradients of products, convolutions, pooling, attention and the functions of rows.

    python3 -B e2e/library/reference/pytorch/layers.py

The first call of each name is the one that every device makes.
"""

import math

import torch
import torch.nn.functional as F
from calls import check, given, ints, rand, write

for a, b in [
    ((3, 40, 33), (33, 36)),
    ((5, 7), (7, 3)),
    ((7,), (7,)),
    ((7,), (2, 7, 3)),
    ((2, 5, 7), (7,)),
    ((5, 7), (3, 7, 2)),
    ((2, 3, 5, 7), (2, 3, 7, 4)),
    ((2, 1, 3, 5, 7), (4, 1, 7, 6)),
    ((1, 1), (1, 1)),
    ((6, 1), (1, 6)),
    ((3, 0), (0, 4)),
    # The weights' gradient is split along the rows.
    ((1100, 9), (9, 6)),
]:
    check("matmul", torch.matmul, rand(*a), rand(*b))
check("matmul", torch.matmul, rand(5, 7, varies=False), rand(7, 3))
check("matmul", torch.matmul, rand(5, 7), rand(7, 3, varies=False))
for left, right in [("f16", "f16"), ("bf16", "bf16"), ("f16", "f32")]:
    check("matmul", torch.matmul, rand(2, 8, 16, type=left), rand(16, 24, type=right))
check("matmul", lambda a, b, type: a @ b, rand(8, 16, type="f16"), rand(16, 8, type="f16"), type="f32")
for x, w in [((2, 5, 8), (12, 8)), ((8,), (3, 8)), ((2, 5, 8), (2, 3, 8))]:
    check("linear", lambda x, w: x @ w.mT, rand(*x), rand(*w))
check("gram", lambda x: x.T @ x, rand(9, 5))
for type in ["f32", "f16"]:
    shapes = [(2, 5, 8), (8, 12), (12,), (2, 5, 12)]
    check("matmul: epilogue", lambda x, w, b, r: (x @ w + b).tanh() * r, *[rand(*shape, type=type) for shape in shapes])

for x, w, options in [
    ((2, 10, 7, 6), (12, 10, 3, 3), dict(padding=1, bias=rand(12))),
    ((2, 3, 9, 8), (4, 3, 3, 2), dict(stride=[2, 3], padding=[1, 0])),
    ((1, 4, 8, 9), (6, 2, 2, 3), dict(dilation=[3, 2], padding=[1, 2], groups=2)),
    ((2, 4, 9, 10), (6, 2, 3, 2), dict(stride=2, dilation=[2, 3], groups=2, bias=rand(6))),
    ((2, 5, 6, 6), (5, 1, 3, 3), dict(padding=1, groups=5)),
    ((2, 3, 7, 7), (6, 1, 3, 3), dict(stride=2, groups=3)),
    ((2, 3, 4, 5), (2, 3, 1, 1), dict(padding=2)),
    ((3, 2, 1, 1), (2, 2, 1, 1), {}),
    ((2, 2, 1, 11), (3, 2, 1, 4), dict(stride=[1, 5])),
    # The filters' gradient is split along the pixels.
    ((5, 1, 16, 15), (6, 1, 3, 3), dict(padding=1)),
]:
    check("conv2d", F.conv2d, rand(*x), rand(*w), **options)
check("conv2d", F.conv2d, rand(1, 2, 5, 5, type="f16"), rand(3, 2, 3, 3, type="f16"), bias=rand(3, type="f16"))
check("conv2d", F.conv2d, rand(1, 2, 5, 5, varies=False), rand(3, 2, 3, 3, type="bf16"))


def conv_with_epilogue(x, w, bias, gains):
    return F.conv2d(x, w, bias, padding=1).relu() * gains


check("conv2d: epilogue", conv_with_epilogue, rand(2, 2, 5, 5), rand(3, 2, 3, 3), rand(3), rand(3, 1, 1))


def conv_transpose(x, w, outputPadding=0, **options):
    return F.conv_transpose2d(x, w, output_padding=outputPadding, **options)


for x, w, options in [
    ((2, 6, 4, 5), (6, 3, 3, 3), dict(stride=2, padding=1, outputPadding=1, bias=rand(3))),
    ((1, 4, 5, 4), (4, 3, 2, 3), dict(groups=2, bias=rand(6))),
    ((2, 2, 4, 4), (2, 3, 2, 2), dict(stride=[1, 2], dilation=3, padding=[0, 1], outputPadding=2)),
    ((1, 3, 3, 3), (3, 1, 2, 2), dict(stride=3, groups=3)),
]:
    check("convTranspose2d", conv_transpose, rand(*x), rand(*w), **options)

for name, pool in [("maxPool2d", F.max_pool2d), ("avgPool2d", F.avg_pool2d)]:
    check(name, pool, rand(2, 3, 9, 8), 3, stride=2, padding=1)
    check(name, pool, rand(3, 7, 6), 2)
    check(name, pool, rand(2, 8, 9), [2, 5], stride=[3, 1], padding=[1, 2])
    check(name, pool, rand(2, 9, 9), 9)
    check(name, pool, rand(1, 4, 6, type="f16"), 2)
ties = [[0, 0, 1, 1], [0, 0, 1, 0], [-math.inf, -math.inf, 2, math.nan], [-math.inf, -math.inf, math.nan, 3]]
check("maxPool2d", F.max_pool2d, given([ties]), 2)
check("maxPool2d", F.max_pool2d, given([ties]), 3, stride=1, padding=1)


def attention(q, k, v, causal=False, offset=0, length=None, mask=None, window=None, scale=None):
    k, v = [x.repeat_interleave(q.shape[1] // k.shape[1], 1) for x in (k, v)]
    per_batch = lambda x: torch.as_tensor(x).reshape(-1, 1, 1, 1)
    keys = torch.arange(k.shape[2])
    ahead = keys - per_batch(offset) - torch.arange(q.shape[2])[:, None]
    seen = (keys < per_batch(len(keys) if length is None else length)) & (ahead <= 0 if causal else True)
    seen = seen & (ahead.abs() < (window or math.inf))
    if mask is None or mask.dtype == torch.bool:
        mask = seen & (True if mask is None else mask)
    else:
        mask = mask.where(seen, -math.inf)
    mask = mask.expand(*q.shape[:3], len(keys))
    return F.scaled_dot_product_attention(q, k, v, mask, scale=scale)


def check_attention(batches, heads, key_heads, queries, keys, depth, width, type="f32", name="attention", **options):
    shapes = [(heads, queries, depth), (key_heads, keys, depth), (key_heads, keys, width)]
    check(name, attention, *[rand(batches, *shape, type=type) for shape in shapes], **options)


whole = lambda *values: given(values, type="i32")
check_attention(1, 2, 1, 70, 70, 20, 12, causal=True)
check_attention(2, 1, 1, 5, 9, 3, 4, scale=3)
check_attention(1, 1, 1, 3, 5, 70, 130)
check_attention(1, 1, 1, 100, 100, 4, 4, window=7)
check_attention(1, 1, 1, 9, 80, 4, 4, causal=True, window=20, offset=60, length=66)
# Some queries see no keys.
check_attention(3, 1, 1, 6, 8, 4, 4, causal=True, offset=whole(-3, 2, 0), length=whole(8, 5, 0), mask=rand(6, 8))
check_attention(2, 2, 2, 7, 3, 4, 4, mask=ints(2, 1, 7, 3, high=2, type="bool"))
check_attention(1, 1, 1, 2, 3, 4, 4, mask=given([[0, -math.inf, 1], [-math.inf] * 3]))
check_attention(2, 2, 1, 35, 5, 4, 4, mask=rand(2, 35, 5))
check_attention(2, 1, 1, 35, 66, 4, 4, mask=rand(2, 1, 1, 66))
# Workgroups share the keys of a few queries, and the queries of a few keys.
check_attention(1, 1, 1, 2, 460, 4, 4)
check_attention(1, 8, 1, 3, 3, 4, 4)
check_attention(1, 1, 1, 6, 6, 8, 8, type="f16", causal=True)
check_attention(8, 32, 16, 70, 70, 8, 8, causal=True, name="attention in high tiles")
check_attention(8, 32, 32, 40, 40, 72, 8, name="attention in high tiles")


def along(f):
    """`f` takes the last axis."""
    return lambda x, axis=-1, **options: f(x.movedim(axis, -1), **options).movedim(-1, axis)


ROWS = {
    "softmax": lambda x: x.softmax(-1),
    "logSoftmax": lambda x: x.log_softmax(-1),
    "rmsNorm": lambda x, weight=None, epsilon=1e-5: F.rms_norm(x, x.shape[-1:], weight, epsilon),
    "layerNorm": lambda x, weight=None, bias=None, epsilon=1e-5: F.layer_norm(x, x.shape[-1:], weight, bias, epsilon),
}
for name, f in ROWS.items():
    factors = {"rmsNorm": ["weight"], "layerNorm": ["weight", "bias"]}.get(name, [])
    # A workgroup holds no row of the last two.
    for shape, axis in [((2, 9, 36), -1), ((7,), 0), ((3, 5, 4), 1), ((2, 2100), 1), ((8300,), 0), ((270, 17), 0)]:
        options = {factor: rand(shape[axis]) for factor in factors}
        check(name, along(f), rand(*shape, low=-4, high=4), axis=axis, **options)
    check(name, f, rand(3, 8, type="f16"))
    if factors:
        check(name, f, rand(3, 5), epsilon=0.5)
        check(name, f, rand(3, 5, varies=False), weight=rand(5))
        for size in [2.0**70, 2.0**-70]:
            check(name, f, rand(3, 5, low=-size, high=size), epsilon=0)
    else:
        check(name, f, given([[100, 99, -math.inf], [-300, -301, -299]]))
check("layerNorm", ROWS["layerNorm"], rand(3, 9, low=1024, high=1056), bias=rand(9))


def cross_entropy(logits, labels, axis=-1, reduction="mean", ignoreIndex=-100):
    rows = logits.movedim(axis, -1)
    losses = F.cross_entropy(rows.reshape(-1, rows.shape[-1]), labels.flatten(), reduction=reduction, ignore_index=ignoreIndex)
    return losses.reshape(labels.shape) if reduction == "none" else losses


for reduction in ["mean", "sum", "none"]:
    check("crossEntropy", cross_entropy, rand(2, 9, 12), ints(2, 9, high=12), reduction=reduction, ignoreIndex=3)
    check("crossEntropy", cross_entropy, rand(2, 5, 3), ints(2, 3, high=5, type="u8"), reduction=reduction, axis=1)
check("crossEntropy", cross_entropy, rand(5), given(2, type="i32"))
check("crossEntropy", cross_entropy, rand(2, 8300), whole(8299, -100))
check("crossEntropy", cross_entropy, rand(2, 3), whole(-100, -100))
check("crossEntropy", cross_entropy, rand(4, 6, type="f16"), ints(4, high=6, type="i64"))
check("crossEntropy", cross_entropy, given([[100, 99, -math.inf]]), whole(1))


def rope(x, offset=0, base=10000, frequencies=None, interleaved=False):
    pairs = x.shape[-1] // 2
    if frequencies is None:
        frequencies = base ** (-torch.arange(pairs, dtype=torch.float64) / pairs)
    offsets = torch.as_tensor(offset).reshape(-1, *[1] * (x.dim() - 1))
    angles = (offsets + torch.arange(x.shape[-2])[:, None]) * frequencies
    a, b = (x[..., ::2], x[..., 1::2]) if interleaved else x.chunk(2, -1)
    turned = [a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()]
    return torch.stack(turned, -1).flatten(-2) if interleaved else torch.cat(turned, -1)


check("rope", rope, rand(2, 3, 5, 8), offset=100000, base=500)
check("rope", rope, rand(2, 4, 6), offset=whole(-3, 40), interleaved=True)
check("rope", rope, rand(4, 6, type="f16"), frequencies=rand(3, varies=False))

write(__file__)
