#include "lang/file.h"

#include "lang/file_changes.h"
#include "lang/file_constants.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;
using Role = Parameter::Role;

Role roleOf(const Value& entry) {
  return entry.is(Kind::Type) ? static_cast<Role>(entry.id) : Role::Constant;
}

// Turns the values of a call's arguments into a Kernel. Mistakes are left in the scope.
class KernelBuilder {
public:
  explicit KernelBuilder(FileScope& scope)
      : constants(scope, kernel), scope_(scope), flow_(scope.flow) {}

  Kernel kernel;
  FileConstants constants;

  void build(const Outline::KernelCall& call) {
    const Outline& outline = scope_.modules.files().front().outline;
    const Span at = outline.at(call.open).text.data();
    const Value list = scope_.argumentsAt(call.open);
    if (scope_.out.mistake) return;
    const std::vector<Value> arguments = flow_.itemsOf(list);
    kernel.name = call.name;
    if (arguments.size() < 2 || arguments.size() > 3 || !arguments[0].is(Kind::Object) ||
        (scope_.sourceOf(arguments[1]) == nullptr && !arguments[1].is(Kind::String)) ||
        (arguments.size() == 3 && !arguments[2].is(Kind::Object))) {
      scope_.refuseAt(at, {"kernel takes a signature such as { x: input(f32) }, a function, and "
                           "optional options."});
      return;
    }
    for (uint32_t i = 0; arguments.size() == 3 && i < arguments[2].count; ++i)
      setOption(arguments[2].id + i, at);
    addSignature(arguments[0], at);
    const Value& body = arguments[1];
    kernel.body =
        body.is(Kind::String) ? addQuotedBody(*body.node, at) : constants.add(body, "", at);
  }

private:
  void check(const Result<void>& result, Span at) {
    if (!result) scope_.refuseAt(at, {result.error().message}, result.error().code);
  }

  void setOption(Flow::Variable field, Span call) {
    const std::string_view name = flow_.nameOf(field);
    const Value& value = flow_[field];
    const Span at = scope_.placeOf(field, call);
    if (name == "workgroup") {
      std::array<double, 3> sizes{1, 1, 1};
      const bool isList = value.is(Kind::List) && value.count <= sizes.size();
      for (uint32_t axis = 0; axis < (isList ? value.count : 1); ++axis) {
        const Value& size = isList ? flow_[value.id + axis] : value;
        if (!size.is(Kind::Number)) scope_.refuseAt(at, {"A number is needed here."});
        sizes[axis] = size.number;
      }
      check(kernel.setWorkgroup(sizes), at);
    } else if (name == "name" && value.is(Kind::String)) {
      kernel.name = value.node->text;
    } else if ((name == "fastMath" || name == "unchecked") && value.is(Kind::Boolean)) {
      (name == "fastMath" ? kernel.fastMath : kernel.unchecked) = value.number != 0;
    } else {
      scope_.refuseAt(
          at, {"kernel has no such option '", name,
               "'. It takes workgroup, a string as its name, and fastMath and unchecked as true "
               "or false."});
    }
  }

  // What a launch passes comes first.
  void addSignature(const Value& signature, Span call) {
    for (const bool isPassed : {true, false}) {
      for (Flow::Variable field = signature.id; field < signature.id + signature.count; ++field) {
        const Value entry = flow_[field];
        const Role role = roleOf(entry);
        if (scope_.out.mistake || isPassed == (role == Role::Constant)) continue;
        const std::string name(flow_.nameOf(field));
        const Span at = scope_.placeOf(field, call);
        const uint32_t constant = isPassed ? 0 : constants.add(entry, name, at);
        check(kernel.addParameter({name, role, entry.type, constant}), at);
      }
    }
  }

  // It is compiled where it stands in the file, so that its lines count from there.
  uint32_t addQuotedBody(const Node& string, Span call) {
    const SourceFile* file = scope_.modules.fileAt(string.place());
    if (file == nullptr) {
      scope_.refuseAt(call,
                      {"A body in quotes cannot be put together here. Write it as a function."});
      return 0;
    }
    const std::string_view quoted =
        file->outline.at(file->outline.tokenAround(string.place())).text;
    const std::string_view text = quoted.substr(1, quoted.size() - 2);
    if (text.contains('\\'))
      scope_.refuseAt(text.data(),
                      {"A body in quotes cannot have escapes here. Write it as a function."});
    return constants.addFunction(text, "");
  }

  FileScope& scope_;
  const Flow& flow_;
};

Result<Outline::KernelCall> chooseKernel(const Outline& outline, std::string_view wanted) {
  const std::vector<Outline::KernelCall>& calls = outline.kernels();
  if (calls.empty())
    return failure(code::kCompile,
                   {"There is no kernel here. Write const name = kernel(signature, body)."});
  std::string names;
  for (const auto& call : calls) {
    if (wanted.empty() ? calls.size() == 1 : call.name == wanted) return call;
    append(names, {names.empty() ? "" : ", ", call.name});
  }
  if (wanted.empty())
    return failure(code::kArgument, {"There are several kernels here. Choose one of ", names, "."});
  return failure(code::kArgument,
                 {"There is no kernel '", wanted, "' here. Choose one of ", names, "."});
}

Result<Kernel> readKernel(const Modules& modules, std::string_view wanted) {
  const SourceFile& file = modules.files().front();
  if (file.problem) return Failure(*file.problem);
  const Result<Outline::KernelCall> call = chooseKernel(file.outline, wanted);
  if (!call) return Failure(call.error());
  // A scope cannot go on after a mistake. So each name that is refused starts another, in which it
  // is an error only for what needs it.
  for (Refusals refusals;;) {
    FileScope scope(modules, refusals);
    KernelBuilder builder(scope);
    builder.build(*call);
    if (std::optional<Error> error = scope.error()) return Failure(*std::move(error));
    if (builder.constants.capture(refusals) &&
        refuseChanges(scope, builder.constants.listed(), refusals))
      return std::move(builder.kernel);
  }
}

} // namespace

Result<Kernel> readKernelFile(std::string_view text, std::string_view name,
                              const FileSystem& system) {
  const Modules modules(text, system);
  Result<Kernel> kernel = readKernel(modules, name);
  if (!kernel) return Failure(modules.explain(std::move(kernel.error())));
  const Result<const Node*> body = asLazy(*kernel->constants[kernel->body].function).parsed();
  if (!body) return Failure(kernel->explain(body.error()));
  return kernel;
}

} // namespace gridloom
