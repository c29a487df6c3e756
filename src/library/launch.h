// A launch of a library kernel. Its entries become the kernel's first parameter, and it is compiled
// once for each set of types and constants.
//
//   Launch(job, "fill").out("y", y).value("first", 3).constant("step", 2).run();
//
// Library kernels have no bounds checks, except in the user's own functions: they clamp what they
// read, and guard what they write. Their arithmetic on words wraps, and planners keep it in range.
#pragma once

#include "library/job.h"

namespace gridloom {

class Launch {
public:
  // With no `workgroup`, it has the job's.
  Launch(Job& job, const char* function, uint32_t workgroup = 0);

  Launch& in(const char* name, const Array& array);
  Launch& out(const char* name, const Array& array);
  // An output whose every element the kernel stores exactly once, and never loads. In a recording,
  // element-wise work on it can then run at those stores.
  Launch& fills(const char* name, const Array& array);
  // These are passed at launch.
  Launch& value(const char* name, uint32_t whole);
  Launch& value(const char* name, Type type, const Argument& argument);
  // The operand has to outlive the launch.
  Launch& value(const char* name, Type type, const Operand& operand);
  // Of the numbers that an attribute of the kind Element has.
  Launch& value(const char* name, Type type, std::span<const Operand> numbers);
  Launch& whole(const char* name, int64_t whole);
  Launch& real(const char* name, Type type, double number); // Of f32 or f64.
  // It is compiled in if it is 1, which spares the kernel its arithmetic.
  Launch& factor(const char* name, uint32_t whole) {
    return whole == 1 ? constant(name, 1) : value(name, whole);
  }
  Launch& values(const char* name, const Shape& wholes);
  // These are known at compile time.
  Launch& constant(const char* name, uint32_t number);
  Launch& constants(const char* name, const Shape& numbers);
  Launch& flag(const char* name, bool truth) { return constant(name, truth ? 1 : 0); }
  Launch& type(const char* name, Type type);
  Launch& function(const char* name, const char* exported);
  // As `f`, if there is one.
  Launch& callback(Callback* callback);
  // The entries up to `close` go in an object, or in a list, where they need no names.
  Launch& object(const char* name);
  Launch& list(const char* name);
  Launch& close();
  Launch& fastMath();
  // For a kernel that an error or the checker may tell the user about.
  Launch& namedAfterJob();
  // What it means if the kernel traps, after the function's name. Then reads reject.
  Launch& trap(const char* meaning, std::string_view kind);
  // Has `held` trap on a result that this type cannot hold, where Number stands for i64. The
  // `meaning` is for a function that takes no `type`.
  Launch& holding(Type type, const char* meaning = nullptr);

  // With no size, a thread for each element of the array that is stored to at g.id.
  void run(LaunchSize size = {});
  void runGroups(uint64_t groups);
  // The type for what the function returns, in place of launching it. It needs a callback.
  Type resultType();

private:
  enum class Kind : uint8_t {
    Value,
    Input,
    Output,
    Number,
    Type,
    Function,
    Callback,
    Object,
    List,
    Close
  };

  struct Entry {
    Kind kind;
    const char* name;
    Type type = kVoid;
    uint32_t number = 0;
    const char* exported = nullptr;
  };

  Launch& add(const Entry& entry);
  Launch& addArray(Kind kind, const char* name, const Array& array);
  Kernel specialise() const;
  void noteFills(const Kernel& kernel);

  Job& job_;
  const char* function_;
  uint32_t workgroup_;
  bool isFast_ = false;
  bool isNamedAfterJob_ = false;
  const char* trap_ = "";
  std::string_view trapCode_;
  Callback* callback_ = nullptr;
  uint64_t hash_;
  std::vector<Entry> entries_;
  std::vector<Array> arrays_;
  std::vector<Argument> arguments_; // Those of arrays are set at launch.
  // Of its one Element.
  std::vector<double> numbers_;
  std::vector<uint32_t> variables_;
};

} // namespace gridloom
