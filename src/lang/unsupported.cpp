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
    {"new", "'new'", "Make arrays with g.array(type, length) or g.shared(type, length)."},
    {"class", "A class", "Use plain functions and objects."},
    {"super", "'super'", "Use plain functions and objects."},
    {"this", "'this'", "Pass what the kernel needs through its signature."},
    {"import", "'import'", "Pass what the kernel needs through its signature."},
    {"export", "'export'", "Write only the function."},
    {"async", "An async function", "Write a plain function."},
    {"await", "'await'", "Remove it: nothing in a kernel waits."},
    {"yield", "'yield'", "Return a list, or take a function to call."},
    {"throw", "'throw'", "Write a status to an output array."},
    {"try", "'try'",
     "Remove it: nothing in a kernel throws. If a build tool wrote it, target ES2018."},
    {"debugger", "'debugger'", "Print with console.log."},
    {"with", "'with'", "Destructure the object."},
    {"delete", "'delete'", "Build an object without that property."},
    {"instanceof", "'instanceof'", "Pass a flag through the signature."},
    {"in", "'in', or for...in,", "Loop over an index, or use for...of."},
    {" typeof", "'typeof'", "Compare with undefined, or pass a flag through the signature."},
    {" arguments", "'arguments' in an arrow function", "Write (...rest) =>."},
    {" target", "new.target", "Use plain functions and objects."},
    {" using", "'using'", "Write const: nothing in a kernel needs disposing of."},
    {" get", "A getter or setter", "Write a method, and call it."},
    {" *", "A generator", "Return a list, or take a function to call."},
    {" [", "A computed or numeric key", "Name the property, or use a list."},
    {" ,", "A hole in a list", "Write undefined, or remove the comma."},
    {" __proto__", "A prototype", "Spread the other object, as in { ...base }."},
    {" `", "A tagged template", "Call the function with its values."},
    {" /", "A regular expression", "Turn text into numbers before the launch."},
    {" #", "A private name", "Use a plain property."},
    {" @", "A decorator", "Use plain functions and objects."},
});

const Construct* find(std::string_view key) {
  for (const Construct& construct : kConstructs)
    if (construct.key == key) return &construct;
  return nullptr;
}

} // namespace

bool isUnsupported(std::string_view key) { return find(key) != nullptr; }

Failure unsupported(std::string_view key, Span at) {
  const Construct& it = *find(key);
  return failure(code::kCompile, {it.name, " is not part of the kernel language. ", it.cure}, at);
}

} // namespace gridloom
