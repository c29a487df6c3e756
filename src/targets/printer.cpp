#include "targets/printer.h"

#include <algorithm>
#include <bit>

#include "support/function_ref.h"
#include "targets/inlining.h"

namespace gridloom {
namespace {

class Printer {
public:
  Printer(std::string& out, const Function& function, const Dialect& dialect,
          Surroundings surroundings, Names& names, std::vector<LineOrigin>* origins)
      : out_(out), function_(function), dialect_(dialect), around_(std::move(surroundings)),
        names_(names), origins_(origins), placements_(placeValues(function)),
        locals_(function.size()) {}

  Result<void> run() {
    around_.memories.resize(function_.memories.size());
    for (const Instr& instr : function_.code)
      if (instr.op == Op::Load && function_.memories[instr.imm].space == Space::Table)
        declareArray(instr.imm);
    statements(0, function_.size());
    out_ += "}\n";
    if (refusal_) return *std::move(refusal_);
    return {};
  }

private:
  // The parts of a loop that fit in the head of a `for`.
  struct LoopHead {
    Id test = kNoId;
    Id step = kNoId;
  };

  // Expressions

  const Action* spelling(const Instr& instr) const {
    const Rule* rule = isStructural(instr) ? nullptr : dialect_.rules.spelling(function_, instr);
    return rule != nullptr ? &rule->action : nullptr;
  }

  Binding bindingOf(Id id) const {
    const Instr& instr = function_[id];
    if (!placements_[id].isInlined) return Binding::Atom;
    if (instr.op == Op::Const)
      return static_cast<int32_t>(instr.imm) < 0 && instr.type != kU32 ? Binding::Prefix
                                                                       : Binding::Atom;
    const Action* action = spelling(instr);
    return action != nullptr ? action->binding : Binding::Atom;
  }

  void value(Id id, Binding least = Binding::Loose) {
    const bool needsBrackets = bindingOf(id) < least;
    if (needsBrackets) out_ += '(';
    if (placements_[id].isInlined) expression(id);
    else out_ += locals_[id];
    if (needsBrackets) out_ += ')';
  }

  // Sums and products chain to the left. Other operators do not mix without brackets in WGSL.
  static Binding operandBinding(Binding op, size_t operand) {
    switch (op) {
    case Binding::Loose: return Binding::Prefix;
    case Binding::Prefix: return Binding::Atom;
    case Binding::Atom: return Binding::Loose;
    case Binding::Comparison: return Binding::Sum;
    default: return operand == 0 ? op : static_cast<Binding>(std::to_underlying(op) + 1);
    }
  }

  void operands(const Instr& instr) {
    for (size_t i = 0; i < (isSplat(instr) ? 1 : instr.operandCount()); ++i) {
      if (i != 0) out_ += ", ";
      value(instr.args[i]);
    }
  }

  // Copies `pattern`, and asks `fill` for each `$c` other than $T.
  void expand(std::string_view pattern, Type type, FunctionRef<void(char)> fill) {
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$') out_ += pattern[i];
      else if (pattern[++i] == 'T') out_ += dialect_.typeName(type);
      else fill(pattern[i]);
    }
  }

  void expression(Id id) {
    const Instr& instr = function_[id];
    switch (instr.op) {
    case Op::Const: out_ += dialect_.literal(instr.type, instr.imm); return;
    case Op::Argument: out_ += around_.arguments[instr.imm]; return;
    case Op::Hardware: out_ += dialect_.position(static_cast<Position>(instr.imm)); return;
    case Op::Launch:
      for (const auto& [word, name] : around_.launchWords)
        if (word == instr.imm) out_ += name;
      return;
    case Op::Get: out_ += locals_[instr.args[0]]; return;
    case Op::Load:
      if (isSmall(instr)) append(out_, {dialect_.typeName(instr.type), "("});
      element(instr);
      if (isSmall(instr)) out_ += ')';
      return;
    case Op::Bitcast:
      if (wideConstant(instr)) return;
      break;
    case Op::Extract:
      if (function_[instr.args[0]].op == Op::TryExchange) {
        expand(dialect_.exchanged[instr.imm], instr.type, [&](char) { value(instr.args[0]); });
        return;
      }
      value(instr.args[0], Binding::Atom);
      out_ += '.';
      out_ += "xyzw"[instr.imm];
      return;
    case Op::Call:
      append(out_, {around_.helpers[instr.imm], "("});
      operands(instr);
      out_ += ')';
      return;
    default: break;
    }
    const Action* action = spelling(instr);
    if (action == nullptr) {
      refuse(instr, code::kInternal,
             {"'", instr.info().name, "' was not lowered. Please report this kernel."});
      return;
    }
    expand(action->text, instr.type, [&](char part) {
      if (part == '*') operands(instr);
      else if (part == 'E') element(instr);
      else if (part == 'M') out_ += around_.memories[instr.imm];
      else value(instr.args[part - '0'], operandBinding(action->binding, part - '0'));
    });
  }

  bool wideConstant(const Instr& cast) {
    const Instr& pair = function_[cast.args[0]];
    if (!cast.type.isWide() || pair.op != Op::Construct) return false;
    const Instr& low = function_[pair.args[0]];
    const Instr& high = function_[pair.args[1]];
    if (low.op != Op::Const || high.op != Op::Const) return false;
    const std::string text = dialect_.wideLiteral(cast.type, low.imm | uint64_t{high.imm} << 32);
    out_ += text;
    return !text.empty();
  }

  // Whether the array holds numbers that code does not compute with.
  bool isSmall(const Instr& access) const {
    const Memory& memory = function_.memories[access.imm];
    return memory.isParameter() &&
           (memory.element == kBool || memory.element != memory.element.widened());
  }

  void element(const Instr& access) {
    append(out_, {around_.memories[access.imm], "["});
    value(access.args[0]);
    out_ += ']';
  }

  void condition(Id id, bool truth) {
    const Instr& instr = function_[id];
    if (!truth && instr.op == Op::Not && placements_[id].isInlined) {
      value(instr.args[0]);
      return;
    }
    if (!truth) out_ += '!';
    value(id, truth ? Binding::Loose : Binding::Atom);
  }

  // Statements

  void refuse(const Instr& instr, std::string_view kind, std::initializer_list<Piece> message) {
    if (!refusal_) refusal_ = failure(kind, message, instr.at);
  }

  void noteOrigin(Id id) {
    // A variable is set where its loop or branch ends, so the line is that of its new value.
    if (const Instr& instr = function_[id]; instr.op == Op::Set) {
      const Id value = instr.args[1];
      if (placements_[value].isInlined && infoOf(function_[value].op).operands > 1) id = value;
    }
    if (origins_ != nullptr)
      origins_->push_back({static_cast<uint32_t>(out_.size()), function_[id].at});
  }

  void indent() { out_.append(2 * size_t{indent_}, ' '); }

  // The first instruction from `id` on that is a statement.
  Id nextStatement(Id id) const {
    while (id < function_.size() && (placements_[id].isInlined || function_[id].op == Op::Nop))
      ++id;
    return id;
  }

  void declare(Id id) {
    const Instr& instr = function_[id];
    const bool isVariable = instr.op == Op::Var;
    locals_[id] =
        names_.claim(instr.op == Op::Get ? function_[instr.args[0]].name() : instr.name());
    expand(isVariable ? dialect_.variable : dialect_.value, instr.type, [&](char part) {
      if (part == '0') out_ += locals_[id];
      else if (isVariable) value(instr.args[0]);
      else expression(id);
    });
  }

  void declareArray(uint32_t index) {
    const Memory& memory = function_.memories[index];
    std::string& name = around_.memories[index];
    if (!name.empty()) return;
    name = names_.claim(memory.name);
    indent();
    append(out_, {dialect_.arrayDeclaration(memory, name), ";\n"});
  }

  // Without its semicolon.
  void simpleStatement(Id id) {
    const Instr& instr = function_[id];
    if (instr.op == Op::Set || instr.op == Op::Store) {
      if (instr.op == Op::Set) out_ += locals_[instr.args[0]];
      else element(instr);
      out_ += " = ";
      const bool narrows = instr.op == Op::Store && isSmall(instr);
      if (narrows) append(out_, {dialect_.typeName(function_.memories[instr.imm].element), "("});
      value(instr.args[1]);
      if (narrows) out_ += ')';
    } else if (instr.op == Op::Yield) {
      out_ += "return ";
      value(instr.args[0]);
    } else if (instr.isJump()) {
      out_ += instr.info().name;
    } else if (instr.type == kVoid) {
      expression(id);
    } else {
      declare(id);
    }
  }

  void statements(Id begin, Id end) {
    for (Id id = nextStatement(begin); id < end && !refusal_; id = nextStatement(id + 1)) {
      const Instr& instr = function_[id];
      noteOrigin(id);
      if (instr.op == Op::Declare) {
        declareArray(instr.imm);
        for (const auto& [memory, reset] : around_.resets) {
          if (memory != instr.imm) continue;
          indent();
          append(out_, {reset, ";\n"});
        }
        continue;
      }
      indent();
      const Id next = nextStatement(id + 1);
      if (instr.op == Op::Var && next < end && isCounterOf(id, next)) {
        loop(next, id);
        id = function_.endOf(next);
      } else if (instr.opensRegion()) {
        if (instr.op == Op::If) branch(id, 2);
        else if (instr.op == Op::Loop) loop(id, kNoId);
        else nested(id, dialect_.openBlock, id + 1, instr.imm, 3, dialect_.closeBlock);
        id = function_.endOf(id);
      } else {
        simpleStatement(id);
        out_ += ';';
      }
      out_ += '\n';
    }
  }

  // Whether code can nest `weight` deeper.
  bool hasRoom(Id opener, uint32_t weight) {
    if (nesting_ + weight > dialect_.maxNesting)
      refuse(function_[opener], code::kLimit,
             {"With its helpers inlined, the code nests deeper here than browsers accept (about ",
              dialect_.maxNesting / 2, " levels). Use switch, or early returns."});
    return !refusal_;
  }

  void nested(Id opener, std::string_view open, Id begin, Id end, uint32_t weight,
              std::string_view close = "}") {
    if (!hasRoom(opener, weight)) return;
    append(out_, {open, "\n"});
    nesting_ += weight;
    ++indent_;
    statements(begin, end);
    --indent_;
    nesting_ -= weight;
    indent();
    out_ += close;
  }

  void branch(Id id, uint32_t weight) {
    const Id middle = function_[id].imm;
    const Id end = function_.endOf(id);
    const bool hasThen = nextStatement(id + 1) != middle;
    const Id inElse = nextStatement(middle + 1);
    out_ += "if (";
    condition(function_[id].args[0], hasThen);
    nested(id, ") {", hasThen ? id + 1 : middle + 1, hasThen ? middle : end, weight);
    if (!hasThen || inElse == end) return;

    if (function_[inElse].op != Op::If || nextStatement(function_.endOf(inElse) + 1) != end) {
      nested(id, " else {", middle + 1, end, weight);
    } else if (hasRoom(inElse, 1)) {
      noteOrigin(inElse);
      out_ += " else ";
      ++nesting_;
      branch(inElse, weight);
      --nesting_;
    }
  }

  // Whether the expression only names what is declared before `loop`.
  bool isKnownBefore(Id id, Id loop) const {
    if (!placements_[id].isInlined) return id < loop;
    const Instr& instr = function_[id];
    return !instr.accessesMemory() && std::ranges::all_of(instr.operands(), [&](Id operand) {
      return isKnownBefore(operand, loop);
    });
  }

  LoopHead headOf(Id loop) const {
    const Id test = nextStatement(loop + 1);
    if (function_[test].op != Op::If || nextStatement(test + 1) != function_[test].imm) return {};
    if (function_[nextStatement(function_[test].imm + 1)].op != Op::Break) return {};
    Id step = function_[loop].imm - 1;
    while (function_[step].op == Op::Nop) --step;
    const Instr& last = function_[step];
    const bool steps =
        last.op == Op::Set && last.args[0] < loop && isKnownBefore(last.args[1], loop);
    return {test, steps ? step : kNoId};
  }

  // A counter declared in the head lets Tint see that the loop ends, and omit its own guard.
  bool isCounterOf(Id variable, Id loop) const {
    if (function_[loop].op != Op::Loop || placements_[variable].lastUse > function_[loop].imm)
      return false;
    const Id step = headOf(loop).step;
    return step != kNoId && function_[step].args[0] == variable;
  }

  void loop(Id id, Id counter) {
    const auto [test, step] = headOf(id);
    const Id end = step != kNoId ? step : function_[id].imm;
    if (test == kNoId) {
      nested(id, dialect_.forever, id + 1, end, 2);
      return;
    }
    out_ += step != kNoId ? "for (" : "while (";
    if (counter != kNoId) declare(counter);
    if (step != kNoId) out_ += "; ";
    value(function_[test].args[0]);
    if (step != kNoId) {
      out_ += "; ";
      simpleStatement(step);
    }
    nested(id, ") {", function_.endOf(test) + 1, end, 2);
  }

  std::string& out_;
  const Function& function_;
  const Dialect& dialect_;
  Surroundings around_;
  Names& names_;
  std::vector<LineOrigin>* origins_;
  std::vector<Placement> placements_;
  std::vector<std::string> locals_;
  uint32_t indent_ = 1;
  uint32_t nesting_ = 0;
  std::optional<Failure> refusal_;
};

std::string nameOfWord(const Kernel& kernel, LaunchWord word) {
  using enum LaunchWord::Kind;
  const std::string_view axis = std::string_view("xyz").substr(std::min<size_t>(word.index, 2), 1);
  if (word.kind == Threads || word.kind == Groups)
    return concat({word.kind == Threads ? "threads_" : "groups_", axis});
  if (word.kind > Groups) return std::string(nameOf(word.kind));
  const std::string& name = kernel.parameters[word.parameter].name;
  if (word.kind == Scalar) return name;
  std::string text = concat({name, "_", nameOf(word.kind)});
  if (word.kind == Shape || word.kind == Size || word.kind == Stride) append(text, {word.index});
  return text;
}

} // namespace

void nameWords(const Kernel& kernel, Program& program, const Dialect& dialect,
               Surroundings& around) {
  Names names(dialect);
  for (const LaunchWord word : program.words) {
    Field field{names.claim(concat({nameOfWord(kernel, word), suffixOf(word.derived)})), kI32};
    if (word.kind == LaunchWord::Kind::Scalar)
      field.type.scalar =
          launchedAs(kernel.parameters[word.parameter].numbers[word.index].type.scalar);
    if (word.derived != LaunchWord::Derived::No) field.type = kU32;
    around.launchWords.emplace_back(std::bit_cast<uint32_t>(word), "launch." + field.name);
    program.fields.push_back(std::move(field));
  }
}

Result<void> printBody(std::string& out, const Function& function, const Dialect& dialect,
                       Surroundings surroundings, Names& names, std::vector<LineOrigin>* origins) {
  return Printer(out, function, dialect, std::move(surroundings), names, origins).run();
}

Result<void> printHelpers(std::string& out, const Module& module, const Dialect& dialect,
                          const std::vector<std::string>& names) {
  Result<void> status;
  for (size_t index = 0; status && index < names.size(); ++index) {
    const Module::Helper& helper = module.helpers[index];
    Surroundings around{.helpers = names};
    Names locals(dialect);
    for (const std::string& name : names) locals.claim(name);
    for (size_t i = 0; i < helper.operands.size(); ++i)
      around.arguments.push_back(locals.claim(std::string_view("abc").substr(i, 1)));
    append(out, {"\n", dialect.helperHead(names[index], helper, around.arguments)});
    status = printBody(out, helper.function, dialect, std::move(around), locals, nullptr);
  }
  return status;
}

} // namespace gridloom
