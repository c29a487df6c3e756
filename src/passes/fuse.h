// Makes one function of several kernels.
//
// Element-wise kernels that run one after the other on the same threads form a *chain*. A chain
// may run by itself, or inside a *host*, which is any other kernel: in place of each load of one of
// its inputs, or at each store to one of its outputs. The array between the two then need not
// exist.
//
// Whoever describes a fusion has made sure that it gives the same answers. See schedule/fusion.h.
#pragma once

#include "lang/elaborate.h"

namespace gridloom {

// The parameters of a fused kernel are those of its parts, in order.
struct Fusion {
  struct Part {
    Extent workgroup;
    std::vector<Capture> captures;
    uint16_t firstParameter;
    uint32_t earlierTraps; // Its own follow so many among the kernel's.
  };
  struct Chain {
    uint32_t endPart; // It begins where the one before it ends.
    // The array that it has in common with the host, as its own parameter and as the host's.
    uint16_t own = 0;
    uint16_t hosts = 0;
  };
  enum class Storage : uint8_t {
    Memory,
    Vectors,   // The same, and its neighbouring elements may be moved together.
    Registers, // Only the thread that makes an element needs it.
  };
  struct Place {
    uint16_t parameter; // The first of its chain that has the same elements.
    Storage storage;
  };

  std::vector<Part> parts;
  std::vector<Chain> chains; // The first is the host, or the only chain.
  std::vector<Place> places; // By parameter.
};

// As `elaborate`, of a kernel that may be fused. Of a backward kernel, it gives the primal's code.
Result<Elaborated> elaborateFused(const Kernel& kernel, ElaborateOptions options);

} // namespace gridloom
