// A launch of a library kernel. Its entries become the kernel's first parameter, and it is compiled
// once for each set of types and constants.
//
//   Call(job, "fill").out("y", y).value("first", 3).constant("step", 2).launch();
//
// Library kernels have no bounds checks, except in the user's own functions: they clamp what they
// read, and guard what they write. Their arithmetic on words wraps, and planners keep it in range.
#pragma once

#include "library/job.h"

namespace gridloom {

class Call {
public:
  // With no `workgroup`, it has the job's.
  Call(Job& job, const char* function, uint32_t workgroup = 0);

  Call& in(const char* name, const Array& array);
  Call& out(const char* name, const Array& array);
  // These are passed at launch.
  Call& value(const char* name, uint32_t whole);
  Call& value(const char* name, Type type, const Argument& argument);
  Call& values(const char* name, const Shape& wholes);
  // These are known at compile time.
  Call& constant(const char* name, uint32_t number);
  Call& flag(const char* name, bool truth) { return constant(name, truth ? 1 : 0); }
  Call& type(const char* name, Type type);
  Call& function(const char* name, const char* exported);
  // As `f`, if there is one.
  Call& callback(Callback* callback);
  // The entries up to `close` go in an object, or in a list, where they need no names.
  Call& object(const char* name);
  Call& list(const char* name);
  Call& close();
  Call& fastMath();
  // What it means if the kernel raises the alarm, after the function's name. Then reads reject.
  Call& alarm(const char* meaning, std::string_view kind);
  // Has `held` raise it for a result that this type cannot hold.
  Call& holding(Type type);

  // With no size, a thread for each element of the array that is stored to at g.id.
  void launch(LaunchSize size = {});
  void launchGroups(uint64_t groups);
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

  Call& add(const Entry& entry);
  Call& addArray(Kind kind, const char* name, const Array& array);
  Kernel specialise() const;
  void noteRenewals(const Kernel& kernel);

  Job& job_;
  const char* function_;
  uint32_t workgroup_;
  bool isFast_ = false;
  const char* alarm_ = "";
  std::string_view alarmCode_;
  Callback* callback_ = nullptr;
  uint64_t hash_;
  std::vector<Entry> entries_;
  std::vector<Array> arrays_;
  std::vector<Argument> arguments_; // Those of arrays are set at launch.
};

} // namespace gridloom
