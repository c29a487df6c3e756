#include "targets/listing.h"

#include <map>

#include "ir/print.h"
#include "ir/verify.h"
#include "passes/autodiff/autodiff.h"

namespace gridloom {
namespace {

std::string quoted(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '\n') json += "\\n";
    else if (c >= 0 && c < ' ')
      append(json, {"\\u00", c / 16, std::string_view("0123456789abcdef").substr(c % 16, 1)});
    else (c == '"' || c == '\\' ? json += '\\' : json) += c;
  }
  return json += '"';
}

const char* spelled(bool truth) { return truth ? "true" : "false"; }

std::string listOf(size_t count, FunctionRef<std::string(size_t)> item) {
  std::string json = "[";
  for (size_t i = 0; i < count; ++i) append(json, {i == 0 ? "" : ", ", item(i)});
  return json += ']';
}

std::string arrayInJson(const Kernel& kernel, ArrayBinding array) {
  static const Parameter kLog{.name = "console", .type = kI32};
  static const Parameter kTrap{.name = "trap", .type = kU32};
  const Parameter& supplied = array.parameter == kLogParameter ? kLog : kTrap;
  const Parameter& own =
      isSupplied(array.parameter) ? supplied : kernel.parameters[array.parameter];
  return concat({R"({"name": )", quoted(own.name), R"(, "type": )", quoted(nameOf(own.type)),
                 R"(, "isWritten": )", spelled(array.isWritten), "}"});
}

std::string wordInJson(const Kernel& kernel, LaunchWord word, const Field& field) {
  std::string json =
      concat({R"({"name": )", quoted(field.name), R"(, "type": )", quoted(nameOf(field.type)),
              R"(, "kind": )", quoted(nameOf(word.kind)), R"(, "index": )", word.index});
  if (word.kind < LaunchWord::Kind::Threads)
    append(json, {R"(, "parameter": )", quoted(kernel.parameters[word.parameter].name)});
  if (word.derived != LaunchWord::Derived::No)
    append(json, {R"(, "derived": )", quoted(suffixOf(word.derived).substr(1))});
  return json += '}';
}

std::string placeInJson(const Kernel& kernel, Span at) {
  const Kernel::Source* source = kernel.sourceAt(at);
  if (source == nullptr) return "null";
  Error place{{}, {}, at};
  locate(place, source->text);
  return concat({R"({"line": )", place.line, R"(, "column": )", place.column,
                 source->label.empty() ? "" : R"(, "helper": )" + quoted(source->label),
                 source->file.empty() ? "" : R"(, "file": )" + quoted(source->file), "}"});
}

std::string linesInJson(const Kernel& kernel, const Program& program) {
  std::map<Span, std::string> places;
  auto origin = program.origins.begin();
  size_t end = 0;
  return listOf(std::ranges::count(program.code, '\n'), [&](size_t) {
    end = program.code.find('\n', end) + 1;
    Span at = nullptr;
    for (; origin != program.origins.end() && origin->offset < end; ++origin) at = origin->at;
    const auto [entry, isNew] = places.try_emplace(at);
    if (isNew) entry->second = placeInJson(kernel, at);
    return entry->second;
  });
}

} // namespace

Result<const Target*> findTarget(std::string_view name) {
  for (const Target* target : {&kIr, &kWgsl, &kMetal, &kCuda, &kHip})
    if (target->name == name) return target;
  return failure(code::kArgument,
                 {"There is no target '", name, "'. The targets are ir, wgsl, msl, cuda and hip."});
}

Features WantedFeatures::of(const Target& target) const {
  Features features{subgroups, halves, packedDot, {}, target.maxSubgroupSize};
  if (matrices && subgroups && halves && target.matrices != nullptr)
    features.matrices = target.matrices();
  return features;
}

Result<void> checkRequest(const Request& request) {
  if (request.after.empty() || std::ranges::contains(kPasses, request.after))
    return findTarget(request.target).transform([](const Target*) {});
  std::string names;
  for (const std::string_view pass : kPasses) append(names, {names.empty() ? "" : ", ", pass});
  return failure(code::kArgument,
                 {"There is no pass '", request.after, "'. The passes are ", names, "."});
}

Result<Kernel> backwardKernelFor(const Kernel& kernel, uint32_t axes) {
  const Extent workgroup = workgroupFor(kernel, axes, 256);
  const bool isLinear = gridFor(axes, workgroup) == Grid::Line;
  return analyse(kernel, kWgsl, {workgroup, isLinear}).and_then([&](const Analysis& analysis) {
    Derivative derivative;
    for (const Usage& usage : analysis.usage) {
      const bool varies =
          usage.isUsed && hasFloats(kernel.parameters[derivative.entries.size()].type);
      derivative.entries.push_back(
          {.isWanted = varies && !usage.isOverwritten, .isGiven = varies && usage.isStored});
    }
    return backwardKernel({std::shared_ptr<void>(), &kernel}, analysis.usage,
                          std::move(derivative));
  });
}

Result<Program> compile(const Kernel& kernel, const Request& request) {
  if (const Result<void> known = checkRequest(request); !known) return Failure(known.error());
  const Target& target = **findTarget(request.target);

  // A pass that has nothing to do is left out, so this is the IR of the last that ran.
  std::optional<Function> shown;
  Result<void> validity;
  const auto inspect = [&](std::string_view pass, const Function& function) {
    if (!request.after.empty() &&
        std::ranges::find(kPasses, pass) <= std::ranges::find(kPasses, request.after))
      shown = function;
    if (pass == "positions") validity = verify(function);
  };
  const Extent workgroup = workgroupFor(kernel, request.axes, 256);
  CompileOptions options{
      &target, {workgroup, gridFor(request.axes, workgroup)}, request.features.of(target), inspect};
  const auto values = [&](LaunchWord word) -> std::optional<double> {
    if (word.kind >= LaunchWord::Kind::Trap) return std::nullopt;
    return word.kind == LaunchWord::Kind::Threads && word.index >= request.axes ? 1 : request.upTo;
  };
  if (request.upTo != 0) options.values = values;
  Result<Program> program = compile(kernel, options);
  if (!validity) return Failure(kernel.explain(std::move(validity.error())));
  if (program && shown) {
    program->origins.clear();
    program->code = printIr(*shown, &program->origins);
  }
  return program;
}

std::string describeInJson(const Kernel& kernel, const Program& program, bool withCode) {
  const Extent workgroup = program.workgroup;
  return concat(
      {"{\n  \"name\": ",
       quoted(program.name),
       ",\n  \"entryPoint\": ",
       quoted(program.entryPoint),
       ",\n  \"workgroup\": ",
       listOf(3, [&](size_t axis) { return concat({workgroup[axis]}); }),
       ",\n  \"sharedBytes\": ",
       program.sharedBytes,
       ",\n  \"isCooperative\": ",
       spelled(program.isCooperative),
       ",\n  \"arrays\": ",
       listOf(program.arrays.size(),
              [&](size_t i) { return arrayInJson(kernel, program.arrays[i]); }),
       ",\n  \"words\": ",
       listOf(program.fields.size(),
              [&](size_t i) { return wordInJson(kernel, program.words[i], program.fields[i]); }),
       ",\n  \"traps\": ",
       listOf(program.traps ? program.traps->size() : 0,
              [&](size_t i) { return quoted((*program.traps)[i].message); }),
       ",\n  \"lines\": ",
       linesInJson(kernel, program),
       withCode ? ",\n  \"code\": " + quoted(program.code) : "",
       "\n}\n"});
}

} // namespace gridloom
