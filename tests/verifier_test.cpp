// The verifier, on a valid function that is broken in one place at a time.
#include "harness.h"
#include "ir/builder.h"
#include "ir/verify.h"

namespace gridloom::test {
namespace {

// loop { if (id < 2) { y[id] = x[id] + 1.5; break } else {} v = id }
struct Sample {
  Sample() {
    Builder out(Function{});
    const uint32_t x = out.add({Space::Input, kF32});
    const uint32_t y = out.add({Space::Output, kF32});
    id = out.position(Position::Thread);
    const Id v = out.variable(id, "v");
    loop = out.op(Op::Loop);
    test = out.op(Op::Lt, id, out.constant(kI32, 2));
    branch = out.op(Op::If, test);
    load = out.load(x, id);
    half = out.constant(kF32, 1.5);
    add = out.op(Op::Add, load, half);
    store = out.op(Op::Store, id, add, kNoId, y);
    leave = out.op(Op::Break, loop);
    out.op(Op::Else);
    out.op(Op::End);
    set = out.op(Op::Set, v, id);
    out.op(Op::End);
    function = std::move(out.function);
  }

  Instr& operator[](Id at) { return function.code[at]; }

  Function function;
  Id id, loop, test, branch, load, half, add, store, leave, set;
};

TEST(Verifier, AcceptsValidCode) { EXPECT_TRUE(succeeds(verify(Sample().function))); }

TEST(Verifier, RejectsBrokenCode) {
  const std::vector<std::pair<const char*, void (*)(Sample&)>> breakages{
      {"'add' (types)", [](Sample& s) { s[s.add].args[1] = s.id; }},
      {"'add' (types)", [](Sample& s) { s[s.add].args[1] = kNoId; }},
      {"'add' (types)", [](Sample& s) { s[s.add].type = kI32; }},
      {"'xor' (types)", [](Sample& s) { s[s.add].op = Op::Xor; }},
      {"'lt' (types)", [](Sample& s) { s[s.test].type = kI32; }},
      {"'if' (types)", [](Sample& s) { s[s.branch].args[0] = s.id; }},
      {"'load' (types)", [](Sample& s) { s[s.load].imm = 7; }},
      {"'store' (types)", [](Sample& s) { s[s.store].imm = s[s.load].imm; }},
      {"'store' (types)", [](Sample& s) { s[s.store].args[0] = s.half; }},
      {"'set' (types)", [](Sample& s) { s[s.set].args[0] = s.id; }},
      {"'set' (types)", [](Sample& s) { s[s.set].args[1] = s.half; }},
      {"'break' (types)", [](Sample& s) { s[s.leave].args[0] = s.branch; }},
      {"'add' (operand out of scope)", [](Sample& s) { s[s.add].args[1] = s.add; }},
      {"'set' (operand out of scope)", [](Sample& s) { s[s.set].args[1] = s.load; }},
      {"'break' (operand out of scope)", [](Sample& s) { s.function.code.push_back(s[s.leave]); }},
      {"'loop' (nesting)", [](Sample& s) { s.function.code.pop_back(); }},
      {"'if' (nesting)", [](Sample& s) { s[s.branch].imm = s[s.loop].imm; }},
      {"'end' (nesting)", [](Sample& s) { s.function.code.emplace_back(Op::End, kVoid); }},
  };
  for (const auto& [says, breakIt] : breakages) {
    Sample sample;
    breakIt(sample);
    EXPECT_TRUE(failsWith(verify(sample.function), says, code::kInternal)) << says;
  }
}

} // namespace
} // namespace gridloom::test
