// console.log. What is known at compile time becomes a message, with a gap for each run-time
// number.
#include <algorithm>

#include "lang/elaborator.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

constexpr size_t kMaxLoggedWords = 256;
constexpr int kMaxLoggedDepth = 200;

} // namespace

void Elaborator::describeInLog(const Value& value, std::string& message, std::vector<Value>& words,
                               int depth) {
  flow.spend(1);
  if (words.size() > kMaxLoggedWords || depth > kMaxLoggedDepth)
    out.fail({"console.log takes at most ", kMaxLoggedWords, " numbers, nested ", kMaxLoggedDepth,
              " deep. Split the call."},
             code::kLimit);
  if (!out.mistake && !logStack_.allows(depth)) out.fail({kOutOfStack}, code::kLimit);
  if (out.mistake) return;
  if (value.is(Kind::String)) {
    for (const char c : value.node->text)
      if (c != kLogGap) message += c;
  } else if (value.is(Kind::Text)) {
    for (const Value& item : itemsOf(value)) describeInLog(item, message, words, depth + 1);
  } else if (value.hasLanes() || value.is(Kind::List) || value.is(Kind::Object)) {
    const bool isObject = value.is(Kind::Object);
    message += isObject ? "{ " : "[";
    for (uint32_t i = 0; i < (value.hasLanes() ? value.type.lanes : value.count); ++i) {
      if (i != 0) message += ", ";
      if (isObject) append(message, {flow.nameOf(value.id + i), ": "});
      describeInLog(isObject ? readField(value, value.id + i) : element(value, Value::of(i)),
                    message, words, depth + 1);
    }
    message += isObject ? " }" : "]";
  } else if (value.is(Kind::Runtime)) {
    // A whole number may be beyond 32 bits.
    const bool isNumber = value.isNumber && isWhole(value.numeric);
    const Type type = isNumber ? kNumber : value.type;
    const Id id = isNumber ? value.id : numbers.narrow(value, type);
    message += kLogGap;
    message += static_cast<char>(type.scalar);
    if (type.isWide()) addLanes(words, numbers.runtime(out.bitcast(kWordPair, id)));
    else if (type.isFloat())
      words.push_back(numbers.runtime(out.bitcast(kI32, numbers.convert(value, kF32).id)));
    else words.push_back(numbers.runtime(numbers.bits(value, Scalar::I32)));
  } else if (value.isKnownNumber() || value.is(Kind::Undefined)) {
    message += describe(value);
  } else {
    out.reject(value, "console.log prints numbers, strings, vectors, lists and objects");
  }
}

Value Elaborator::log(Arguments arguments) {
  std::string message;
  std::vector<Value> words;
  for (const Value& argument : arguments) {
    message += ' ';
    describeInLog(argument, message, words, 0);
  }
  const std::vector<Memory>& memories = out.function.memories;
  const auto memory = static_cast<uint32_t>(
      std::ranges::find(memories, kLogParameter, &Memory::parameter) - memories.begin());
  if (memory == memories.size())
    out.add({Space::Output, kI32, "console", kLogWords, kLogParameter});
  const Value array{.kind = Kind::Array, .type = kI32, .id = memory};
  messages_.push_back(std::move(message));
  rule("log", std::array{array, Value::of(kMaxLogLines),
                         Value::of(static_cast<double>(messages_.size() - 1)), list(words)});
  return {};
}

} // namespace gridloom
