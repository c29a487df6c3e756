"""Gradients of the functions that move, join, index, reduce, order and transform arrays.

    python3 -B e2e/library/reference/pytorch/arrays.py
"""

from calls import check, rand, write

for type in ["f32", "f16", "bf16", "f64"]:
    check("contiguous", lambda x: x, rand(2, 3, type=type))
check("contiguous", lambda x: x, rand(20, 30))

write(__file__)
