"""Times workloads (a JSON list, the only argument) in PyTorch: one line of JSON for each.

Follows timing.mjs and reference.mjs, except that CUDA events are the clock and that the float64
reference is computed on the GPU.
"""

import functools
import json
import math
import os
import statistics
import sys

UNAVAILABLE = 3  # The exit code that cuda.mjs takes for a skip.

# Otherwise this file would answer for NVIDIA's `cuda` package, which PyTorch imports.
sys.path = [path for path in sys.path if path != os.path.dirname(os.path.realpath(__file__))]

try:
    import torch
except ImportError:
    sys.exit(UNAVAILABLE)
if not torch.cuda.is_available():
    sys.exit(UNAVAILABLE)

F = torch.nn.functional
OPERATIONS = {
    "matmul": torch.matmul,
    "matmulTransposed": lambda a, b, transposed: a.T @ b if transposed[0] else a @ b.T,
    "sum": lambda x, axis=None: x.sum(dim=axis),
    "argmax": lambda x, axis: x.argmax(dim=axis),
    "gelu": lambda x: F.gelu(x, approximate="tanh"),
    "add": torch.add,
    "softmax": lambda x: x.softmax(dim=-1),
    "layerNorm": lambda x, weight, bias: F.layer_norm(x, weight.shape, weight, bias),
    "transpose": lambda x, axes: x.permute(axes).contiguous(),
    "cumsum": lambda x: x.cumsum(dim=-1),
    "sort": lambda x: x.sort().values,  # It always finds the indices too.
    "topk": lambda x, k: x.topk(k).values,
    "conv2d": F.conv2d,
    "depthwise": F.conv2d,
    "attention": F.scaled_dot_product_attention,
    "fft": torch.fft.fft,
}
TYPES = {"f32": torch.float32, "f16": torch.float16}
TOLERANCES = {"f32": 1e-4, "f16": 0.05}
BATCHES = 5
BATCH_MS = 40
WARM_UP_BATCHES = 3


def is_right(operation, inputs, tolerance):
    exact = operation(*[x.cdouble() if x.is_complex() else x.double() for x in inputs])
    sizes = exact.abs().double()
    error = (operation(*inputs) - exact).abs()
    return bool((error <= tolerance * (sizes + sizes.square().mean().sqrt())).all())


def time_batch(operation, inputs, calls):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(calls):
        operation(*inputs)
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / calls


def measure(workload):
    operation = functools.partial(OPERATIONS[workload["operation"]], **workload["options"])
    inputs = [2 * torch.rand(shape, device="cuda") - 1 for shape in workload["shapes"]]
    inputs = [x.to(TYPES[workload["type"]]) for x in inputs]
    if workload["operation"] == "fft":
        inputs = [torch.complex(*inputs)]
    if not is_right(operation, inputs, TOLERANCES[workload["type"]]):
        return {"status": "wrong", "detail": workload["name"] + " differs from float64"}
    calls = 1
    for _ in range(WARM_UP_BATCHES):
        calls = math.ceil(workload.get("batchMs", BATCH_MS) / time_batch(operation, inputs, calls))
    samples = [time_batch(operation, inputs, calls) for _ in range(BATCHES)]
    return {"ms": statistics.median(samples), "calls": calls, "samples": samples}


torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True
torch.manual_seed(0)
for workload in json.loads(sys.argv[1]):
    try:
        result = measure(workload)
    except RuntimeError as error:
        result = {"status": "failed", "detail": f"{workload['name']}: {error}"}
    print(json.dumps(result), flush=True)
