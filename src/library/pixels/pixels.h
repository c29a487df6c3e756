// Pictures as textures take them: rows of vec(u8, 4), each padded to a multiple of 256 bytes.
#pragma once

#include "library/job.h"

namespace gridloom {

// The pixels in a padded row.
uint32_t pitchOf(uint32_t width);

// Has the host fill padded rows, and gives them as [height, width].
void inferFromImage(Job& job);
void planFromImage(Job& job);

// Lends the host the padded rows of an array of [height, width], or [height, width, channels].
Result<void> draw(Library& library, const Array& image);

} // namespace gridloom
