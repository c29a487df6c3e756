// Parts of the C library that the page already has. They would add 6 KB to the download.
#include <emscripten/em_js.h>

#include <cmath>
#include <cstring>

#define FROM_MATH(name)                                                                            \
  EM_JS(double, math_##name, (double x), { return Math.name(x); })                                 \
  extern "C" double name(double x) { return math_##name(x); }

// -sJS_MATH covers the others.
FROM_MATH(acosh)
FROM_MATH(asinh)
FROM_MATH(atanh)
FROM_MATH(cbrt)
FROM_MATH(cosh)
FROM_MATH(expm1)
FROM_MATH(log10)
FROM_MATH(log1p)
FROM_MATH(log2)
FROM_MATH(sinh)
FROM_MATH(tanh)

EM_JS(double, parse_number, (const char* text, size_t bytes),
      { return +UTF8ToString(text, bytes); })

// The lexer passes one whole literal, and only asks whether all of it was a number.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the name that the linker's --wrap asks for.
extern "C" double __wrap_strtod(const char* text, char** end) {
  const size_t bytes = std::strlen(text);
  const double value = parse_number(text, bytes);
  *end = const_cast<char*>(std::isnan(value) ? text : text + bytes);
  return value;
}
