// Products of a matrix and a few vectors, as in a model that takes one token at a time.
#pragma once

#include "library/matmul/product.h"

namespace gridloom {

// Up to this many rows or columns, a product only streams the other matrix.
constexpr uint32_t kMaxVectors = 4;

bool vectorsTakeNorm(const Job& job, const Product& product);
void multiplyVectors(Job& job, const Product& product);

} // namespace gridloom
