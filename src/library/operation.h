// The library's functions as data, and a call of one as a value.
#pragma once

#include <cmath>
#include <initializer_list>

#include "library/library.h"

namespace gridloom {

class Job;
class Backward;

// An argument or an option. The facade checks that it has this kind of JavaScript value.
struct Attribute {
  enum class Kind : uint8_t {
    Array,
    Function, // Its operands are what its `fn` lists hold.
    Operands, // A list of arrays and numbers.
    Operand,  // An array or a number.
    Arrays,   // A list of them.
    Element,  // The numbers of a value of the result's type.
    Seed,     // The two words of a u64. If it is left out they are random, and `Operand::kRandom`.
    Number,
    Flag,
    Numbers, // One, or a list.
    Pair,    // One for both, or a list of two.
    Pairs,   // That, or a list of lists of two.
    Range,   // A list of two.
    Type,
    Choice, // One of its `choices`, as its place among them.
  };

  const char* name;
  Kind kind;
  double fallback = NAN;
  const char* choices = nullptr; // Words, with a space between each two.

  // The others have plain numbers.
  bool takesOperands() const { return kind <= Kind::Seed; }
};

struct Operation {
  const char* name;
  // Checks a call, and says what its results will be. It launches nothing.
  void (*infer)(Job&) = nullptr;
  // Launches what fills the results of a call that has passed `infer`.
  void (*plan)(Job&) = nullptr;
  // Records the calls that give the gradients of its arrays from those of its results. Without it,
  // a gradient that would pass through the call is refused.
  void (*derive)(Backward&) = nullptr;
  // The function's arguments, then its options. All but `label` and `out`, which each function has.
  std::initializer_list<Attribute> arguments = {};
  std::initializer_list<Attribute> options = {};
  std::initializer_list<const char*> results = {}; // Their names, if there are several.
  uint8_t variant = 0;                             // For rows that share their functions.
  uint8_t optionalArguments = 0;                   // The last ones.
  bool isRecordable = true;

  size_t attributes() const { return arguments.size() + options.size(); }
  const Attribute& attribute(size_t i) const {
    return i < arguments.size() ? arguments.begin()[i] : options.begin()[i - arguments.size()];
  }
};

// The table. The facade knows an operation by its place here.
std::span<const Operation> operations();
const Operation& operationNamed(std::string_view name);

// An array, or without a buffer one number for all elements.
struct Operand {
  // In place of a variable: the number was drawn at random, so each replay is to draw it anew.
  static constexpr uint32_t kRandom = UINT32_MAX;

  Array array = {};
  double number = 0;
  uint32_t variable = 0; // See Argument.
};

struct Call {
  const Operation* operation;
  std::vector<Operand> operands = {}; // Of each attribute in turn.
  // For each attribute, how many operands it has. It is -1 if the attribute was left out.
  std::vector<int32_t> counts = {};
  std::shared_ptr<Callback> callback = nullptr;
  Label label = nullptr;
  std::vector<Array> outs = {};    // By result, the caller's array, or one without a buffer.
  std::vector<Array> results = {}; // Once it has been inferred.
  // While a recording is planned: the call whose whole result is this one's first operand, if its
  // own operands still hold what they did. A planner may do that work itself, and so leave it dead.
  const Call* producer = nullptr;
  const char* exported = nullptr; // A function of the library, in place of a callback.
  uint32_t draw = 0;              // See LaunchOptions.

  bool is(std::string_view name) const { return operation != nullptr && operation->name == name; }

  // These take the name of an attribute. One that the operation lacks counts as left out.
  bool has(const char* name) const { return find(name).has_value(); }
  std::span<const Operand> operator[](const char* name) const;
  const Array& array(const char* name) const { return (*this)[name][0].array; }
  const Array* optional(const char* name) const { return has(name) ? &array(name) : nullptr; }
  // The last, if it has fewer, or the attribute's default.
  double number(const char* name, size_t index = 0) const;
  bool flag(const char* name) const { return number(name) == 1; }
  std::vector<double> numbers(const char* name) const;

  // What the caller asks for with the option `type`, or Void.
  Type type() const;
  const Array* out(size_t result = 0) const {
    return result < outs.size() && outs[result].buffer ? &outs[result] : nullptr;
  }
  // What the `fn` lists of the callback hold, in the order of its parameters.
  std::span<const Operand> captured() const;

private:
  std::optional<std::span<const Operand>> find(const char* name) const;
};

// The types and shapes of the call's results. Each is its `out`, or has no buffer.
Result<std::vector<Array>> infer(Library& library, const Call& call);
// Fills in the call's results, with new arrays of the stream for those that have no `out`.
Result<void> makeResults(Library& library, Stream& stream, Call& call);
// Sends the stream the launches of a call that has its results.
Result<void> plan(Library& library, Stream& stream, const Call& call);

} // namespace gridloom
