#include "library/matmul/matmul.h"
#include "library/matmul/matmul.js.h"
namespace gridloom {
Result<Array> matmul(Library& library, const Array& a, const Array& b, const Array* out) {
  auto c = library.resultOf("matmul", kF32, {a.shape[0], b.shape[1]}, out);
  return library
      .launch({embedded::kMatmul,
               "matmul",
               64,
               {{"a", a},
                {"b", b},
                {"c", *c, true},
                {"m", a.shape[0]},
                {"n", b.shape[1]},
                {"k", a.shape[1]}}},
              {})
      .transform([&] { return *c; });
}
} // namespace gridloom
