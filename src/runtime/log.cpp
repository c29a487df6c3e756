#include "runtime/log.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"
#include "support/decimal.h"

namespace gridloom {
namespace {

std::string decimalOf(uint64_t number) {
  constexpr uint64_t kBillion = 1'000'000'000;
  if (number < kBillion) return concat({number});
  return decimalOf(number / kBillion) + concat({kBillion + (number % kBillion)}).substr(1);
}

std::string spell(Scalar scalar, uint32_t first, uint32_t second) {
  if (scalar == Scalar::Bool) return first != 0 ? "true" : "false";
  if (Type{scalar}.isInteger()) return concat({decode(scalar, first)});
  const uint64_t bits = first | uint64_t{second} << 32;
  if (scalar == Scalar::F64) return numberToString(std::bit_cast<double>(bits));
  if (scalar == Scalar::Number) return numberToString(valueOfNumber({first, second}));
  if (Type{scalar}.isLong()) {
    return scalar == Scalar::I64 && second > INT32_MAX ? '-' + decimalOf(0 - bits)
                                                       : decimalOf(bits);
  }
  const auto real = std::bit_cast<float>(first);
  if (!std::isfinite(real) || real == std::trunc(real)) return concat({real});
  return shortestDecimal(real);
}

} // namespace

std::vector<std::string> Log::lines(std::span<const uint32_t> contents) const {
  std::vector<std::string> lines;
  std::vector<uint32_t> threads;
  size_t next = 2;
  const auto take = [&] { return next++ < contents.size() ? contents[next - 1] : 0; };
  while (lines.size() < std::min(contents[0], kMaxLogLines)) {
    const std::string& message = shader->messages[take()];
    const uint32_t thread = take();
    std::string line = concat({"[", shader->name, ", thread ", thread, "]"});
    for (size_t i = 0; i < message.size(); ++i) {
      if (message[i] != kLogGap) {
        line += message[i];
        continue;
      }
      const auto scalar = static_cast<Scalar>(message[++i]);
      const uint32_t first = take();
      line += spell(scalar, first, Type{scalar}.isWide() ? take() : 0);
    }
    if (next > contents.size()) break;
    const auto place = std::ranges::upper_bound(threads, thread) - threads.begin();
    threads.insert(threads.begin() + place, thread);
    lines.insert(lines.begin() + place, std::move(line));
  }
  if (contents[0] > lines.size())
    lines.push_back(
        concat({"[", shader->name, "] Only ", lines.size(), " lines of this launch were kept."}));
  return lines;
}

} // namespace gridloom
