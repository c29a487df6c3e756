// std::to_chars would add its tables for doubles to the download. Speed does not matter here.
#include "support/decimal.h"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <ranges>

#include "support/text.h"

namespace gridloom {
namespace {

// 0.digits × 10^point
struct Decimal {
  std::string digits;
  int point = 0;

  void multiplyAdd(int factor, int carry) {
    for (char& digit : std::views::reverse(digits)) {
      carry += factor * (digit - '0');
      digit = static_cast<char>('0' + (carry % 10));
      carry /= 10;
    }
    if (carry == 0) return;
    digits.insert(digits.begin(), static_cast<char>('0' + carry));
    ++point;
  }

  bool readsAs(double number) const {
    char* end = nullptr;
    return std::strtod(concat({"0.", digits, "e", point}).c_str(), &end) == number;
  }
};

Decimal exactly(double size) {
  int exponent = 0;
  const auto mantissa = static_cast<int64_t>(std::frexp(size, &exponent) * 0x1p53);
  Decimal decimal{std::to_string(mantissa)};
  decimal.point = static_cast<int>(decimal.digits.size());
  for (; exponent > 53; --exponent) decimal.multiplyAdd(2, 0);
  for (; exponent < 53; ++exponent, --decimal.point) decimal.multiplyAdd(5, 0);
  return decimal;
}

Decimal shortest(double size) {
  Decimal exact = exactly(size);
  for (size_t count = 1; count < exact.digits.size(); ++count) {
    // A tie goes to the even digit.
    const bool isTie = exact.digits.find_last_not_of('0') == count && exact.digits[count] == '5';
    const bool isNearerAbove =
        isTie ? exact.digits[count - 1] % 2 == 1 : exact.digits[count] >= '5';
    for (const bool roundsUp : {isNearerAbove, !isNearerAbove}) {
      Decimal near{exact.digits.substr(0, count), exact.point};
      near.multiplyAdd(1, roundsUp ? 1 : 0);
      near.digits.resize(count);
      if (near.readsAs(size)) return near;
    }
  }
  return exact;
}

} // namespace

std::string numberToString(double number) {
  if (number == 0 || !std::isfinite(number)) return concat({number});
  if (number < 0) return '-' + numberToString(-number);
  auto [digits, point] = shortest(number);
  const bool isPlain = point > -6 && point <= 21;
  const std::string exponent = isPlain ? "" : concat({point > 0 ? "e+" : "e", point - 1});
  if (isPlain && point <= 0) digits.insert(0, 1 - point, '0');
  const size_t whole = isPlain && point > 0 ? point : 1;
  if (digits.size() > whole) digits.insert(whole, ".");
  else digits.resize(whole, '0');
  return digits + exponent;
}

} // namespace gridloom
