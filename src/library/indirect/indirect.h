#pragma once

#include "library/library.h"

namespace gridloom {

// A launch whose threads or groups along each axis are in `counts`, an array of 1 to 3 integers. A
// small kernel turns those into launch words, so the host never waits for them.
Result<void> launchIndirect(Library& library, Stream& stream,
                            const std::shared_ptr<Launchable>& launchable,
                            std::span<const Argument> arguments, LaunchSize::Unit unit,
                            const Array& counts);

} // namespace gridloom
