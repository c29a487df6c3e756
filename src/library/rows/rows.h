// Functions that scale each row by what they find in it, and the loss that is made of one.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferRows(Job& job);
void inferNorm(Job& job);
void planSoftmax(Job& job);
void planLogSoftmax(Job& job);
void planRmsNorm(Job& job);
void planLayerNorm(Job& job);

// Checks the logits, and gives their shape without the call's axis.
Shape shapeOfRows(Job& job, const Array& logits);

constexpr const char* kLossReductions = "mean sum none";
enum class Losses : uint8_t { Mean, Sum, Each };
Losses lossesOf(const Call& call);

constexpr const char* kStrayLabel =
    "a label is out of range. Count the classes from 0, or pass it as ignoreIndex.";
void inferCrossEntropy(Job& job);
void planCrossEntropy(Job& job);

void deriveSoftmax(Backward& backward);
void deriveLogSoftmax(Backward& backward);
void deriveLayerNorm(Backward& backward);
void deriveRmsNorm(Backward& backward);
void deriveCrossEntropy(Backward& backward);

} // namespace gridloom
