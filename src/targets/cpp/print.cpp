// Types, literals and declarations in C++, around bodies from the shared printer.
#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "support/integers.h"
#include "targets/cpp/flavour.h"
#include "targets/printer.h"

namespace gridloom {
namespace {

// Keywords of C++ and Metal, and lowercase macros and variables of the headers.
constexpr std::string_view kKeywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "restrict return short signed sizeof static static_assert static_cast struct switch template "
    "this thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
    "void volatile wchar_t while xor xor_eq "
    "kernel vertex fragment device constant thread threadgroup threadgroup_imageblock ray_data "
    "object_data simdgroup_float8x8 simdgroup_half8x8 "
    "errno stdin stdout stderr linux unix math_errhandling threadIdx blockIdx blockDim gridDim "
    "warpSize launch Launch";

bool isWordPart(char c) {
  return c == '_' || c < 0 || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

// Leaves out the letter of a `$T`.
void addWords(std::set<std::string, std::less<>>& words, std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    size_t end = at;
    while (end < text.size() && isWordPart(text[end])) ++end;
    if (end > at + 1 && !words.contains(text.substr(at, end - at)))
      words.emplace(text.substr(at, end - at));
    at = end;
  }
}

std::string fill(std::string_view pattern, std::initializer_list<Piece> pieces) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') pieces.begin()[pattern[++i] - '0'].appendTo(text);
    else text += pattern[i];
  }
  return text;
}

// The linker sees the names of kernels and of their workgroup memory.
std::string inAscii(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const char32_t c = takeCharacter(name);
    if (c < 0x80) text += static_cast<char>(c);
    else append(text, {"u", static_cast<uint32_t>(c)});
  }
  return text;
}

template <class Float> std::string decimalOf(Float value) {
  std::array<char, 32> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

bool hasDigits(float value) { return value == 0 || std::isnormal(value); }

class CppDialect final : public Dialect {
public:
  explicit CppDialect(const Flavour& flavour)
      : Dialect({.rules = flavour.rules(),
                 .value = "const $T $0 = $1",
                 .variable = "$T $0 = $1",
                 .forever = "while (true) {",
                 .openBlock = "do {",
                 .closeBlock = "} while (false);",
                 .exchanged = {"$0.x", "$0.y"},
                 .maxNesting = 240}),
        flavour_(flavour) {
    addWords(reserved_, kKeywords);
    for (const std::string_view text : flavour.axes) addWords(reserved_, text);
    for (const std::span<const Snippet> snippets :
         {flavour.ownSupport, flavour.support, flavour.builtins})
      for (const Snippet& snippet : snippets) reserved_.emplace(snippet.word);
    for (const std::string_view scalar : flavour.scalars) {
      reserved_.emplace(scalar);
      for (const int lanes : {2, 3, 4}) addWords(reserved_, fill(flavour.vector, {scalar, lanes}));
    }
    flavour.rules().eachSpelling([&](std::string_view text) { addWords(reserved_, text); });
  }

  // Any name in capitals may be a macro.
  bool isReserved(std::string_view name) const override {
    const auto isLowercase = [](char c) { return c < 0 || (c >= 'a' && c <= 'z'); };
    return reserved_.contains(name) || (name.size() > 2 && std::ranges::none_of(name, isLowercase));
  }

  std::string typeName(Type type) const override {
    if (type.isMatrix()) return flavour_.matrix(MatrixType::of(type));
    if (type.isNumber()) type = {Scalar::U64};
    const std::string_view lane = flavour_.scalars[std::to_underlying(type.scalar)];
    return type.isVector() ? fill(flavour_.vector, {lane, type.lanes}) : std::string(lane);
  }

  std::string literal(Type type, uint32_t bits) const override {
    if (type.isMatrix())
      return concat(
          {"matrix_fill<", typeName(type), ">(", literal({MatrixType::of(type).scalar}, 0), ")"});
    const double value = decode(type.scalar, bits);
    if (type == kF16) return concat({"half(", literal(kF32, encode(Scalar::F32, value)), ")"});
    if (type == kBool) return bits != 0 ? "true" : "false";
    if (type == kU32) return concat({bits, "u"});
    if (type == kI32) return value == INT32_MIN ? "int(0x80000000u)" : concat({value});
    const auto single = std::bit_cast<float>(bits);
    return hasDigits(single) ? decimalOf(single) + 'f' : concat({"as_type<float>(", bits, "u)"});
  }

  std::string wideLiteral(Type type, uint64_t bits) const override {
    std::string own = concat({std::to_string(bits), "u", flavour_.longSuffix});
    // A Number is held as a u64, and so is an f64 that is emulated.
    if (typeName(type) == typeName({Scalar::U64})) return own;
    std::string text = concat({std::to_string(static_cast<int64_t>(bits)), flavour_.longSuffix});
    if (type.scalar == Scalar::F64) text = decimalOf(std::bit_cast<double>(bits));
    if (type.scalar == Scalar::F64 ? !std::isfinite(std::bit_cast<double>(bits))
                                   : bits == uint64_t{1} << 63)
      return concat({"as_type<", typeName(type), ">(", own, ")"});
    return text.starts_with('-') ? concat({"(", text, ")"}) : text;
  }

  std::string arrayDeclaration(const Memory& memory, std::string_view name) const override {
    std::string items;
    for (const uint32_t bits : memory.table)
      append(items, {items.empty() ? "" : ", ", literal(memory.element, bits)});
    const std::string_view kind = memory.space != Space::Table ? ""
                                  : items.contains('(')        ? "const "
                                                               : flavour_.table;
    return concat(
        {kind, typeName(memory.element), " ", name, "[", memory.length, "] = {", items, "}"});
  }

  std::string position(Position position) const override {
    static constexpr std::array kOfSubgroups{"subgroup_lane", "subgroup_id", "subgroup_size",
                                             "subgroup_count"};
    const uint32_t index = std::to_underlying(position);
    if (position >= Position::Lane) return kOfSubgroups[index % 4];
    if (position == Position::Local) return "local_index";
    return concat(
        {flavour_.axes[(index / 4) - 1], ".", std::string_view("xyz").substr((index % 4) - 1, 1)});
  }

  std::string helperHead(std::string_view name, const Module::Helper& helper,
                         std::span<const std::string> arguments) const override {
    std::string text = concat({flavour_.helper, typeName(helper.result), " ", name, "("});
    for (size_t i = 0; i < arguments.size(); ++i)
      append(text, {i == 0 ? "" : ", ", typeName(helper.operands[i]), " ", arguments[i]});
    return text + ") {\n";
  }

private:
  const Flavour& flavour_;
  std::set<std::string, std::less<>> reserved_;
};

class Writer {
public:
  Writer(const Flavour& flavour, const CppDialect& dialect, const Kernel& kernel, Program& program)
      : flavour_(flavour), dialect_(dialect), kernel_(kernel), program_(program),
        main_(program.module.main) {}

  Result<void> run() {
    program_.entryPoint = names_.claim(
        concat({kernel_.name == "kernel" ? "main" : inAscii(kernel_.name), "_kernel"}));
    for (const Module::Helper& helper : program_.module.helpers)
      around_.helpers.push_back(names_.claim(helper.name));
    around_.memories.resize(main_.memories.size());
    declareArrays();
    const std::string launch = declareLaunch();
    std::string body = declareShared();
    std::string helpers;
    Result<void> status = printBody(body, main_, dialect_, around_, names_, &program_.origins);
    if (status) status = printHelpers(helpers, program_.module, dialect_, around_.helpers);
    if (!status) return status;

    addWords(used_, body);
    const std::string head = declareEntry();
    addWords(used_, concat({launch, helpers, head}));
    const std::string support = wanted(flavour_.support, "\n");
    program_.code = concat({flavour_.heading, wanted(flavour_.ownSupport, "\n"), support, launch,
                            helpers, "\n", head});
    for (LineOrigin& origin : program_.origins)
      origin.offset += static_cast<uint32_t>(program_.code.size());
    program_.code += body;
    return {};
  }

private:
  std::vector<std::string_view> select(std::span<const Snippet> snippets) {
    std::vector<std::string_view> texts;
    for (const auto& [word, text] : std::views::reverse(snippets)) {
      if (!used_.contains(word)) continue;
      texts.insert(texts.begin(), text);
      addWords(used_, text);
    }
    return texts;
  }

  std::string wanted(std::span<const Snippet> snippets, std::string_view after) {
    std::string all;
    for (const std::string_view text : select(snippets))
      append(all, {text.contains('\n') ? "\n" : "", text, after});
    return all;
  }

  std::string elementType(const Memory& memory) const {
    // A byte that is neither 0 nor 1 is no bool.
    if (memory.isParameter() && memory.element == kBool) return dialect_.typeName({Scalar::U8});
    return fill(memory.isAtomic ? flavour_.atomic : "$0", {dialect_.typeName(memory.element)});
  }

  void declareArrays() {
    for (const ArrayBinding& array : program_.arrays) {
      const Memory& memory = main_.memories[array.memory];
      const std::string& name = around_.memories[array.memory] = names_.claim(memory.name);
      parameters_.push_back(
          concat({array.isWritten ? "" : "const ",
                  fill(flavour_.array, {elementType(memory), name, parameters_.size()})}));
    }
  }

  std::string declareLaunch() {
    if (program_.words.empty()) return {};
    nameWords(kernel_, program_, dialect_, around_);
    parameters_.push_back(fill(flavour_.launch, {parameters_.size()}));
    std::string text = "\nstruct Launch {\n";
    for (const Field& field : program_.fields)
      append(text, {"  ", dialect_.typeName(field.type), " ", field.name, ";\n"});
    return text + "};\n";
  }

  // The user's arrays start as zeros.
  std::string declareShared() {
    std::string declarations;
    std::string zeroing;
    std::string index;
    for (const Instr& instr : main_.code) {
      if (!instr.accessesMemory() || !around_.memories[instr.imm].empty()) continue;
      const Memory& memory = main_.memories[instr.imm];
      if (memory.space != Space::Shared) continue;
      const std::string& name = around_.memories[instr.imm] = names_.claim(inAscii(memory.name));
      append(declarations,
             {"  ", flavour_.shared, elementType(memory), " ", name, "[", memory.length, "];\n"});
      if (memory.isScratch) continue;
      if (index.empty()) index = names_.claim("cell");
      append(zeroing,
             {fill("  for (uint $0 = local_index; $0 < $1u; $0 += $2u) ",
                   {index, memory.length, volumeOf(main_.workgroup)}),
              fill(memory.isAtomic ? flavour_.zeroAtomic : "$0 = $1",
                   {concat({name, "[", index, "]"}), dialect_.typeName(memory.element) + "()"}),
              ";\n"});
    }
    if (!zeroing.empty()) append(zeroing, {"  ", flavour_.barrier, ";\n"});
    return declarations + zeroing;
  }

  std::string declareEntry() {
    const auto [width, height, depth] = main_.workgroup;
    const uint32_t size = volumeOf(main_.workgroup);
    const std::string local = fill(width == size ? "$0.x" : "($0.z * $2u + $0.y) * $1u + $0.x",
                                   {flavour_.axes[0], width, height});
    std::string prologue;
    for (const std::string_view builtin : select(flavour_.builtins)) {
      const std::string text = fill(builtin, {local, size, ceilDivide(size, 32)});
      if (flavour_.areBuiltinsParameters) parameters_.push_back(text);
      else append(prologue, {"  ", text, "\n"});
    }
    std::string text = fill(flavour_.entry, {program_.entryPoint, size}) + '(';
    for (const std::string& parameter : parameters_)
      append(text, {text.ends_with('(') ? "\n  " : ",\n  ", parameter});
    return concat({text, "\n) {\n", prologue});
  }

  const Flavour& flavour_;
  const CppDialect& dialect_;
  const Kernel& kernel_;
  Program& program_;
  const Function& main_;
  Names names_{dialect_};
  Surroundings around_;
  std::vector<std::string> parameters_;
  std::set<std::string, std::less<>> used_;
};

} // namespace

Result<void> printCpp(const Flavour& flavour, const Kernel& kernel, Program& program) {
  static std::map<const Flavour*, CppDialect> dialects;
  return Writer(flavour, dialects.try_emplace(&flavour, flavour).first->second, kernel, program)
      .run();
}

} // namespace gridloom
