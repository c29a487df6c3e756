#include "lang/file.h"

#include "lang/file_changes.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;
using Role = Parameter::Role;

constexpr size_t kMaxFileBytes = 1 << 20;
constexpr size_t kMaxConstants = 1 << 17;
constexpr size_t kMaxFunctions = 256;
constexpr int kMaxConstantDepth = 200;

Role roleOf(const Value& entry) {
  return entry.is(Kind::Type) ? static_cast<Role>(entry.id) : Role::Constant;
}

// Turns the values of a call's arguments into a Kernel.
class KernelBuilder {
public:
  KernelBuilder(std::string_view file, const Outline& outline, const FileScope& scope)
      : file_(file), outline_(outline), scope_(scope), flow_(scope.flow) {}

  Result<Kernel> build(std::string_view name, const std::vector<Value>& arguments, Span at) {
    kernel_.name = name;
    if (arguments.size() < 2 || arguments.size() > 3 || !arguments[0].is(Kind::Object) ||
        (scope_.sourceOf(arguments[1]) == nullptr && !arguments[1].is(Kind::String)) ||
        (arguments.size() == 3 && !arguments[2].is(Kind::Object)))
      return failure(code::kCompile,
                     {"kernel takes a signature such as { x: input(f32) }, a function, and "
                      "optional options."},
                     at);
    for (uint32_t i = 0; arguments.size() == 3 && i < arguments[2].count; ++i)
      setOption(arguments[2].id + i, at);
    addSignature(arguments[0], at);
    const Value& body = arguments[1];
    kernel_.body = body.is(Kind::String) ? addQuotedBody(*body.node) : add(body, "", at, 0);
    if (error_) return Failure(*std::move(error_));
    return std::move(kernel_);
  }

  // Where each of the kernel's functions begins and ends.
  const std::map<Span, Span>& compiled() const { return compiled_; }

private:
  uint32_t fail(Span at, std::initializer_list<Piece> message,
                std::string_view kind = code::kCompile) {
    if (!error_) error_ = failure(kind, message, at).error();
    return 0;
  }

  template <class T> T take(Result<T> result, Span at) {
    if (!result && !error_) {
      error_ = result.error();
      if (error_->line == 0) error_->at = at;
    }
    if constexpr (!std::is_void_v<T>) return result.value_or(T{});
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
        if (!size.is(Kind::Number)) fail(at, {"A number is needed here."});
        sizes[axis] = size.number;
      }
      take(kernel_.setWorkgroup(sizes), at);
    } else if (name == "name" && value.is(Kind::String)) {
      kernel_.name = value.node->text;
    } else if ((name == "fastMath" || name == "unchecked") && value.is(Kind::Boolean)) {
      (name == "fastMath" ? kernel_.fastMath : kernel_.unchecked) = value.number != 0;
    } else {
      fail(at, {"kernel has no such option '", name,
                "'. It takes workgroup, a string as its name, and fastMath and unchecked as true "
                "or false."});
    }
  }

  // What a launch passes comes first.
  void addSignature(const Value& signature, Span call) {
    for (const bool isPassed : {true, false}) {
      for (Flow::Variable field = signature.id; field < signature.id + signature.count; ++field) {
        const Value& entry = flow_[field];
        const Role role = roleOf(entry);
        if (error_ || isPassed == (role == Role::Constant)) continue;
        const std::string name(flow_.nameOf(field));
        const Span at = scope_.placeOf(field, call);
        const uint32_t constant = isPassed ? 0 : add(entry, name, at, 0);
        take(kernel_.addParameter({name, role, entry.type, constant}), at);
      }
    }
  }

  // Adds a constant, which errors call `label`.
  uint32_t add(const Value& value, std::string_view label, Span at, int depth) {
    if (kernel_.constants.size() > kMaxConstants || depth == kMaxConstantDepth)
      fail(at, {"This contains itself, or is too large. Pass data as an input array."},
           code::kLimit);
    if (!stack_.allows(depth)) fail(at, {kOutOfStack}, code::kLimit);
    if (error_) return 0;
    if (const FileScope::Source* source = scope_.sourceOf(value))
      return addWithCaptures(*source, label, at, depth);

    Constant constant{.number = value.number, .type = value.type};
    if (value.isKnownNumber()) {
      constant.kind = value.is(Kind::Number) ? Constant::Kind::Number : Constant::Kind::Boolean;
    } else if (value.is(Kind::Type) && roleOf(value) != Role::Input &&
               roleOf(value) != Role::Output) {
      constant.kind = Constant::Kind::Type;
    } else if (value.is(Kind::Runtime)) {
      constant.kind = Constant::Kind::BigInt;
      const Lanes words = *scope_.out.bitsOf(value.id);
      for (const uint32_t word : {words[0], words[1]})
        constant.items.push_back(kernel_.add({.number = static_cast<double>(word)}));
    } else if (value.is(Kind::List) || value.is(Kind::Object)) {
      const bool isList = value.is(Kind::List);
      constant.kind = isList ? Constant::Kind::List : Constant::Kind::Object;
      for (Flow::Variable item = value.id; item < value.id + value.count; ++item) {
        if (!isList) constant.names.emplace_back(flow_.nameOf(item));
        constant.items.push_back(add(flow_[item], isList ? label : flow_.nameOf(item),
                                     scope_.placeOf(item, at), depth + 1));
      }
    } else {
      fail(at, {"'", label,
                "' must be a type, input(T), output(T), inout(T), or made of numbers, booleans and "
                "functions."});
    }
    return kernel_.add(std::move(constant));
  }

  uint32_t addWithCaptures(const FileScope::Source& source, std::string_view label, Span at,
                           int depth) {
    const std::vector<std::string>& names = source.names;
    std::vector<uint32_t> captures;
    captures.reserve(names.size());
    for (uint32_t i = 0; i < names.size(); ++i)
      captures.push_back(add(flow_[source.captures.id + i], names[i], at, depth + 1));
    const uint32_t function = addFunction(source.text, label);
    if (error_) return 0;
    kernel_.constants[function].items = std::move(captures);
    kernel_.constants[function].names = names;
    return function;
  }

  // It is compiled where it stands in the file, so that its lines count from there.
  uint32_t addQuotedBody(const Node& string) {
    const std::string_view quoted = outline_.tokenAround(string.place()).text;
    const std::string_view text = quoted.substr(1, quoted.size() - 2);
    if (text.contains('\\'))
      fail(text.data(), {"A body in quotes cannot have escapes here. Write it as a function."});
    return addFunction(text, "");
  }

  uint32_t addFunction(std::string_view text, std::string_view label) {
    if (++functions_ > kMaxFunctions)
      fail(text.data(), {"A kernel in a file uses at most ", kMaxFunctions, " functions."},
           code::kLimit);
    if (error_) return 0;
    compiled_[text.data()] = text.data() + text.size();
    return take(
        kernel_.addFunction(std::string(label), file_, text.data() - file_.data(), text.size()),
        text.data());
  }

  std::string_view file_;
  const Outline& outline_;
  const FileScope& scope_;
  const Flow& flow_;
  Kernel kernel_;
  std::map<Span, Span> compiled_;
  size_t functions_ = 0;
  StackGuard stack_;
  std::optional<Error> error_;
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

Result<Kernel> readKernel(std::string_view file, Outline outline, std::string_view wanted) {
  const Result<Outline::KernelCall> call = chooseKernel(outline, wanted);
  if (!call) return Failure(call.error());
  FileScope scope(file, outline);
  const Value arguments = scope.argumentsAt(call->open);
  if (std::optional<Error> error = scope.error()) return Failure(*std::move(error));

  KernelBuilder builder(file, outline, scope);
  Result<Kernel> kernel =
      builder.build(call->name, scope.flow.itemsOf(arguments), outline.at(call->open).text.data());
  if (!kernel) return kernel;
  if (Result<void> checked = refuseChanges(outline, scope, builder.compiled()); !checked)
    return Failure(std::move(checked.error()));
  return kernel;
}

} // namespace

Result<Kernel> readKernelFile(std::string_view text, std::string_view name) {
  if (text.size() > kMaxFileBytes)
    return failure(code::kLimit, {"A file of ", text.size(), " bytes is over the limit of ",
                                  kMaxFileBytes, ". Pass large data as an input array."});
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return failure(code::kCompile, {"This file is in UTF-16. Save it as UTF-8."});
  std::string file = withoutEscapes(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (file.starts_with("#!")) file.replace(0, 2, "//");
  Result<Kernel> kernel = tokenize(file).and_then([&](std::vector<Token>&& tokens) {
    return readKernel(file, Outline(std::move(tokens)), name);
  });
  if (kernel) return kernel;
  Error& error = kernel.error();
  if (locate(error, file))
    error.message = concat({"At line ", error.line, ", column ", error.column, ": ", error.message,
                            "\n\n", error.frame});
  error.at = nullptr;
  return kernel;
}

} // namespace gridloom
