"""Times workloads (a JSON list, the only argument) in PyTorch: one line of JSON for each.

Follows timing.mjs and reference.mjs, except that CUDA events are the clock and that the float64
reference is computed on the GPU.
"""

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

OPERATIONS = {"matmul": torch.matmul, "sum": torch.sum}
TOLERANCE = 1e-4
BATCHES = 5
BATCH_MS = 40
WARM_UP_BATCHES = 4


def is_right(operation, inputs):
    exact = [x.double() for x in inputs]
    error = (operation(*inputs).double() - operation(*exact)).abs()
    return bool((error <= TOLERANCE * operation(*[x * x for x in exact]).sqrt()).all())


def time_batch(operation, inputs, calls):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(calls):
        operation(*inputs)
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / calls


def measure(workload):
    operation = OPERATIONS[workload["operation"]]
    inputs = [2 * torch.rand(shape, device="cuda") - 1 for shape in workload["shapes"]]
    if not is_right(operation, inputs):
        return {"status": "wrong", "detail": "differs from float64"}
    calls = 1
    for _ in range(WARM_UP_BATCHES):
        calls = math.ceil(BATCH_MS / time_batch(operation, inputs, calls))
    samples = [time_batch(operation, inputs, calls) for _ in range(BATCHES)]
    return {"ms": statistics.median(samples), "calls": calls, "samples": samples}


torch.set_float32_matmul_precision("highest")  # No TF32.
torch.manual_seed(0)
for workload in json.loads(sys.argv[1]):
    print(json.dumps(measure(workload)), flush=True)
