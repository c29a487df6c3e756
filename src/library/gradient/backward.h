// What a derivative rule is written with. A rule launches nothing: it records more calls, which are
// planned and fused like any others.
//
//   void deriveRoll(Backward& backward) {
//     backward.give("x", backward.record("roll", {{"x", backward.gradient()}, {"shift", ...}}));
//   }
#pragma once

#include "library/job.h"
#include "passes/autodiff/autodiff.h"

namespace gridloom {

// An attribute of a call, by its name. `out` counts as one. With no operands, or an array that has
// no buffer, it is left out.
struct Given {
  Given(const char* name, const Array& array);
  Given(const char* name, double number) : name(name), operands{{{}, number}} {}
  Given(const char* name, Type type) : Given(name, type.code()) {}
  Given(const char* name, const Shape& numbers);
  Given(const char* name, std::span<const Operand> operands)
      : name(name), operands(operands.begin(), operands.end()) {}

  const char* name;
  std::vector<Operand> operands;
};
// Scalars as they are. Vectors and structs are seen as floats, along one more axis.
Array floatsOf(Job& job, const Array& x);

// A job whose stream is a graph.
class Tracer : public Job {
public:
  using Record = FunctionRef<Result<void>(Call)>;

  Tracer(Library& library, Stream& graph, const Call& call, Record record)
      : Job(library, graph, call), record_(record) {}

  // These give the call's first result. After a failure, that has no buffer.
  Array record(const char* operation, std::initializer_list<Given> given);
  // `map` of a function that the library exports, which is given the operands and then `g`.
  Array map(const char* exported, std::initializer_list<Operand> operands, Type type = kF32,
            const Array& out = {});
  // Of any operation, also one that is not in the table. What is not given, it takes from the
  // attributes of `like` that have the same names. A function draws the same random numbers.
  std::vector<Array> recordAll(const Operation& operation, std::initializer_list<Given> given,
                               const Call* like = nullptr);

  Array zeros(Type type, const Shape& shape);
  // A view if it can be, and otherwise a copy.
  Array reshape(const Array& x, const Shape& shape);
  // `x` itself if it has that type. Both are floats, or vectors of as many.
  Array convert(const Array& x, Type type);
  Array floatsOf(const Array& x) { return gridloom::floatsOf(*this, x); }

private:
  std::vector<Array> add(Call next);

  Record record_;
};

// The arrays of its `call`, results too, hold what they did when that ran.
class Backward : public Tracer {
public:
  // `gradients` are by result, with no buffer for zeros. `isWanted` is by operand.
  Backward(const Tracer& tracer, std::vector<Array> gradients, std::vector<uint8_t> isWanted)
      : Tracer(tracer), given(call.operands.size()), isWanted(std::move(isWanted)),
        gradients_(std::move(gradients)) {}

  // With the result's type and shape. It may be any view, and must not be written.
  Array gradient(size_t result = 0);
  // The same, but not rounded to small floats.
  Array unroundedGradient() const { return gradients_[0]; }
  bool hasGradient(size_t result) const { return !!gradients_[result].buffer; }
  bool wants(const char* attribute, size_t index = 0) const;
  // A rule has to give each gradient that is wanted, or the call is refused. It may have any float
  // type, and any shape that has the operand's length or broadcasts with it: what is repeated is
  // summed. Both count as their `floatsOf`. With no buffer it is zeros. It is ignored if it is not
  // wanted.
  void give(const char* attribute, const Array& gradient, size_t index = 0);

  std::vector<Array> given;
  std::vector<uint8_t> isWanted; // Until it is given.

private:
  size_t placeOf(const char* attribute, size_t index) const;

  std::vector<Array> gradients_;
};

} // namespace gridloom
