"""Where PyTorch's AdamW takes some parameters in a few steps.

    python3 -B e2e/library/reference/pytorch/adamw.py

A line is [options, rates, shapes, results]. Array `i` starts as the draws of the seed `i`, and its
gradient at step `s`, counted from 1, is those of the seed `100 * s + i`, scaled by `s - 2`.
"""

import torch
from calls import draws, js, lines, summary, write

SHAPES = [(3, 5), (), (0,), (4, 2), (1030,), (7,), (1,), (2, 2, 3), (6,), (9,)]


def train(rates, shapes=SHAPES, **options):
    names = {"rate": "lr", "betas": "betas", "epsilon": "eps", "weightDecay": "weight_decay"}
    params = [draws(i, "bf16", shape).requires_grad_() for i, shape in enumerate(shapes)]
    optimiser = torch.optim.AdamW(params, **{names[key]: value for key, value in options.items()})
    for step, rate in enumerate(rates, 1):
        optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] if rate is None else rate
        for i, param in enumerate(params):
            param.grad = draws(100 * step + i, "bf16", param.shape) * (step - 2)
        optimiser.step()
    lines.append(js([options, rates, shapes, [summary(param.detach(), 8) for param in params]]))


train([0.1, 0.2, None, 0, 0.05], rate=0.3, betas=[0.8, 0.95], epsilon=0.01, weightDecay=0.2)
train([None] * 30, SHAPES[:2])
train([None] * 3, SHAPES[:2], rate=0.1, betas=[0.0, 0.0], weightDecay=0)
write(__file__)
