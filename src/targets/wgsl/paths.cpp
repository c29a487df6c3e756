// SwiftShader compiles a loop by following every path through it, unless a shorter one has got
// there first. So each `if … else`, `&&` and `||` in a row doubles its time, and thirty hang the
// page. An `if` with one arm costs nothing, since the way around the arm is the shorter.
#include <algorithm>

#include "ir/rewriter.h"
#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

constexpr double kMaxPaths = 1024;
// A chain of `else if` nests deeper when it is split, and browsers limit nesting.
constexpr uint32_t kMaxSplitDepth = 12;

bool shortCircuits(const Instr& instr) {
  return (instr.op == Op::And || instr.op == Op::Or) && instr.type == kBool;
}

bool hasTwoArms(const Function& function, Id branch) {
  const auto hasCode = [&](Id arm) {
    for (Id id = arm + 1; id < function[arm].imm; ++id)
      if (function[id].op != Op::Const && function[id].op != Op::Nop) return true;
    return false;
  };
  return hasCode(branch) && hasCode(function[branch].imm);
}

// The most paths through any loop, with its helpers inlined.
double pathsInLoops(const Module& module, bool withLogic) {
  std::vector<double> ofHelpers;
  double most = 1;
  const auto count = [&](const Function& function) {
    struct Region {
      double paths = 1;
      double inFirstArm = 1;
    };
    std::vector<Region> regions(1);
    for (const Instr& instr : function.code) {
      if (instr.opensRegion()) regions.emplace_back();
      Region& region = regions.back();
      if (withLogic && shortCircuits(instr)) region.paths *= 2;
      if (instr.op == Op::Call) region.paths *= ofHelpers[instr.imm];
      if (instr.op == Op::Else) region = {1, region.paths};
      if (instr.op != Op::End) continue;
      const Op opener = function[instr.imm].op;
      const double paths = opener == Op::If && hasTwoArms(function, instr.imm)
                               ? region.inFirstArm + region.paths
                               : region.inFirstArm * region.paths;
      if (opener == Op::Loop) most = std::max(most, paths);
      regions.pop_back();
      regions.back().paths *= paths;
    }
    return regions.back().paths;
  };
  for (const Module::Helper& helper : module.helpers) ofHelpers.push_back(count(helper.function));
  count(module.main);
  return most;
}

// `if (c) a; else b;` becomes `if (c) a; if (!c) b;`.
Function withOneArm(const Function& function) {
  std::vector<Id> conditions; // Of the open regions, if they are being split.
  return rewrite(function, [&](Builder& out, Id old, Instr& instr) {
    if (instr.opensRegion()) {
      const bool splits =
          instr.op == Op::If && conditions.size() < kMaxSplitDepth && hasTwoArms(function, old);
      conditions.push_back(splits ? instr.args[0] : kNoId);
    }
    if (instr.op != Op::Else && instr.op != Op::End) return out.copy(instr);
    const Id condition = conditions.back();
    if (instr.op == Op::End) conditions.pop_back();
    if (condition == kNoId) return out.copy(instr);
    out.op(Op::Else);
    const Id end = out.op(Op::End);
    return instr.op == Op::End ? end : out.op(Op::If, out.op(Op::Not, condition));
  });
}

// `a && b` becomes a select. It is done in place, since a builder would fold it back.
Function withoutShortCircuits(const Function& function) {
  Builder out(function);
  const Id no = out.constant(kBool, 0);
  const Id yes = out.constant(kBool, 1);
  Rewriter(function, out).run([&](Id, Instr& instr) { return out.copy(instr); });
  for (Instr& instr : out.function.code) {
    if (!shortCircuits(instr)) continue;
    instr.args[2] = instr.op == Op::And ? no : std::exchange(instr.args[1], yes);
    instr.op = Op::Select;
  }
  return std::move(out.function);
}

} // namespace

void limitPaths(Module& module) {
  if (pathsInLoops(module, true) <= kMaxPaths) return;
  const bool splits = pathsInLoops(module, false) > kMaxPaths;
  const auto limit = [&](Function& function) {
    function = withoutShortCircuits(splits ? withOneArm(function) : function);
  };
  for (Module::Helper& helper : module.helpers) limit(helper.function);
  limit(module.main);
}

} // namespace gridloom
