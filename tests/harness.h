// How tests define, compile and run kernels. Each run is repeated at every stage of the compiler
// (reference IR, optimised IR, and WGSL's legalised module with and without subgroups), and each
// has to give the expected bits.
#pragma once

#include <limits>
#include <optional>

#include <gtest/gtest.h>

#include "graph/recorder.h"
#include "ir/verify.h"
#include "runtime/views.h"
#include "strict_device.h"

namespace gridloom::test {

using Values = std::vector<double>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Type vec(Type lane, uint8_t lanes) { return {lane.scalar, lanes}; }

Values tabulate(size_t count, const std::function<double(int)>& valueAt);
std::string repeat(std::string_view text, size_t count);

// An entry of a signature, with what a launch passes for it and should leave in it.
struct Arg {
  std::string name;
  Parameter::Role role;
  Type type = kVoid;
  Values values = {};
  Values expected = {};
  std::optional<Shape> shape = {};
  std::function<Result<uint32_t>(Kernel&)> addConstant = {};
};

Arg scalar(std::string name, Type type, Values lanes = {});
Arg input(std::string name, Type type, Values values = {}, std::optional<Shape> shape = {});
// It starts as zeros.
Arg output(std::string name, Type type, Values expected = {});
Arg inout(std::string name, Type type, Values values, Values expected);
Arg constant(std::string name, double number);
Arg constant(std::string name, Type type);
Arg constantList(std::string name, const Values& numbers);
// `thunk` is the text of `() => [a, b]`, and `captures` are the numbers that it would give.
Arg helper(std::string name, std::string text, std::string thunk = {}, const Values& captures = {});

struct Case {
  std::string text; // Statements, which see the arguments by name, and g.
  std::vector<Arg> args = {};
  LaunchSize size = LaunchSize::threads(1);
  Extent workgroup = {4, 1, 1};
  bool isFunction = false; // The text is a whole function instead.
  bool fastMath = false;
  bool unchecked = false;
};

LaunchSize threads(double x);
LaunchSize threads(double x, double y);
LaunchSize threads(double x, double y, double z);
LaunchSize groups(double x);

using Runnable = std::shared_ptr<Launchable>;
// By name, the operands of each attribute of a call.
using Attributes = std::vector<std::pair<std::string_view, std::vector<Operand>>>;

// A device with its runtime, and the host's part of reading and writing. The default has WebGPU's
// default limits.
class Gpu {
public:
  explicit Gpu(DeviceInfo info = {});

  StrictDevice device;
  Runtime runtime;
  Tuner tuner{device, runtime};
  Library library{runtime, tuner};
  Recorder recorder{library};

  // What a host does while the user awaits: it ends the task, and reports until nothing is held.
  void settle();
  // Runs every search to its end, or if the user is not waiting, as far as its share allows.
  Tuner::Next tune(bool isWaiting = true);
  // The host's clock is the device's plus `idleTime`. It hears of work at the next of its steps.
  double idleTime = 0;
  double hostStep = 0.5;
  // How long each trial waits behind the program's own work.
  std::function<double()> backlog = [] { return 0.; };
  double longestTrial = 0;

  // The buffer's spare room is filled with junk, which `hasIntactPadding` looks for.
  Array array(Type type, const Values& values, std::optional<Shape> shape = {});
  Array zeros(uint32_t length, Type type = kF32) const;
  bool hasIntactPadding(const Array& array);
  Result<void> write(const Array& array, const Values& values, double offset = 0);
  Result<Values> tryRead(const Array& array);
  Values read(const Array& array);
  Result<void> tryRun(const Runnable& kernel, const std::vector<Argument>& args,
                      LaunchSize size = {}) const;
  void run(const Runnable& kernel, const std::vector<Argument>& args, LaunchSize size = {}) const;

  // Of the library. It gives the first result.
  Result<Array> call(std::string_view name, const Attributes& attributes,
                     const Array* out = nullptr, const char* function = nullptr);
  // The `results` outlive it.
  std::shared_ptr<Recording> record(const std::function<void()>& body,
                                    const std::vector<Array*>& results = {});
  // With a new number for the launch value of that name.
  static Result<void> replay(Recording& recording, std::string_view name, double number);
};

struct Way {
  std::string name;
  DeviceInfo info;
  uint32_t subgroupSize;
};

const std::vector<Way>& everyWay();
Result<Kernel> define(const Case& test);
Runnable launchable(const Case& test);
constexpr auto kVerify = [](std::string_view pass, const Function& function) {
  if (const Result<void> valid = verify(function); !valid)
    ADD_FAILURE() << "After " << pass << ": " << valid.error().message;
};
// With every pass verified.
Result<Program> compileCase(const Case& test, const Target& target = kWgsl,
                            bool hasSubgroups = false, bool idInBounds = false);
// What each array of the case holds after its launch.
Result<std::vector<Values>> run(const Case& test, const Way& way);

void expectRun(const Case& test, const Way& way);
void expectRun(const Case& test);

// A number with the type that its C++ literal suggests: 1 is an i32, 1U a u32 and 1.0 an f32.
struct Number {
  Number(int value) : type(kI32), value(value) {}
  Number(unsigned value) : type(kU32), value(value) {}
  Number(double value) : type(kF32), value(static_cast<float>(value)) {}

  Type type;
  double value;
};

struct Row {
  // An expression, or statements that return, over the operands a, b and c.
  std::string code;
  std::vector<Number> operands;
  Number result; // Stored to an array of its type.
};

enum class Literals : uint8_t {
  Agree,
  Differ, // The result depends on the operands' types, which literals do not have.
};

// Passes the operands through arrays, as launch values, as typed constants and as literals.
void expectRows(const std::vector<Row>& rows, Literals literals = Literals::Agree);

// An `@` in the text marks where the error points. `says` is part of the message.
void expectRefused(Case test, std::string_view says, std::string_view code = code::kCompile);

// Statements over x and y (input and output of f32), n and m (the same of i32), and the launch
// values a (f32) and k (i32).
Case withUsualArgs(std::string text);

struct Refusal {
  std::string text; // For `withUsualArgs`.
  std::string_view says;
  std::string_view code = code::kCompile;
};

void expectRefusals(const std::vector<Refusal>& refusals);

testing::AssertionResult says(const Error& error, std::string_view text, std::string_view code);

template <class T>
testing::AssertionResult failsWith(const Result<T>& result, std::string_view text,
                                   std::string_view code) {
  if (result) return testing::AssertionFailure() << "It succeeded.";
  return says(result.error(), text, code);
}

template <class T> testing::AssertionResult succeeds(const Result<T>& result) {
  return result ? testing::AssertionSuccess()
                : testing::AssertionFailure() << result.error().message;
}

} // namespace gridloom::test
