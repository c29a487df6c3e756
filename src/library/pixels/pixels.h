// Pictures as textures take them: rows of vec(u8, 4), each padded to a multiple of 256 bytes.
#pragma once

#include "library/job.h"

namespace gridloom {

// The pixels in a padded row.
uint32_t pitchOf(uint32_t width);

// Has the host fill padded rows, and gives them as [height, width].
void inferFromImage(Job& job);
void planFromImage(Job& job);

// In the order of `colormaps` in pixels.js.
constexpr const char* kColormaps = "viridis inferno turbo coolwarm";

// Lends the host the padded rows of an array of [height, width], or [height, width, channels].
void inferDraw(Job& job);
void planDraw(Job& job);

} // namespace gridloom
