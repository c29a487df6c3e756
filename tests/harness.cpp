#include "harness.h"

#include <algorithm>
#include <cmath>

#include "runtime/numbers.h"
#include "support/integers.h"

namespace gridloom::test {
namespace {

using Role = Parameter::Role;

// As a float, it is large enough to spoil any sum that it strays into.
constexpr uint32_t kJunk = 0x7b7b7b7b;

template <class T> T orAbort(Result<T> result) {
  if (result) return *std::move(result);
  ADD_FAILURE() << result.error().message;
  std::abort();
}

bool isArray(const Arg& arg) { return arg.role == Role::Input || arg.role == Role::Output; }

std::string sourceOf(const Case& test) {
  if (test.isFunction) return test.text;
  std::string source = "({ ";
  for (const Arg& arg : test.args) append(source, {arg.name, ", "});
  return concat({source, "}, g) => {\n", test.text, "\n}"});
}

std::vector<uint32_t> addNumbers(Kernel& kernel, const Values& numbers) {
  std::vector<uint32_t> items;
  items.reserve(numbers.size());
  for (const double number : numbers) items.push_back(kernel.add({.number = number}));
  return items;
}

std::string literalOf(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.17g", value);
  return text.data();
}

// NaN equals NaN, and the two zeros differ.
void expectSame(const Arg& arg, const Values& actual) {
  ASSERT_EQ(actual.size(), arg.expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    const double expected =
        arg.type.isFloat() ? static_cast<float>(arg.expected[i]) : arg.expected[i];
    if (actual[i] == expected && (expected != 0 || !arg.type.isFloat())) continue;
    ASSERT_EQ(literalOf(actual[i]), literalOf(expected)) << "in " << arg.name << " at " << i;
  }
}

enum class Passing : uint8_t { Array, LaunchValue, TypedConstant, Literal };

Case caseOf(const Row& row, Passing passing) {
  Case test{.text = {}, .args = {output("out", row.result.type, {row.result.value})}};
  std::string operands;
  for (size_t i = 0; i < row.operands.size(); ++i) {
    const auto [type, value] = row.operands[i];
    const std::string name = concat({"operand", i});
    switch (passing) {
    case Passing::Array:
      test.args.push_back(input(name, type, {value}));
      append(operands, {name, "[0], "});
      break;
    case Passing::LaunchValue:
      test.args.push_back(scalar(name, type, {value}));
      append(operands, {name, ", "});
      break;
    case Passing::TypedConstant:
      append(operands, {"g.", nameOf(type), "(", literalOf(value), "), "});
      break;
    case Passing::Literal: append(operands, {literalOf(value), ", "});
    }
  }
  const bool hasStatements = row.code.contains("return");
  test.text = concat({"out[0] = ((a, b, c) => ", hasStatements ? "{ " : "(", row.code,
                      hasStatements ? " }" : ")", ")(", operands, ");"});
  return test;
}

} // namespace

Values tabulate(size_t count, const std::function<double(int)>& valueAt) {
  Values values(count);
  for (size_t i = 0; i < count; ++i) values[i] = valueAt(static_cast<int>(i));
  return values;
}

std::string repeat(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

Arg scalar(std::string name, Type type, Values lanes) {
  return {std::move(name), Role::Value, type, std::move(lanes)};
}

Arg input(std::string name, Type type, Values values, std::optional<Shape> shape) {
  return {std::move(name), Role::Input, type, values, std::move(values), shape};
}

Arg output(std::string name, Type type, Values expected) {
  return {std::move(name), Role::Output, type, Values(expected.size()), std::move(expected)};
}

Arg inout(std::string name, Type type, Values values, Values expected) {
  return {std::move(name), Role::Output, type, std::move(values), std::move(expected)};
}

Arg constant(std::string name, double number) {
  return {.name = std::move(name), .role = Role::Constant, .addConstant = [=](Kernel& kernel) {
            return kernel.add({.number = number});
          }};
}

Arg constant(std::string name, Type type) {
  return {.name = std::move(name), .role = Role::Constant, .addConstant = [=](Kernel& kernel) {
            return kernel.add({.kind = Constant::Kind::Type, .type = type});
          }};
}

Arg constantList(std::string name, const Values& numbers) {
  const auto add = [=](Kernel& kernel) {
    return kernel.add({.kind = Constant::Kind::List, .items = addNumbers(kernel, numbers)});
  };
  return {.name = std::move(name), .role = Role::Constant, .addConstant = add};
}

Arg helper(std::string name, std::string text, std::string thunk, const Values& captures) {
  const auto add = [name, text = std::move(text), thunk = std::move(thunk),
                    captures](Kernel& kernel) -> Result<uint32_t> {
    const std::vector<uint32_t> items = addNumbers(kernel, captures);
    const Result<uint32_t> function = kernel.addFunction(name, text);
    if (!function || thunk.empty()) return function;
    kernel.constants[*function].items = items;
    kernel.constants[*function].names.resize(items.size());
    return kernel.nameCaptures(*function, thunk, items.size()).transform([&] { return *function; });
  };
  return {.name = std::move(name), .role = Role::Constant, .addConstant = add};
}

LaunchSize threads(double x) { return LaunchSize::threads(x); }
LaunchSize threads(double x, double y) { return {LaunchSize::Unit::Threads, 2, {x, y, 1}}; }
LaunchSize threads(double x, double y, double z) {
  return {LaunchSize::Unit::Threads, 3, {x, y, z}};
}
LaunchSize groups(double x) { return LaunchSize::groups(x); }

Gpu::Gpu(DeviceInfo info)
    : device(info), runtime(device, [&] {
        info.runsIr = true;
        return info;
      }()) {}

void Gpu::settle() {
  do runtime.endTask();
  while (device.report(runtime));
}

Tuner::Next Gpu::tune(bool isWaiting) {
  for (double took = 0;;) {
    settle();
    const double before = device.clock;
    const Tuner::Next next = tuner.step(before + idleTime, took, isWaiting);
    if (next != Tuner::Next::Soon) return next;
    longestTrial = std::max(longestTrial, device.clock - before);
    took = backlog() + ((std::floor((device.clock - before) / hostStep) + 1) * hostStep);
  }
}

Array Gpu::array(Type type, const Values& values, std::optional<Shape> shape) {
  const auto length = static_cast<uint32_t>(values.size() / numbersOf(type).size());
  Array array = orAbort(runtime.allocate(type, shape.value_or(Shape{length})));
  EXPECT_TRUE(succeeds(write(array, values)));
  std::ranges::fill(device.contentsOf(array.buffer->handle).subspan(array.bytes() / 4), kJunk);
  return array;
}

Array Gpu::zeros(uint32_t length, Type type) const {
  return orAbort(recorder.stream().zeros(type, {length}));
}

bool Gpu::hasIntactPadding(const Array& array) {
  return std::ranges::all_of(device.contentsOf(array.buffer->handle).subspan(array.bytes() / 4),
                             [](uint32_t word) { return word == kJunk; });
}

Result<void> Gpu::write(const Array& array, const Values& values, double offset) {
  const double count =
      static_cast<double>(values.size()) / static_cast<double>(numbersOf(array.type).size());
  std::vector<std::byte> bytes(
      roundUp(static_cast<size_t>(std::ceil(count)) * array.type.bytes(), 4));
  if (Result<void> status = packNumbers(array.type, values, bytes); !status) return status;
  device.visitors.emplace_back([bytes = std::move(bytes)](std::span<std::byte> contents) {
    ASSERT_LE(bytes.size(), contents.size());
    std::ranges::copy(bytes, contents.begin());
  });
  Result<void> status = recorder.refuseIfRecording("An upload").and_then([&] {
    return runtime.write(array, offset, count);
  });
  if (!status) device.visitors.pop_back();
  return status;
}

Result<Values> Gpu::tryRead(const Array& array) {
  Values values(array.length * numbersOf(array.type).size());
  device.visitors.emplace_back(
      [&](std::span<std::byte> contents) { unpackNumbers(array.type, contents, values); });
  const std::shared_ptr<Buffer> staging = orAbort(runtime.read(array));
  settle();
  EXPECT_TRUE(device.visitors.empty());
  if (const Fault fault = runtime.faultOf(*staging)) return Failure(*fault);
  return values;
}

Values Gpu::read(const Array& array) {
  const Result<Values> values = tryRead(array);
  EXPECT_TRUE(succeeds(values));
  return values.value_or(Values{});
}

Result<void> Gpu::tryRun(const Runnable& kernel, const std::vector<Argument>& args,
                         LaunchSize size) const {
  return recorder.stream().launch(kernel, args, {size});
}

void Gpu::run(const Runnable& kernel, const std::vector<Argument>& args, LaunchSize size) const {
  EXPECT_TRUE(succeeds(tryRun(kernel, args, size)));
}

Result<Array> Gpu::call(std::string_view name, const Attributes& attributes, const Array* out,
                        const char* function) {
  Call call{&*std::ranges::find(operations(), name, &Operation::name)};
  for (size_t i = 0; i < call.operation->attributes(); ++i) {
    const auto given = std::ranges::find(attributes, call.operation->attribute(i).name,
                                         &Attributes::value_type::first);
    call.counts.push_back(given != attributes.end() ? static_cast<int>(given->second.size()) : -1);
    if (given != attributes.end())
      call.operands.insert(call.operands.end(), given->second.begin(), given->second.end());
  }
  if (function != nullptr) {
    call.callback = std::make_shared<Callback>();
    call.callback->function.body = orAbort(call.callback->function.addFunction("", function));
  }
  if (out != nullptr) call.outs.push_back(*out);
  return recorder.call(call).transform([&] { return call.results[0]; });
}

std::shared_ptr<Recording> Gpu::record(const std::function<void()>& body,
                                       const std::vector<Array*>& results) {
  EXPECT_TRUE(succeeds(recorder.begin()));
  body();
  for (Array* result : results) EXPECT_TRUE(succeeds(recorder.keep(*result)));
  return recorder.end(true);
}

Result<void> Gpu::replay(Recording& recording, std::string_view name, double number) {
  return recording.graph().findValue(name).and_then(
      [&](uint32_t value) { return recording.replay({.values = Values{1. * value, number}}); });
}

const std::vector<Way>& everyWay() {
  static const std::vector<Way> kWays{
      {"reference", {.target = &kChecked, .features = {.subgroups = true}}, 32},
      {"optimised IR", {.target = &kIr, .features = {.subgroups = true}, .minVectorised = 0}, 32},
      {"WGSL with subgroups of 4", {.features = {true, true, true}, .minVectorised = 0}, 4},
      {"WGSL with subgroups of 32", {.features = {.subgroups = true}}, 32},
      {"WGSL without features", {}, kEmulatedSubgroupSize},
  };
  return kWays;
}

Result<Kernel> define(const Case& test) {
  Kernel kernel;
  kernel.workgroup = test.workgroup;
  kernel.fastMath = test.fastMath;
  kernel.unchecked = test.unchecked;
  for (const Arg& arg : test.args) {
    const Result<void> added =
        (arg.addConstant ? arg.addConstant(kernel) : 0).and_then([&](uint32_t constant) {
          return kernel.addParameter({arg.name, arg.role, arg.type, constant});
        });
    if (!added) return Failure(added.error());
  }
  const Result<uint32_t> body = kernel.addFunction("", sourceOf(test));
  if (!body) return Failure(body.error());
  kernel.body = *body;
  return kernel;
}

Runnable launchable(const Case& test) {
  return std::make_shared<Launchable>(orAbort(define(test)));
}

Result<Program> compileCase(const Case& test, const Target& target, bool hasSubgroups,
                            bool idInBounds) {
  // A program points into its kernel's text.
  static std::vector<std::unique_ptr<Kernel>> kernels;
  Result<Kernel> defined = define(test);
  if (!defined) return Failure(defined.error());
  const Kernel& kernel = *kernels.emplace_back(std::make_unique<Kernel>(*std::move(defined)));
  const Extent workgroup = workgroupFor(kernel, test.size.axes, DeviceInfo{}.maxThreads);
  const Variant variant{workgroup, gridFor(test.size.axes, workgroup), idInBounds};
  return compile(kernel, {&target, variant, {hasSubgroups}, kVerify});
}

Result<std::vector<Values>> run(const Case& test, const Way& way) {
  Result<Kernel> kernel = define(test);
  if (!kernel) return Failure(kernel.error());
  const auto launchable = std::make_shared<Launchable>(*std::move(kernel));
  Gpu gpu(way.info);
  gpu.device.subgroupSize = way.subgroupSize;

  std::vector<Array> arrays;
  arrays.reserve(test.args.size());
  std::vector<Argument> arguments;
  for (const Arg& arg : test.args) {
    if (isArray(arg)) {
      arguments.emplace_back(arrays.emplace_back(gpu.array(arg.type, arg.values, arg.shape)));
    } else if (arg.role == Role::Value) {
      arguments.emplace_back(0.0);
      if (!arg.values.empty()) arguments.back() = Argument(arg.values.data());
    }
  }
  if (const Result<void> status = gpu.tryRun(launchable, arguments, test.size); !status)
    return Failure(status.error());

  std::vector<Values> contents;
  for (const Array& array : arrays) {
    contents.push_back(gpu.read(array));
    EXPECT_TRUE(gpu.hasIntactPadding(array)) << "A store went past the end of an array.";
  }
  return contents;
}

void expectRun(const Case& test, const Way& way) {
  SCOPED_TRACE(concat({way.name, ": ", test.text}));
  const Result<std::vector<Values>> contents = run(test, way);
  ASSERT_TRUE(succeeds(contents));
  auto actual = contents->begin();
  for (const Arg& arg : test.args)
    if (isArray(arg)) expectSame(arg, *actual++);
}

void expectRun(const Case& test) {
  const Result<Program> program = compileCase(test, kWgsl, true);
  ASSERT_TRUE(succeeds(program)) << test.text;
  const bool usesSubgroups = program->code.contains("enable subgroups");
  for (const Way& way : everyWay())
    if (usesSubgroups || way.name != "WGSL with subgroups of 32") expectRun(test, way);
}

void expectRows(const std::vector<Row>& rows, Literals literals) {
  for (const Row& row : rows) {
    SCOPED_TRACE(caseOf(row, Passing::Literal).text);
    expectRun(caseOf(row, Passing::Array));
    if (row.operands.empty()) continue;
    expectRun(caseOf(row, Passing::LaunchValue));
    expectRun(caseOf(row, Passing::TypedConstant));
    if (literals == Literals::Agree) expectRun(caseOf(row, Passing::Literal));
  }
}

testing::AssertionResult says(const Error& error, std::string_view text, std::string_view code) {
  if (error.code == code && error.message.contains(text)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << error.code << ": " << error.message.substr(0, 600);
}

void expectRefused(Case test, std::string_view says, std::string_view code) {
  SCOPED_TRACE(test.text.substr(0, 300));
  const std::string marked = sourceOf(test);
  std::erase(test.text, '@');
  const Result<Program> program = compileCase(test);
  ASSERT_TRUE(failsWith(program, says, code)) << "It should say: " << says;

  const size_t mark = marked.find('@');
  if (mark == std::string::npos) return;
  const std::string_view before(marked.data(), mark);
  const Error& error = program.error();
  EXPECT_EQ(error.line, 1 + std::ranges::count(before, '\n')) << error.message;
  EXPECT_EQ(error.column, mark - before.rfind('\n')) << error.message;
}

Case withUsualArgs(std::string text) {
  return {std::move(text),
          {input("x", kF32), output("y", kF32), input("n", kI32), output("m", kI32),
           scalar("a", kF32), scalar("k", kI32)}};
}

void expectRefusals(const std::vector<Refusal>& refusals) {
  for (const auto& [text, says, code] : refusals) expectRefused(withUsualArgs(text), says, code);
}

} // namespace gridloom::test
