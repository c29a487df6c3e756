"""Gradients of the functions that move, join, index, reduce, order and transform arrays.

    python3 -B e2e/library/reference/pytorch/arrays.py
"""

import warnings

import numpy as np
import torch
from calls import check, given, ints, rand, write
from numpy import inf, nan

OTHER_TYPES = ["f16", "bf16", "f64"]
TIED = given([[2, 7, 7, 1], [3, 3, 3, 3], [-inf, 0, -inf, 7]])


def joining():
    concat = lambda parts, axis=0: torch.cat(parts, axis)
    stack = lambda parts, axis=0: torch.stack(parts, axis)
    check("concat", concat, [rand(2, 3), rand(2, 0), rand(2, 1, varies=False), rand(2, 2)], axis=-1)
    check("concat", concat, [rand(1, 2, type="f16") for _ in range(8)])
    check("stack", stack, [rand(2, 3), rand(2, 3)], axis=-1)
    check("stack", stack, [rand(type="f64"), rand(type="f64")])

    def pad(x, widths, mode="constant", value=0):
        """By NumPy's places, since PyTorch has fewer modes and no wide padding."""
        places = np.pad(np.arange(1, x.numel() + 1).reshape(x.shape), widths, mode)
        return torch.cat([torch.zeros(1), x.flatten()])[places]

    for mode in ["reflect", "constant", "edge", "symmetric", "wrap"]:
        check("pad", pad, rand(2, 3, 2), [[0, 0], [2, 1], [0, 3]], mode=mode)
        check("pad", pad, rand(3), [7, 12], mode=mode)
        check("pad", pad, rand(1, type="f64"), 2, mode=mode)
    check("pad", pad, rand(20, 30, type="bf16"), 3, mode="reflect")

    roll = lambda x, shift, axis=None: x if axis == [] else x.roll(shift, axis)
    check("roll", roll, rand(2, 3), -8)
    check("roll", roll, rand(2, 3, type="f16"), [1, -1], axis=[0, 1])
    check("roll", roll, rand(2, 3), 1, axis=[])


def take(x, indices, axis=None):
    if axis is None:
        return x.take(indices)
    return x[(slice(None),) * (axis % x.dim()) + (indices,)]


def take_along(x, indices, axis=-1):
    return x.take_along_dim(indices, axis)


def scatter_add(target, indices, values, axis=None):
    if axis is not None and indices.dim() == target.dim() >= values.dim():
        return target.scatter_add(axis, indices, values.expand(indices.shape))
    places = take(torch.arange(target.numel()).reshape(target.shape), indices, axis or 0)
    sums = target.flatten().index_add(0, places.flatten(), values.expand(places.shape).flatten())
    return sums.reshape(target.shape)


def indexing():
    check("take", take, rand(5, 4), ints(2, 3, high=5), axis=0)
    check("take", take, rand(2, 3), ints(4, 2, high=6, type="u8"))
    check("take", take, rand(2, 3, 2), ints(2, 2, 2, high=3, type="i64"), axis=-2)
    check("take", take, rand(2, 3), given(1, "i32"), axis=1)
    check("take", take, rand(600, 12), ints(5, 40, high=30), axis=0)
    for type in OTHER_TYPES:
        check("take", take, rand(3, 2, type=type), ints(40, high=3), axis=0)
    check("takeAlongAxis", take_along, rand(3, 4), ints(3, 5, high=4))
    check("takeAlongAxis", take_along, rand(3, 1, 2), ints(4, 2, 1, high=3), axis=0)
    check("takeAlongAxis", take_along, rand(3, type="f64"), ints(5, high=3))

    check("scatterAdd", scatter_add, rand(4, 3), ints(5, high=4), rand(5, 3))
    check("scatterAdd", scatter_add, rand(4, 3), ints(2, 2, high=4), rand(3, type="f16"))
    check("scatterAdd", scatter_add, rand(2, 3), ints(2, 4, high=3), rand(2, 4), axis=1)
    check("scatterAdd", scatter_add, rand(2, 3), ints(2, 4, high=3), rand(2, 1), axis=1)
    check("scatterAdd", scatter_add, rand(2, 3), ints(2, 2, high=3), rand(2, 2, 2), axis=1)
    check("scatterAdd", scatter_add, rand(3, type="f64", varies=False), ints(5, high=3), rand(type="f64"))

    bincount = lambda keys, length, weights: torch.zeros(length).double().index_add(0, keys.flatten().long(), weights.flatten())
    check("bincount", bincount, ints(3, 4, high=4), length=5, weights=rand(3, 4))
    check("bincount", bincount, ints(5, high=2, type="bool"), length=2, weights=rand(5, type="f16"))

    def keep(x, mask):
        kept = x[mask]
        return torch.cat([kept, kept.new_zeros(mask.numel() - len(kept), *kept.shape[1:])])

    check("filter", keep, rand(3, 4), ints(3, 4, high=2, type="bool"))
    check("filter", keep, rand(5, 2, 2, type="f16"), ints(5, high=2, type="bool"))
    check("filter", keep, rand(3), given([0, 0, 0], "bool"))
    check("filter: a function", lambda x, limit: keep(x, x > limit), rand(50, 50), rand(1))


def reducing():
    def reduction(f):
        def reduce(x, axis=None, keepDims=False, type=None, **options):
            return x if axis == [] else f(x, dim=axis, keepdim=keepDims, **options)

        return reduce

    def prod(x, dim, keepdim):
        for axis in np.atleast_1d(range(x.dim()) if dim is None else dim):
            x = x.prod(int(axis), keepdim=True)
        return x

    def best(along, whole):
        return lambda x, dim, keepdim: whole(x) if dim is None else along(x, dim, keepdim)

    reductions = {
        "sum": reduction(torch.sum),
        "mean": reduction(torch.mean),
        "prod": reduction(prod),
        "min": reduction(best(torch.amin, torch.min)),
        "max": reduction(best(torch.amax, torch.max)),
        "variance": reduction(lambda x, ddof=0, **options: x.var(correction=ddof, **options)),
    }
    for name, f in reductions.items():
        check(name, f, rand(3, 3), axis=1)
        check(name, f, rand(2, 3, 2), axis=[0, -1], keepDims=True)
        check(name, f, rand())
        for type in OTHER_TYPES:
            check(name, f, rand(2, 2, type=type))
        check(f"{name}: vectors", lambda x: f(x, axis=0), rand(3, 2, 3))
    for name in ["sum", "prod", "max"]:
        check(name, reductions[name], rand(3), axis=[])
    check("mean", reductions["mean"], rand(70, 50), type="f64")
    check("prod", reductions["prod"], given([[2, 0, 3], [0, 5, 0], [1, 2, 4]]), axis=1)
    for name in ["min", "max"]:
        check(name, reductions[name], TIED, axis=1)
        check(name, reductions[name], given([1, nan, 2, nan]))
    check("variance", reductions["variance"], rand(40, 3), axis=0, ddof=1)
    check("variance", reductions["variance"], given([1e7, 1e7 + 1, 1e7 + 3]))
    check("variance", reductions["variance"], given([5]), ddof=1)

    def cumsum(x, axis=None, exclusive=False):
        x = x.flatten() if axis is None else x
        return x.cumsum(axis or 0) - (x if exclusive else 0)

    check("cumsum", cumsum, rand(3, 4), axis=0)
    check("cumsum", cumsum, rand(2, 3, type="f64"), axis=-1, exclusive=True)
    check("cumsum", cumsum, rand(30, 20, type="f16"))


def ordering():
    sort = lambda x, axis=-1, descending=False: x.sort(dim=axis, descending=descending, stable=True)
    values = lambda x, **options: sort(x, **options).values
    check("sort", values, rand(4, 3), axis=0)
    check("sort", values, TIED, descending=True)
    check("sort", values, given([1, nan, -2], "f64"))
    check("sort", values, rand(3, 100, type="f16"))

    def sort_pairs(keys, values, axis=-1, descending=False):
        keys, order = sort(keys, axis, descending)
        return [y for y in [keys, values.gather(axis, order)] if y.is_floating_point()]

    check("sortPairs", sort_pairs, rand(2, 4), rand(2, 4), descending=True)
    check("sortPairs", sort_pairs, ints(5, 2, high=3), rand(5, 2, type="f64"), axis=0)
    check("sortPairs", sort_pairs, rand(4), ints(4, high=9))

    topk = lambda x, k, axis=-1, smallest=False: sort(x, axis, not smallest).values.narrow(axis, 0, k)
    check("topk", topk, rand(2, 6), 2)
    check("topk", topk, TIED, 1)
    check("topk", topk, rand(5, 2, type="bf16"), 3, axis=0, smallest=True)

    def quantile(x, q, axis=None, keepDims=False):
        if isinstance(axis, list):
            x, axis = x.movedim(axis, list(range(len(axis)))).flatten(0, len(axis) - 1), 0
        return x.quantile(torch.tensor(q, dtype=x.dtype), axis)

    check("quantile", quantile, rand(5, 3), 0.3, axis=0)
    check("quantile", quantile, rand(2, 3, 4), [0, 0.45, 0.5, 1], axis=[0, 2], keepDims=True)
    check("quantile", quantile, rand(2, 2, type="f64"), 0.6)
    check("quantile", quantile, rand(1, type="f16"), 0.5)
    check("quantile", quantile, given([[1, nan, 2], [3, 1, 2]]), 0.25, axis=1)


def transforming():
    parts = lambda z: [z.real, z.imag]
    signal = lambda re, im: re if im is None else torch.complex(re, im)
    axes = lambda axis: np.atleast_1d(axis).tolist()
    for name, f in [("fft", torch.fft.fftn), ("ifft", torch.fft.ifftn)]:
        transform = lambda re, im, axis=-1: parts(f(signal(re, im), dim=axes(axis)))
        check(name, transform, rand(2, 4), rand(2, 4))
        check(name, transform, rand(3, 2, 5), None, axis=[2, 0])

    rfft = lambda x, axis=-1: parts(torch.fft.rfftn(x, dim=axes(axis)))
    for shape, axis in [((2, 6), -1), ((5, 2), 0), ((1,), 0), ((4, 3), [1, 0]), ((6, 64), [0, 1])]:
        check("rfft", rfft, rand(*shape), axis=axis)
    check("rfft: its real part", lambda x: torch.fft.rfft(x).real, rand(6))

    def irfft(re, im, axis=-1, length=None):
        sizes = length and [re.shape[each] for each in axes(axis)[:-1]] + [length]
        return torch.fft.irfftn(signal(re, im), sizes, axes(axis))

    for length in [None, 1, 3, 5, 9]:
        check("irfft", irfft, rand(2, 3), rand(2, 3), length=length)
    check("irfft", irfft, rand(3, 4), rand(3, 4), axis=[1, 0])
    check("irfft", irfft, rand(4), None)


def elements():
    """Each of these sees the last axis as one element, which is a vector or a struct."""
    for kind in ["vectors", "structs"]:
        check(f"take: {kind}", lambda x, at: take(x.flatten(0, 1), at, 0), rand(2, 2, 3), ints(5, high=4))
        check(f"takeAlongAxis: {kind}", lambda x, at: take_along(x, at[..., None], 1), rand(2, 2, 3), ints(2, 3, high=2))
        check(f"pad: {kind}", lambda x: x[[1, 0, 1, 2, 1]], rand(3, 3))
        check(f"sortPairs: {kind}", lambda x, keys: x[keys.argsort(stable=True)], rand(4, 3), ints(4, high=9))
    add = lambda x, at, values: x.index_add(0, at, values[:, None].expand(-1, 3))
    check("scatterAdd: numbers to vectors", add, rand(2, 3), ints(3, high=2), rand(3))


def large():
    """Planners take other paths for these, and stage the views that are transposed."""
    shape = (130, 132)
    check("take", take, rand(1000, 132), ints(130, high=1000), axis=0)
    check("takeAlongAxis", take_along, rand(*shape), ints(130, 1, high=132))
    check("pad", lambda x, *_, mode: torch.nn.functional.pad(x[None], [2] * 4, mode)[0], rand(*shape), 2, mode="reflect")
    check("max", lambda x, axis: x.amax(axis), rand(*shape), axis=0)
    check("variance", lambda x, axis: x.var(axis, correction=0), rand(*shape), axis=1)
    check("cumsum", lambda x, axis: x.cumsum(axis), rand(*shape), axis=0)
    check("sort", lambda x, axis: x.sort(dim=axis, stable=True).values, rand(*shape), axis=0)


warnings.simplefilter("ignore", UserWarning)
for family in [joining, indexing, reducing, ordering, transforming, elements, large]:
    family()
write(__file__)
