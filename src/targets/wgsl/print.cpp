// WGSL's types, literals and declarations, around bodies from the shared printer.
#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/rewriter.h"
#include "lower/integers.h"
#include "passes/reuse.h"
#include "targets/printer.h"
#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

// What WGSL promises, and Safari enforces.
constexpr uint32_t kMaxFunctionBytes = 8192;
constexpr size_t kMaxMembers = 1020; // Below 1,023, and whole blocks of 16 bytes.

std::string typeName(Type type) {
  if (type.isWide()) return "vec2u";
  if (type.isMatrix()) {
    static constexpr std::array kRoles{"left", "right", "result"};
    const auto [role, scalar, rows, columns] = MatrixType::of(type);
    return concat({"subgroup_matrix_", kRoles[std::to_underlying(role)], "<", nameOf(Type{scalar}),
                   ", ", columns, ", ", rows, ">"});
  }
  if (!type.isVector()) return nameOf(type);
  return concat(
      {"vec", type.lanes, type.scalar == Scalar::F16 ? "h" : nameOf(type.lane()).substr(0, 1)});
}

std::string literal(Type type, uint32_t bits) {
  const Scalar scalar = type.scalar;
  if (type.isMatrix()) return typeName(type) + "()";
  if (type == kF16)
    return concat({"f16(", literal(kF32, encode(Scalar::F32, decode(scalar, bits))), ")"});
  if (scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
  if (scalar == Scalar::U32) return concat({bits, "u"});
  // Safari would print the lowest as a constant that is a `long` in Metal.
  if (scalar == Scalar::I32)
    return bits == 0x80000000 ? "lowest_i32()" : concat({decode(scalar, bits), "i"});
  // WGSL cannot spell these, and rejects them in a constant expression. A call is not constant.
  const auto value = std::bit_cast<float>(bits);
  if (bits != 0 && (!std::isnormal(value) || std::abs(value) > 3.4e38F))
    return concat({"float_from_bits(", bits, "u)"});
  return shortestDecimal(value) + 'f';
}

std::string arrayType(const Memory& memory) {
  std::string element = typeName(memory.element);
  if (memory.isAtomic) element = concat({"atomic<", element, ">"});
  if (!memory.isParameter()) append(element, {", ", memory.length});
  return concat({"array<", element, ">"});
}

uint32_t bytesOf(Type type) { return type.isWide() ? 8 : 4 * std::bit_ceil<uint32_t>(type.lanes); }
uint32_t bytesOf(const Memory& memory) { return memory.length * bytesOf(memory.element); }

uint64_t bytesOfVariables(const Function& function) {
  uint64_t bytes = 0;
  for (const Instr& instr : function.code)
    if (instr.op == Op::Var && !instr.type.isMatrix()) bytes += bytesOf(instr.type);
  return bytes;
}

// Arrays that are reused, since no one block holds them. Then the largest, until the rest fit
// beside the body's other variables.
std::vector<uint32_t> arraysToMove(const Function& body) {
  std::vector<uint32_t> arrays;
  std::vector<uint32_t> moved;
  uint64_t bytes = bytesOfVariables(body);
  const auto sizeOf = [&](uint32_t index) { return bytesOf(body.memories[index]); };
  const auto move = [&](uint32_t index) {
    bytes -= sizeOf(index);
    moved.push_back(index);
    std::erase(arrays, index);
  };
  for (const Instr& instr : body.code) {
    const bool readsTable = instr.op == Op::Load && body.memories[instr.imm].space == Space::Table;
    if ((instr.op != Op::Declare && !readsTable) || std::ranges::contains(moved, instr.imm))
      continue;
    if (!std::ranges::contains(arrays, instr.imm)) {
      bytes += sizeOf(instr.imm);
      arrays.push_back(instr.imm);
    } else if (!readsTable) {
      move(instr.imm);
    }
  }
  while (bytes > kMaxFunctionBytes && !arrays.empty()) move(std::ranges::max(arrays, {}, sizeOf));
  return moved;
}

struct Builtin {
  std::string_view expression;
  std::string_view parameter;
};

Builtin builtinFor(Position position) {
  constexpr std::string_view kLocal = "@builtin(local_invocation_id) local_id: vec3u";
  constexpr std::string_view kGroup = "@builtin(workgroup_id) workgroup_id: vec3u";
  switch (position) {
  case Position::Local: return {"local_index", "@builtin(local_invocation_index) local_index: u32"};
  case Position::LocalX: return {"local_id.x", kLocal};
  case Position::LocalY: return {"local_id.y", kLocal};
  case Position::LocalZ: return {"local_id.z", kLocal};
  case Position::GroupX: return {"workgroup_id.x", kGroup};
  case Position::GroupY: return {"workgroup_id.y", kGroup};
  case Position::GroupZ: return {"workgroup_id.z", kGroup};
  case Position::GroupsX:
    return {"workgroup_count.x", "@builtin(num_workgroups) workgroup_count: vec3u"};
  case Position::Lane:
    return {"subgroup_lane", "@builtin(subgroup_invocation_id) subgroup_lane: u32"};
  case Position::Subgroup: return {"subgroup_id", "@builtin(subgroup_id) subgroup_id: u32"};
  case Position::SubgroupSize:
    return {"subgroup_size", "@builtin(subgroup_size) subgroup_size: u32"};
  default: return {"subgroup_count", "@builtin(num_subgroups) subgroup_count: u32"};
  }
}

class WgslDialect final : public Dialect {
public:
  WgslDialect()
      : Dialect({.rules = wgslRules(),
                 .value = "let $0 = $1",
                 .variable = "var $0 = $1",
                 .forever = "loop {",
                 .openBlock = "switch (0) { default {",
                 .closeBlock = "} }",
                 .exchanged = {"$0.old_value", "$T($0.exchanged)"},
                 .maxNesting = 120}) {}

  bool isReserved(std::string_view name) const override { return isReservedInWgsl(name); }
  std::string typeName(Type type) const override { return gridloom::typeName(type); }
  std::string literal(Type type, uint32_t bits) const override {
    return gridloom::literal(type, bits);
  }
  std::string position(Position position) const override {
    return std::string(builtinFor(position).expression);
  }

  std::string arrayDeclaration(const Memory& memory, std::string_view name) const override {
    std::string text = concat({"var ", name, " = ", arrayType(memory), "("});
    for (const uint32_t bits : memory.table)
      append(text, {text.ends_with('(') ? "" : ", ", literal(memory.element, bits)});
    return text + ')';
  }

  std::string helperHead(std::string_view name, const Module::Helper& helper,
                         std::span<const std::string> arguments) const override {
    std::string text = concat({"fn ", name, "("});
    for (size_t i = 0; i < arguments.size(); ++i)
      append(text, {i == 0 ? "" : ", ", arguments[i], ": ", typeName(helper.operands[i])});
    return concat({text, ") -> ", typeName(helper.result), " {\n"});
  }
};

class Writer {
public:
  Writer(const Kernel& kernel, Program& program)
      : kernel_(kernel), program_(program), main_(program.module.main) {}

  Result<void> run() {
    out_.reserve(512 + (24 * size_t{main_.size()}));
    enableFeatures();
    Surroundings around;
    declareArrays(around);
    declareLaunch(around);
    program_.entryPoint = names_.claim(kernel_.name);
    for (const Module::Helper& helper : program_.module.helpers)
      around.helpers.push_back(names_.claim(helper.name));

    declareEntry(around);
    Result<void> status = printBody(out_, main_, dialect_, around, names_, &program_.origins);
    if (status) status = printHelpers(out_, program_.module, dialect_, around.helpers);
    if (out_.contains("float_from_bits("))
      out_ += "\nfn float_from_bits(bits: u32) -> f32 {\n  return bitcast<f32>(bits);\n}\n";
    if (out_.contains("lowest_i32("))
      out_ += "\nfn lowest_i32() -> i32 {\n  return -2147483648;\n}\n";
    program_.code = std::move(out_);
    return status;
  }

private:
  void enableFeatures() {
    bool subgroups = false;
    TypeSet types = 0;
    const auto survey = [&](const Function& function) {
      for (const Instr& instr : function.code) {
        subgroups |= instr.info().effect == Effect::Subgroup || instr.op == Op::PeersFirst ||
                     (instr.op == Op::Hardware && instr.imm >= std::to_underlying(Position::Lane));
        types |= setOf(instr.type.scalar);
        if (instr.type.isMatrix()) types |= setOf(MatrixType::of(instr.type).scalar);
      }
    };
    survey(main_);
    for (const Module::Helper& helper : program_.module.helpers) survey(helper.function);
    if (contains(types, kF16)) out_ += "enable f16;\n";
    if (subgroups) out_ += "enable subgroups;\n";
    // WGSL wants whole workgroups to reach these ops. Our own analysis has shown that whole
    // subgroups do.
    if (contains(types, {Scalar::Matrix}))
      out_ += "enable chromium_experimental_subgroup_matrix;\n"
              "diagnostic(off, chromium.subgroup_matrix_uniformity);\n";
    if (subgroups) out_ += "diagnostic(off, subgroup_uniformity);\n";
    if (!out_.empty()) out_ += '\n';
  }

  void declareArrays(Surroundings& around) {
    around.memories.resize(main_.memories.size());
    uint32_t binding = 0;
    for (const ArrayBinding& array : program_.arrays) {
      const Memory& memory = main_.memories[array.memory];
      around.memories[array.memory] = names_.claim(memory.name);
      append(out_, {"@group(0) @binding(", binding++, ") var<storage, ",
                    array.isWritten ? "read_write> " : "read> ", around.memories[array.memory],
                    ": ", arrayType(memory), ";\n"});
    }
    for (const Instr& instr : main_.code) {
      if (!instr.accessesMemory() || !around.memories[instr.imm].empty()) continue;
      const Memory& memory = main_.memories[instr.imm];
      if (memory.space != Space::Shared) continue;
      around.memories[instr.imm] = names_.claim(memory.name);
      append(out_, {"var<workgroup> ", around.memories[instr.imm], ": ", arrayType(memory), ";\n"});
    }
  }

  void declareLaunch(Surroundings& around) {
    if (program_.words.empty()) return;
    append(out_, {"@group(0) @binding(", program_.arrays.size(),
                  ") var<uniform> launch: Launch;\n\nstruct Launch {\n"});
    nameWords(kernel_, program_, dialect_, around);
    std::string path = "launch.";
    for (size_t i = 0; i < program_.fields.size(); ++i) {
      if (i != 0 && i % kMaxMembers == 0) {
        const std::string type = names_.claim("Launch");
        append(out_, {"  launch: ", type, ",\n}\n\nstruct ", type, " {\n"});
        path += "launch.";
      }
      const Field& field = program_.fields[i];
      append(out_, {"  ", field.name, ": ", typeName(field.type), ",\n"});
      around.launchWords[i].second = path + field.name;
    }
    out_ += "}\n";
  }

  // Opens the function that has the body. Each array that cannot be declared there gets a function
  // of its own, which passes it on to the next.
  void declareEntry(Surroundings& around) {
    const auto [x, y, z] = main_.workgroup;
    append(out_, {"\n@compute @workgroup_size(", x, ", ", y, ", ", z, ")\nfn ", program_.entryPoint,
                  "(\n"});
    std::string parameters;
    std::string arguments;
    for (const Instr& instr : main_.code) {
      if (instr.op != Op::Hardware) continue;
      const std::string_view builtin = builtinFor(static_cast<Position>(instr.imm)).parameter;
      const std::string_view parameter = builtin.substr(builtin.find(' ') + 1);
      if (parameters.contains(parameter)) continue;
      append(out_, {"  ", builtin, ",\n"});
      append(parameters, {parameter, ", "});
      append(arguments, {parameter.substr(0, parameter.find(':')), ", "});
    }
    out_ += ") {\n";
    for (const uint32_t index : arraysToMove(main_)) {
      const Memory& memory = main_.memories[index];
      const std::string name = names_.claim(memory.name);
      const std::string next = names_.claim(kernel_.name);
      append(parameters, {name, ": ptr<function, ", arrayType(memory), ">, "});
      append(out_, {"  ", dialect_.arrayDeclaration(memory, name), ";\n  ", next, "(", arguments,
                    "&", name, ");\n}\n\nfn ", next, "(", parameters, ") {\n"});
      append(arguments, {name, ", "});
      around.memories[index] = concat({"(*", name, ")"});
      around.resets.emplace_back(index, concat({"*", name, " = ", arrayType(memory), "()"}));
    }
  }

  const Kernel& kernel_;
  Program& program_;
  const Function& main_;
  std::string out_;
  WgslDialect dialect_;
  Names names_{dialect_};
};

// naga gives an array of bools a stride of one byte, where NVIDIA's driver takes four for each.
Function withoutBoolArrays(const Function& function) {
  Builder out(function);
  for (Memory& memory : out.function.memories)
    if (memory.element == kBool) memory.element = kU32;
  Rewriter(function, out).run([&](Id, Instr& instr) {
    if (!instr.accessesMemory() || function.memories[instr.imm].element != kBool)
      return out.copy(instr);
    if (instr.op == Op::Store) {
      instr.args[1] = out.cast(Op::Convert, Scalar::U32, instr.args[1]);
      return out.copy(instr);
    }
    instr.type = kU32;
    const Id word = out.copy(instr);
    return out.op(Op::Lt, out.constant(kU32, 0), word);
  });
  return std::move(out.function);
}

// In naga's HLSL these are right only as the whole value of a variable. There a `sign` is an
// integer, an `atanh` is a product without brackets, and a choice of two literals is a double.
void nameFragileValues(Function& function) {
  const auto isLiteral = [&](Id id) {
    return function[function[id].op == Op::Construct ? function[id].args[0] : id].op == Op::Const;
  };
  for (Instr& instr : function.code) {
    const bool isFragile =
        instr.op == Op::Sign || instr.op == Op::Atanh ||
        (instr.op == Op::Select && isLiteral(instr.args[1]) && isLiteral(instr.args[2]));
    if (isFragile && contains(kFloats, instr.type) && instr.name().empty()) instr.setName("t");
  }
}

Function finish(const Function& function) {
  const bool hasBools = std::ranges::contains(function.memories, kBool, &Memory::element);
  Function result =
      hasBools ? defineSignedWords(withoutBoolArrays(function)) : defineSignedWords(function);
  if (bytesOfVariables(result) > kMaxFunctionBytes) result = reuseVariables(result);
  nameFragileValues(result);
  // Drivers have little room for a thread's arrays. Where all fit, they optimise each better alone.
  if (arraysToMove(result).empty()) return result;
  return reuseArrays(std::move(result));
}

} // namespace

const Target kWgsl{
    .name = "wgsl",
    .rules = wgslRules,
    .print = [](const Kernel& kernel, Program& program) { return Writer(kernel, program).run(); },
    .finish = finish};

} // namespace gridloom
