#include "lang/console.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

constexpr size_t kMaxLoggedWords = 256;
constexpr int kMaxLoggedDepth = 200;

} // namespace

void ConsoleLog::format(const Value& value, std::string& message, std::vector<Value>& words,
                        int depth) {
  flow_.spend(1);
  if (words.size() > kMaxLoggedWords || depth > kMaxLoggedDepth)
    out_.fail({"console.log takes at most ", kMaxLoggedWords, " numbers, nested ", kMaxLoggedDepth,
               " deep. Split the call."},
              code::kLimit);
  if (!out_.mistake && !stack_.allows(depth)) out_.fail({kOutOfStack}, code::kLimit);
  if (out_.mistake) return;
  if (value.is(Kind::String)) {
    for (const char c : value.node->text)
      if (c != kLogGap) message += c;
  } else if (value.is(Kind::Text)) {
    for (const Value& item : flow_.itemsOf(value)) format(item, message, words, depth + 1);
  } else if (value.hasLanes() || value.isGrowable() || value.isMat()) {
    const bool isObject = value.is(Kind::Object);
    message += isObject ? "{ " : "[";
    for (uint32_t i = 0; i < (value.hasLanes() ? value.type.lanes : value.count); ++i) {
      if (i != 0) message += ", ";
      if (isObject) append(message, {flow_.nameOf(value.id + i), ": "});
      const Value item = isObject           ? arrays_.readField(value, value.id + i)
                         : value.hasLanes() ? vectors_.lane(value, i)
                                            : flow_[value.id + i];
      format(item, message, words, depth + 1);
    }
    message += isObject ? " }" : "]";
  } else if (value.is(Kind::Runtime)) {
    // A whole number may be beyond 32 bits.
    const bool isNumber = value.isNumber && isWhole(value.numeric);
    const Type type = isNumber ? kNumber : value.type;
    const Id id = isNumber ? value.id : numbers_.narrow(value, type);
    message += kLogGap;
    message += static_cast<char>(type.scalar);
    if (type.isWide()) vectors_.addLanes(words, numbers_.runtime(out_.bitcast(kWordPair, id)));
    else if (type.isFloat())
      words.push_back(numbers_.runtime(out_.bitcast(kI32, numbers_.convert(value, kF32).id)));
    else words.push_back(numbers_.runtime(numbers_.bits(value, Scalar::I32)));
  } else if (value.isKnownNumber() || value.is(Kind::Undefined)) {
    message += describe(value);
  } else {
    out_.reject(value, value.is(Kind::Maybe)
                           ? "console.log needs a value, as in v ?? 0"
                           : "console.log prints numbers, strings, vectors, lists and objects");
  }
}

std::string ConsoleLog::preview(const Value& value) {
  std::string message;
  std::vector<Value> words;
  format(value, message, words, 0);
  for (size_t gap = 0; (gap = message.find(kLogGap)) != std::string::npos;)
    message.replace(gap, 2, "...");
  return message;
}

Value ConsoleLog::call(Arguments arguments) {
  std::string message;
  std::vector<Value> words;
  for (const Value& argument : arguments) {
    message += ' ';
    format(argument, message, words, 0);
  }
  const Value array = arrays_.reserved({Space::Output, kI32, "console", kLogWords, kLogParameter});
  messages_.push_back(std::move(message));
  inliner_.callEmbedded("log", std::array{array, Value::of(kMaxLogLines),
                                          Value::of(static_cast<double>(messages_.size() - 1)),
                                          flow_.list(words)});
  return {};
}

} // namespace gridloom
