#include "lang/file.h"

#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "ir/evaluate.h"
#include "lang/outline.h"
#include "support/stack.h"

namespace gridloom {
namespace {

constexpr size_t kMaxFileBytes = 1 << 20;
constexpr size_t kMaxItems = 1 << 17;
constexpr size_t kMaxFunctions = 256;
constexpr int kMaxItemDepth = 200;

// The value of an expression at the top of the file.
struct Item {
  enum class Kind : uint8_t {
    Number,
    Boolean,
    BigInt,
    Text,
    Type,
    Input,
    Output,
    FixedType,
    List,
    Object,
    Function
  };

  Kind kind = Kind::Number;
  std::string_view text = {}; // All of a Text or a Function, and otherwise where it starts.
  double number = 0;          // Of a BigInt, its bits.
  Type type = kVoid;
  std::vector<Item> items = {}; // Of a Function, its captures.
  std::vector<std::string> names = {};
};

using ItemKind = Item::Kind;

struct Arithmetic {
  std::string_view text;
  Op op;
  int precedence;
};

constexpr auto kArithmetic = std::to_array<Arithmetic>({{"|", Op::Or, 1},
                                                        {"&", Op::And, 2},
                                                        {"<<", Op::Shl, 3},
                                                        {">>", Op::Shr, 3},
                                                        {"+", Op::Add, 4},
                                                        {"-", Op::Sub, 4},
                                                        {"*", Op::Mul, 5},
                                                        {"/", Op::Div, 5},
                                                        {"%", Op::Rem, 5},
                                                        {"**", Op::Pow, 6}});

double calculate(Op op, double a, double b) {
  if (const auto onFloats = infoOf(op).onFloats) return onFloats(a, b, 0);
  return decode(Scalar::I32, evaluate({op, kI32}, kI32,
                                      {{{encode(Scalar::I32, a)}, {encode(Scalar::I32, b)}}})[0]);
}

using Parts = std::vector<const Item*>;

bool canChange(const Item& item) {
  return item.kind == ItemKind::List || item.kind == ItemKind::Object;
}

// The lists and objects in these, under the key if there is one.
Parts partsOf(const Parts& wholes, std::string_view key = {}) {
  Parts parts;
  for (const Item* whole : wholes)
    for (size_t i = 0; i < whole->items.size(); ++i)
      if (canChange(whole->items[i]) &&
          (key.empty() || (whole->kind == ItemKind::Object && whole->names[i] == key)))
        parts.push_back(&whole->items[i]);
  return parts;
}

class Reader : Outline {
public:
  Reader(std::string_view file, std::vector<Token> tokens)
      : Outline(std::move(tokens)), file_(file) {}

  Result<Kernel> run(std::string_view wanted) {
    survey();
    std::string names;
    for (const auto& [name, call] : kernels_) append(names, {names.empty() ? "" : ", ", name});
    if (kernels_.empty())
      return failure(code::kCompile,
                     {"There is no kernel here. Write const name = kernel(signature, body)."});
    if (wanted.empty() && kernels_.size() > 1)
      return failure(code::kArgument,
                     {"There are several kernels here. Choose one of ", names, "."});
    const auto found =
        wanted.empty() ? kernels_.begin() : std::ranges::find(kernels_, wanted, &Call::first);
    if (found == kernels_.end())
      return failure(code::kArgument,
                     {"There is no kernel '", wanted, "' here. Choose one of ", names, "."});
    kernel_.name = found->first;
    next_ = found->second;
    define();
    refuseChanges();
    if (error_) return Failure(*std::move(error_));
    return std::move(kernel_);
  }

private:
  using Call = std::pair<std::string_view, size_t>;

  // Tokens

  const Token& peek() const { return error_ ? at(size()) : at(next_); }

  bool accept(std::string_view text) {
    const bool isThere = peek().text == text;
    next_ += isThere ? 1 : 0;
    return isThere;
  }

  void expect(std::string_view text) {
    if (!accept(text))
      fail(peek().text, {"Expected '", text,
                         "' here. A kernel file is read, not run, so keep its signatures plain."});
  }

  Item fail(std::string_view place, std::initializer_list<Piece> message,
            std::string_view kind = code::kCompile) {
    if (!error_) error_ = failure(kind, message, place.data()).error();
    return {};
  }

  template <class T> T take(Result<T> result, std::string_view place) {
    if (!result && !error_) {
      error_ = result.error();
      if (error_->line == 0) error_->at = place.data();
    }
    if constexpr (!std::is_void_v<T>) return result.value_or(T{});
  }

  // Finds the declarations and the kernels.
  void survey() {
    bool isConst = false;
    for (size_t i = 0; i + 1 < size(); i = past(i)) {
      const std::string_view text = at(i).text;
      const bool isNamed = at(i + 1).kind == Token::Kind::Word;
      if (isAny(i, " const let var ; ")) isConst = text == "const";
      if (text == "function" && isNamed && !isAny(i - 1, " = async "))
        declarations_[at(i + 1).text] = i;
      if (isConst && (text == "const" || text == ",") && isNamed && at(i + 2).text == "=")
        declarations_.emplace(at(i + 1).text, i + 3);
      if (text == "kernel" && at(i + 1).text == "(")
        kernels_.emplace_back(i >= 2 && at(i - 1).text == "=" ? at(i - 2).text : text, i + 1);
    }
  }

  // Values

  Item functionUpTo(size_t end) {
    const std::string_view last = at(end - 1).text;
    return {ItemKind::Function,
            {at(std::exchange(next_, end)).text.data(), last.data() + last.size()}};
  }

  // The items up to `closer`, with their keys in an object.
  Item sequence(ItemKind kind, std::string_view closer) {
    Item all{kind, at(next_ - 1).text};
    while (!error_ && !accept(closer)) {
      if (accept("...")) {
        const Item inner = expression();
        if (inner.kind != kind)
          fail(
              inner.text,
              {"This cannot be spread here. Spread a list in a list, and an object in an object."});
        for (size_t i = 0; i < inner.items.size() && !error_; ++i)
          add(all, kind == ItemKind::Object ? inner.names[i] : "", inner.items[i]);
      } else if (kind == ItemKind::List) {
        const std::string name(peek().text);
        add(all, name, expression());
      } else {
        const Token& key = peek();
        const std::string name =
            key.kind == Token::Kind::String
                ? take(stringValue(key.text.substr(1, key.text.size() - 2)), key.text)
                : std::string(key.text);
        const bool isMethod = at(next_ + 1).text == "(";
        if (at(next_ + 1).text == ":") next_ += 2;
        add(all, name, isMethod ? functionUpTo(past(past(next_ + 1))) : expression());
      }
      if (peek().text != closer) expect(",");
    }
    return all;
  }

  static void add(Item& all, const std::string& name, Item item) {
    const auto same = std::ranges::find(all.names, name);
    if (all.kind == ItemKind::Object && same != all.names.end()) {
      all.items[same - all.names.begin()] = std::move(item);
      return;
    }
    all.names.push_back(name);
    all.items.push_back(std::move(item));
  }

  Type typeOf(const Item& item) {
    if (item.kind != ItemKind::Type) fail(item.text, {"A type such as f32 is needed here."});
    return error_ ? kF32 : item.type;
  }

  double numberOf(const Item& item) {
    if (item.kind != ItemKind::Number) fail(item.text, {"A number is needed here."});
    return item.number;
  }

  Item withCaptures() {
    Item function = expression();
    if (function.kind != ItemKind::Function) fail(function.text, {"fn needs a function."});
    for (const std::string_view text : {",", "(", ")", "=>", "["}) expect(text);
    Item captures = sequence(ItemKind::List, "]");
    function.items = std::move(captures.items);
    function.names = std::move(captures.names);
    accept(",");
    expect(")");
    return function;
  }

  Item call(std::string_view name, std::optional<Op> op) {
    if (name == "fn") return withCaptures();
    std::vector<Item> arguments = sequence(ItemKind::List, ")").items;
    const size_t count = op ? infoOf(*op).operands : name == "vec" ? 2 : 1;
    if (arguments.size() != count)
      return fail(name,
                  {name, " was given ", arguments.size(), " arguments. Give it ", count, "."});
    const Item& first = arguments[0];
    if (op)
      return {ItemKind::Number, name, calculate(*op, numberOf(first), numberOf(arguments.back()))};
    if (name == "vec")
      return {ItemKind::Type, name, 0,
              take(defineVector(typeOf(first), numberOf(arguments[1])), name)};
    if (name != "struct")
      return {name == "input"      ? ItemKind::Input
              : name == "constant" ? ItemKind::FixedType
                                   : ItemKind::Output,
              name, 0, typeOf(first)};
    std::vector<Field> fields;
    for (size_t i = 0; first.kind == ItemKind::Object && i < first.items.size(); ++i)
      fields.push_back({first.names[i], typeOf(first.items[i])});
    return {ItemKind::Type, name, 0, take(defineStruct(std::move(fields)), name)};
  }

  Item named(std::string_view name) {
    if (const auto found = declarations_.find(name); found != declarations_.end()) {
      const size_t back = std::exchange(next_, found->second);
      Item item = expression();
      // Even on a new line, most signs go on with the expression.
      if (peek().kind == Token::Kind::Symbol && !isAny(next_, " ; , { ++ -- ! ~ ") &&
          at(found->second - 1).text == "=")
        expect(";");
      if (!std::ranges::contains(read_, name)) read_.push_back(name);
      next_ = back;
      return item;
    }
    if (name == "true" || name == "false")
      return {ItemKind::Boolean, name, name == "true" ? 1. : 0.};
    if (name == "Infinity")
      return {ItemKind::Number, name, std::numeric_limits<double>::infinity()};
    if (name == "NaN") return {ItemKind::Number, name, std::numeric_limits<double>::quiet_NaN()};
    for (uint8_t i = 1; Scalar{i} < Scalar::Matrix; ++i)
      if (const Type type{Scalar{i}}; nameOf(type) == name) return {ItemKind::Type, name, 0, type};
    if (name == "Math" && accept(".")) {
      name = at(next_++).text;
      if (name == "PI" || name == "E")
        return {ItemKind::Number, name, name == "E" ? std::numbers::e : std::numbers::pi};
      if (const std::optional<Op> op = findBuiltin("Math", name); op && accept("("))
        return call(name, op);
    }
    for (const std::string_view known :
         {"input", "output", "inout", "constant", "vec", "struct", "fn"})
      if (name == known && accept("(")) return call(name, std::nullopt);
    return fail(name, {"'", name,
                       "' is not known. A kernel file is read, not run, so declare it there as a "
                       "const of numbers, types and functions."});
  }

  Item primary() {
    if (const std::optional<size_t> end = endOfFunction(next_); end && !error_)
      return functionUpTo(*end);
    const Token& token = peek();
    ++next_;
    const std::string_view text = token.text;
    if (token.kind == Token::Kind::Number) return {ItemKind::Number, text, token.number};
    if (token.kind == Token::Kind::BigInt)
      return {ItemKind::BigInt,
              text,
              token.number,
              {std::signbit(token.number) ? Scalar::U64 : Scalar::I64}};
    if (token.kind == Token::Kind::Word) return named(text);
    if (token.kind == Token::Kind::String ||
        (text.size() > 1 && text.starts_with('`') && text.ends_with('`')))
      return {ItemKind::Text, text.substr(1, text.size() - 2)};
    if (text == "[") return sequence(ItemKind::List, "]");
    if (text == "{") return sequence(ItemKind::Object, "}");
    if (text != "-" && text != "(")
      return fail(text, {"A number, a type, a list, an object or a function is needed here."});
    Item item = expression(text == "-" ? kArithmetic.back().precedence : 0);
    if (text == "(") expect(")");
    else if (item.kind != ItemKind::BigInt) item.number = -numberOf(item);
    else
      item = {ItemKind::BigInt,
              text,
              std::bit_cast<double>(0 - std::bit_cast<uint64_t>(item.number)),
              {Scalar::I64}};
    return item;
  }

  Item expression(int least = 0) {
    if (++items_ > kMaxItems || depth_ == kMaxItemDepth)
      return fail(peek().text,
                  {"This contains itself, or is too large. Pass data as an input array."},
                  code::kLimit);
    if (!stack_.allows(depth_)) return fail(peek().text, {kOutOfStack}, code::kLimit);
    ++depth_;
    Item left = primary();
    for (;;) {
      const std::span infixes(kArithmetic);
      const auto infix = std::ranges::find(infixes, peek().text, &Arithmetic::text);
      if (infix == infixes.end() || infix->precedence < least) break;
      ++next_;
      const double first = numberOf(left);
      left.number =
          calculate(infix->op, first,
                    numberOf(expression(infix->precedence + (infix->op == Op::Pow ? 0 : 1))));
    }
    --depth_;
    return left;
  }

  // The kernel

  uint32_t constantOf(const Item& item, const std::string& label) {
    Constant constant{.number = item.number, .type = item.type};
    for (size_t i = 0; i < item.items.size() && !error_; ++i)
      constant.items.push_back(
          constantOf(item.items[i], item.kind == ItemKind::List ? label : item.names[i]));
    if (item.kind != ItemKind::List) constant.names = item.names;
    switch (item.kind) {
    case ItemKind::Number: break;
    case ItemKind::Boolean: constant.kind = Constant::Kind::Boolean; break;
    case ItemKind::Type:
    case ItemKind::FixedType: constant.kind = Constant::Kind::Type; break;
    case ItemKind::List: constant.kind = Constant::Kind::List; break;
    case ItemKind::Object: constant.kind = Constant::Kind::Object; break;
    case ItemKind::BigInt:
      constant.kind = Constant::Kind::BigInt;
      for (const uint32_t word : std::bit_cast<std::array<uint32_t, 2>>(item.number))
        constant.items.push_back(kernel_.add({.number = static_cast<double>(word)}));
      break;
    case ItemKind::Function: {
      if (++functions_ > kMaxFunctions)
        fail(item.text, {"A kernel in a file uses at most ", kMaxFunctions, " functions."},
             code::kLimit);
      if (error_) return 0;
      compiled_[item.text.data()] = item.text.data() + item.text.size();
      const uint32_t function =
          take(kernel_.addFunction(label, file_, item.text.data() - file_.data(), item.text.size()),
               item.text);
      if (error_) return 0;
      kernel_.constants[function].items = std::move(constant.items);
      kernel_.constants[function].names = std::move(constant.names);
      return function;
    }
    default:
      fail(item.text, {"'", label,
                       "' must be a type, input(T), output(T), inout(T), or made of numbers, "
                       "booleans and functions."});
    }
    return kernel_.add(std::move(constant));
  }

  void setOption(const std::string& name, const Item& value) {
    if (name == "workgroup") {
      std::array<double, 3> sizes{1, 1, 1};
      if (value.kind != ItemKind::List || value.items.size() > 3) sizes[0] = numberOf(value);
      for (size_t axis = 0; axis < value.items.size() && !error_; ++axis)
        sizes[axis] = numberOf(value.items[axis]);
      take(kernel_.setWorkgroup(sizes), value.text);
    } else if (name == "name" && value.kind == ItemKind::Text) {
      kernel_.name = take(stringValue(value.text), value.text);
    } else if ((name == "fastMath" || name == "unchecked") && value.kind == ItemKind::Boolean) {
      (name == "fastMath" ? kernel_.fastMath : kernel_.unchecked) = value.number != 0;
    } else {
      fail(value.text, {"kernel has no such option '", name,
                        "'. It takes workgroup, a string as its name, and fastMath and unchecked "
                        "as true or false."});
    }
  }

  void define() {
    ++next_;
    const Item call = sequence(ItemKind::List, ")");
    const std::vector<Item>& arguments = call.items;
    if (arguments.size() < 2 || arguments.size() > 3 || arguments[0].kind != ItemKind::Object ||
        (arguments[1].kind != ItemKind::Function && arguments[1].kind != ItemKind::Text) ||
        (arguments.size() == 3 && arguments[2].kind != ItemKind::Object))
      fail(call.text, {"kernel takes a signature such as { x: input(f32) }, a function, and "
                       "optional options."});
    if (error_) return;
    for (size_t i = 0; arguments.size() == 3 && i < arguments[2].items.size(); ++i)
      setOption(arguments[2].names[i], arguments[2].items[i]);

    // What a launch passes comes first.
    using Role = Parameter::Role;
    for (const bool isPassed : {true, false}) {
      for (size_t i = 0; i < arguments[0].items.size() && !error_; ++i) {
        const Item& entry = arguments[0].items[i];
        const std::string& name = arguments[0].names[i];
        const Role role = entry.kind == ItemKind::Type     ? Role::Value
                          : entry.kind == ItemKind::Input  ? Role::Input
                          : entry.kind == ItemKind::Output ? Role::Output
                                                           : Role::Constant;
        if (isPassed == (role != Role::Constant))
          take(kernel_.addParameter(
                   {name, role, entry.type, isPassed ? 0 : constantOf(entry, name)}),
               entry.text);
      }
    }
    Item body = arguments[1];
    if (body.kind == ItemKind::Text && body.text.contains('\\'))
      fail(body.text, {"A body in quotes cannot have escapes here. Write it as a function."});
    body.kind = ItemKind::Function;
    kernel_.body = constantOf(body, "");
  }

  // Changes
  //
  // What is passed over must not change what was read. With only tokens to go by, each mention of a
  // name counts as a change unless it has one of a few harmless forms.

  bool isHarmless(size_t mention, const Item& value) {
    Parts parts = canChange(value) ? Parts{&value} : Parts{};
    size_t end = mention + 1;
    while (isAny(end, " [ . ")) {
      const bool isIndex = at(end).text == "[";
      const size_t next = isIndex ? past(end) : end + 2;
      if (!parts.empty() && isAny(next, " ( ?. "))
        return !isIndex && onlyReads(end + 1) && parts[0]->kind == ItemKind::List &&
               partsOf(parts).empty();
      parts = partsOf(parts, isIndex ? "" : at(end + 1).text);
      end = next;
    }
    const bool isTakenApart = isAny(mention - 1, " ... of ") ||
                              (at(mention - 1).text == "=" && isAny(mention - 2, " ] } ") &&
                               isAny(outerOf(mention - 2) - 1, " const let var "));
    if (isTakenApart) parts = partsOf(parts);

    const Stretch it = widen({mention, end});
    const bool isAssigned = at(it.end).kind == Token::Kind::Symbol &&
                            at(it.end).text.ends_with('=') &&
                            !isAny(it.end, " == != === !== <= >= ");
    if (isAssigned || isAny(it.end, " ++ -- of in ") || isAny(it.first - 1, " ++ -- delete "))
      return false;
    if (parts.empty() || at(it.first - 1).text == "export") return true;
    if (const size_t callee = outerOf(it.first) - 1; isListed(it))
      return isAny(callee, " kernel struct structuredClone ") ||
             (at(callee - 1).text == "." && isAny(callee - 2, " console JSON "));
    // It is in another constant, which then must not change either.
    const auto holder = declarations_.find(at(it.first - 2).text);
    if (holder == declarations_.end() || holder->second != it.first) return false;
    if (!std::ranges::contains(read_, holder->first)) named(holder->first);
    return !std::exchange(error_, std::nullopt);
  }

  void refuseChanges() {
    if (error_) return;
    items_ = 0;
    auto mentions = findMentions(compiled_);
    for (size_t i = 0; i < read_.size() && !error_; ++i) { // The list grows meanwhile.
      const std::string_view name = read_[i];
      const Item value = named(name);
      const size_t start = declarations_[name];
      if (!canChange(value) && at(start + 1).text != name) continue;
      size_t hiddenUntil = 0;
      for (const size_t mention : mentions[name]) {
        if (error_ || mention < hiddenUntil || mention + 2 == start) continue;
        if (const std::optional<size_t> end = endOfShadow(mention)) hiddenUntil = *end;
        else if (!isHarmless(mention, value))
          fail(
              at(mention).text,
              {"This may change '", name,
               "', on which the kernel depends, but a kernel file is read, not run. Declare it "
               "with its final value",
               canChange(value) ? concat({" and give other code structuredClone(", name, ")"}) : "",
               ", or pass the kernel itself to compile()."});
      }
    }
  }

  std::string_view file_;
  size_t next_ = 0;
  std::map<std::string_view, size_t> declarations_; // Where each value begins.
  std::vector<Call> kernels_;
  std::vector<std::string_view> read_; // The declarations that the kernel rests on.
  std::map<Span, Span> compiled_;      // Where each of its functions begins and ends.
  Kernel kernel_;
  size_t items_ = 0;
  size_t functions_ = 0;
  int depth_ = 0;
  StackGuard stack_;
  std::optional<Error> error_;
};

} // namespace

Result<Kernel> readKernelFile(std::string_view text, std::string_view name) {
  if (text.size() > kMaxFileBytes)
    return failure(code::kLimit, {"A file of ", text.size(), " bytes is over the limit of ",
                                  kMaxFileBytes, ". Pass large data as an input array."});
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return failure(code::kCompile, {"This file is in UTF-16. Save it as UTF-8."});
  std::string file = withoutEscapes(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (file.starts_with("#!")) file.replace(0, 2, "//");
  Result<Kernel> kernel = tokenize(file).and_then(
      [&](std::vector<Token>&& tokens) { return Reader(file, std::move(tokens)).run(name); });
  if (kernel) return kernel;
  Error& error = kernel.error();
  if (locate(error, file))
    error.message = concat({"At line ", error.line, ", column ", error.column, ": ", error.message,
                            "\n\n", error.frame});
  error.at = nullptr;
  return kernel;
}

} // namespace gridloom
