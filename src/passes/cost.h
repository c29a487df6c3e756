// Estimates how much work a launch is, before it has run and with no clock.
//
// Work is counted in operations, such as the addition of two floats, of which an H100 does about
// 2^25 in a microsecond. The estimate leans high: both arms of a branch count, and every thread
// counts as the busier of the first and the last.
#pragma once

#include <vector>

#include "ir/function.h"
#include "support/function_ref.h"

namespace gridloom {

// Of loading or storing a number of a parameter.
constexpr double kWorkOfAccess = 32;
// Whatever a kernel does, an H100 takes about a microsecond to start it.
constexpr double kWorkOfStarting = 0x1p25;

struct Work {
  double operations = 0;
  bool isGuess = false; // It has a loop whose trips only the device knows.
};

class Cost {
public:
  Cost() = default;
  // Of elaborated code. A loop that `isTrusted` is short, unless its bounds say otherwise.
  Cost(const Function& function, FunctionRef<bool(Span)> isTrusted);
  // Of a shader that is known only by its text.
  explicit Cost(std::string_view code);

  Work of(Extent threads, FunctionRef<double(LaunchWord)> valueOf) const;
  // These two are of one thread, in the launch that `of` was last asked about: its work apart from
  // moving numbers to and from parameters, and how many it moves for one of them.
  double arithmetic() const;
  double numbersMoved(uint16_t parameter) const;
  // How many the code has a load or a store for, however often that runs.
  uint32_t numbersNamed(uint16_t parameter) const;

private:
  class Builder;

  // An instruction that the bounds of a loop depend on. Its operands are earlier terms.
  struct Term {
    Op op = Op::Const;
    bool isWhole = false;
    std::array<uint32_t, 3> args = {};
    uint32_t imm = 0;
    mutable double value = 0;
  };
  struct Loop {
    uint32_t parent = 0;
    uint32_t trips = 0; // A term.
    double guess = 1;   // For when that is NaN.
    bool isTrusted = true;
    double work = 0; // Of one trip, without inner loops.
    mutable double runs = 1;
  };
  struct Access {
    uint32_t loop;
    uint16_t parameter;
    uint8_t lanes;
  };

  double positionOf(Position position, Extent threads, bool isLast) const;

  Extent workgroup_ = {1, 1, 1};
  std::vector<Term> terms_; // The first is NaN, for all that only the device knows.
  std::vector<Loop> loops_; // The first is the kernel's body, which runs once.
  std::vector<Access> accesses_;
};

} // namespace gridloom
