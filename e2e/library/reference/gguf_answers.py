"""Writes gguf.mjs: random blocks of each format, and the values that the package `gguf` decodes."""
import base64
import json
from pathlib import Path

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize

# Where a block has halves that scale it.
SCALES = {"q8_0": [0], "q4_0": [0], "q4_k": [0, 2], "q5_k": [0, 2], "q6_k": [208]}

random = np.random.default_rng(1)
answers = {}
for name, places in SCALES.items():
    kind = GGMLQuantizationType[name.upper()]
    weights, size = GGML_QUANT_SIZES[kind]
    blocks = random.integers(0, 256, (768 // weights, size), np.uint8)
    for place in places:
        # Every third is subnormal.
        scales = random.normal(size=len(blocks)) * np.resize([1e-2, 1e-5, 1e-3], len(blocks))
        blocks[:, place : place + 2] = scales.astype(np.float16).view(np.uint8).reshape(-1, 2)
    values = dequantize(blocks, kind).astype(np.float32)
    encode = lambda array: base64.b64encode(array.tobytes()).decode()
    answers[name] = {"weights": weights, "bytes": encode(blocks), "values": encode(values)}
text = f"// Written by gguf_answers.py.\nexport default {json.dumps(answers, indent=2)};\n"
Path(__file__).with_name("gguf.mjs").write_text(text)
