#include "lang/unsupported.h"

#include <array>

namespace gridloom {
namespace {

struct Construct {
  std::string_view key;
  const char* name;
  const char* cure;
};

// A construct that no reserved word gives away has a key that no token can equal.
constexpr auto kConstructs = std::to_array<Construct>({
    {"import", "'import'", "Pass what the kernel needs through its signature."},
    {"export", "'export'", "Write only the function."},
    {"async", "An async function", "Write a plain function."},
    {"await", "'await'", "Remove it: nothing in a kernel waits."},
    {"yield", "'yield'", "Return a list, or take a function to call."},
    {"try", "'try'",
     "Remove it: a throw in a kernel rejects the read. If a build tool wrote it, target ES2018."},
    {"debugger", "'debugger'", "Print with console.log."},
    {"with", "'with'", "Destructure the object."},
    {"delete", "'delete'", "Build an object without that property."},
    {" arguments", "'arguments' in an arrow function", "Write (...rest) =>."},
    {" target", "new.target", "Use plain functions and objects."},
    {" using", "'using'", "Write const: nothing in a kernel needs disposing of."},
    {" *", "A generator", "Return a list, or take a function to call."},
    {" [", "A computed key in a class or a pattern", "Name the property."},
    {" ,", "A hole in a list", "Write undefined, or remove the comma."},
    {" __proto__", "A prototype", "Spread the other object, as in { ...base }."},
    {" `", "A tagged template", "Call the function with its values."},
    {" /", "A regular expression", "Turn text into numbers before the launch."},
    {" @", "A decorator", "Use plain functions and objects."},
});

} // namespace

uint32_t rowOfUnsupported(std::string_view key) {
  uint32_t row = 0;
  while (row < kConstructs.size() && kConstructs[row].key != key) ++row;
  return row;
}

bool isUnsupported(std::string_view key) { return rowOfUnsupported(key) < kConstructs.size(); }

Failure unsupported(uint32_t row, Span at) {
  const Construct& it = kConstructs[row];
  return failure(code::kCompile, {it.name, " is not part of the kernel language. ", it.cure}, at);
}

} // namespace gridloom
