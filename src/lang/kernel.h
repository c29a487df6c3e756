// A kernel as its author gave it: a signature, a parsed body and options.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/function.h"
#include "ir/layout.h"
#include "lang/embedded.h"
#include "support/error.h"

namespace gridloom {

// A value that is known at compile time.
struct Constant {
  enum class Kind : uint8_t {
    Number,
    Boolean,
    Type,
    List, // `text` may name its class, if that is a typed array.
    Object,
    Function,
    BigInt, // Its items are its two words.
    Parameter,
    String,
    Global,   // `text` is its name, such as null or Math.
    Accessor, // Its items are the getter and the setter.
    Method,   // Of the class whose index is `number`. `text` is its key in a LazyFunction.
    Foreign,  // It cannot be used, and `text` says why.
  };
  // The name of the item that is an object's prototype, or has a function's properties.
  static constexpr std::string_view kLink = "__proto__";

  Kind kind = Kind::Number;
  double number = 0; // Of a Parameter or a Method, an index.
  Type type = kVoid;
  const Node* function = nullptr;
  // Other constants of the same kernel: elements, fields, or what a function captures.
  std::vector<uint32_t> items = {};
  std::vector<std::string> names = {}; // Of the fields or captures.
  std::string text = {};
  std::vector<double> numbers = {}; // In place of a list's items.
};

struct Parameter {
  enum class Role : uint8_t { Value, Input, Output, Constant };

  std::string name;
  Role role = Role::Value;
  Type type = kVoid;
  uint32_t constant = 0;
  std::vector<Part> numbers = {}; // Of a value. `addParameter` lists them.
  bool isCaptured = false;        // It is in the list of an `fn`, and not in the signature.
  double first = 0;               // If it is a captured number, what that was at first.

  bool isArray() const { return role == Role::Input || role == Role::Output; }
};

struct Derivative;
struct Fusion;

// The place of code that stands for nothing in a kernel's text. Its bounds are always checked.
inline constexpr char kGeneratedText = 0;
constexpr Span kGenerated = &kGeneratedText;

class Kernel {
public:
  struct Source {
    std::string label;
    std::string text;
    LazyFunction function = {};
    std::string file = {}; // Where the text starts, if that is known.
    uint32_t line = 0;
  };

  static constexpr size_t kMaxParameters = 1024;
  static constexpr size_t kMaxNumbers = 4096; // In all the arguments of a launch.

  std::string name = "kernel";
  std::vector<Parameter> parameters;
  std::vector<Constant> constants;
  uint32_t body = 0;     // A constant.
  Extent workgroup = {}; // Zeros leave the choice to the compiler.
  bool fastMath = false;
  bool unchecked = false;
  bool isRaceFree = false; // Known of the library, whose tests run on the checker.
  std::string wgsl;        // In place of a body.
  std::string origin;      // The file and line that define it, if they are known.
  // What each trap means, from 1. The library's own comes first, and elaboration adds the throws.
  mutable std::vector<Error> traps;
  // A kernel of the library sees these functions, and its first parameter is the constant
  // `argument`.
  EmbeddedModules* imports = nullptr;
  uint32_t argument = 0;
  // In place of a body, other kernels and how they are joined. See passes/fuse.h.
  std::vector<std::shared_ptr<const Kernel>> parts;
  std::shared_ptr<const Fusion> fusion;
  // Or one other kernel, of which this is the backward kernel. See passes/autodiff/autodiff.h.
  std::shared_ptr<const Derivative> derivative;

  // The part whose text has this place, or else this kernel.
  const Kernel& partAt(Span at) const;
  // Whether an access at this place in the text has its bounds checked.
  bool isChecked(Span at) const;

  uint32_t add(Constant constant);
  // Adds the function in `text`, or in that part of it, as a constant. Errors call it `label`.
  Result<uint32_t> addFunction(std::string label, std::string_view text, size_t first = 0,
                               size_t size = std::string::npos);
  // The same, but it is parsed only if it is called.
  uint32_t addLazyFunction(Source source, size_t first = 0, size_t size = std::string::npos);
  // Takes the names of a function's first `count` items from `thunk`, the text of `() => [a, b]`.
  Result<void> nameCaptures(uint32_t function, const std::string& thunk, size_t count);
  Result<void> addParameter(Parameter parameter);
  // Adds a parameter for an item of an `fn` list, and returns the constant that stands for it.
  Result<uint32_t> addCapture(Parameter parameter);
  // Call after `setWorkgroup`, which is needed unless the code spells the size in digits.
  Result<void> setWgsl(std::string_view code);
  Result<void> setWorkgroup(std::array<double, 3> sizes);

  // Null for a position in the library or the prelude.
  const Source* sourceAt(Span at) const;
  // Adds to a compiler error which kernel it is about, and where in the text.
  Error explain(Error error) const;
  // The number of the trap that means this error, which it explains.
  uint32_t addTrap(Error error) const;
  // An error about how the kernel was defined or launched.
  Failure misuse(std::initializer_list<Piece> message,
                 std::string_view kind = code::kArgument) const;

private:
  std::vector<std::shared_ptr<Source>> sources_;
  size_t numbers_ = 0;
};

// `a` or `a.b` where the node is such a name, as CommonJS spells an import; otherwise empty.
std::string pathOf(const Node& node);

} // namespace gridloom
