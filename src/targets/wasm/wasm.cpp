// WebAssembly with SIMD, for a CPU. The module imports `kernel.memory`, and exports
//
//   scratchBytes   a global: how much memory a run needs to itself
//   isSerial       a global: whether its workgroups must all run on one thread
//   run(words, arrays, groupsX, groupsY, scratch, firstGroup, endGroup)
//
// `words` is the address of the launch words, and `arrays` that of the arrays' addresses. The range
// of workgroups must not be empty. The memory has to reach 64 KiB beyond each array on both sides,
// since constant parts of an index become offsets, which lanes that do not run may still add.
#include <bit>

#include "lower/integers.h"
#include "targets/target.h"
#include "targets/wasm/emitter.h"
#include "targets/wasm/opcodes.h"
#include "targets/wasm/prepare.h"

namespace gridloom {
namespace wasm {
namespace {

enum class Section : uint8_t {
  Type = 1,
  Import = 2,
  Function = 3,
  Global = 6,
  Export = 7,
  Code = 10,
  Data = 11,
  DataCount = 12
};

// One that is a list.
struct Entries : Bytes {
  uint32_t count = 0;

  Bytes& add() {
    ++count;
    return *this;
  }
};

void addSection(Bytes& module, Section section, const Entries& entries) {
  Bytes contents;
  contents.natural(entries.count);
  module.byte(std::to_underlying(section));
  module.sized(contents.text + entries.text);
}

void addType(Entries& types, std::span<const ValueType> parameters,
             std::span<const ValueType> results) {
  types.add().byte(0x60);
  for (const std::span<const ValueType> list : {parameters, results}) {
    types.natural(list.size());
    for (const ValueType type : list) types.byte(std::to_underlying(type));
  }
}

std::vector<uint32_t> addTables(Scratch& scratch, const Function& function) {
  std::vector<uint32_t> offsets;
  for (const Memory& memory : function.memories) {
    offsets.push_back(scratch.bytes);
    Bytes words;
    for (const uint32_t word : memory.table) words.word(word);
    scratch.reserve(static_cast<uint32_t>(words.text.size()));
    (scratch.tables += words.text).resize(scratch.bytes);
  }
  return offsets;
}

// Atomics are plain accesses, which are several times as quick. Of two traps at once, either will
// do.
bool isSerial(const Function& kernel) {
  return std::ranges::any_of(kernel.code, [&](const Instr& instr) {
    return instr.isAtomic() && kernel.memories[instr.imm].isParameter() &&
           kernel.memories[instr.imm].parameter != kTrapParameter;
  });
}

std::string moduleOf(const Program& program, bool isShared) {
  const Module module = prepare(program.module);
  Scratch scratch;
  std::vector<std::vector<uint32_t>> tables{addTables(scratch, module.main)};
  for (const Module::Helper& helper : module.helpers)
    tables.push_back(addTables(scratch, helper.function));

  // The kernel is function 0. Its frames come last in the scratch memory, so it is emitted last.
  const std::vector parameters(kParameters, ValueType::I32);
  Entries types;
  Entries code;
  addType(types, parameters, {});
  for (const auto& [name, operands, result, function] : module.helpers) {
    std::vector<ValueType> taken = valueTypesOf(operands);
    taken.push_back(ValueType::V128); // The lanes that run.
    addType(types, taken,
            function.size() != 0 ? valueTypesOf({&result, 1}) : std::vector<ValueType>{});
    code.add().text += Emitter(function, taken, scratch, tables[types.count - 1]).helper(operands);
  }
  code.add().text.insert(0, Emitter(module.main, parameters, scratch, tables[0]).kernel(program));

  Entries imports;
  imports.add().sized("kernel");
  imports.sized("memory");
  for (const uint32_t number : {2U, isShared ? 3U : 1U, 0U, 1U << 16})
    imports.natural(number); // Of any size.
  Entries functions;
  while (functions.count < types.count) functions.natural(functions.count++);
  Entries globals;
  for (const uint32_t value : {0U, scratch.bytes, isSerial(module.main) ? 1U : 0U}) {
    globals.add().byte(std::to_underlying(ValueType::I32));
    globals.byte(globals.count == 1 ? 1 : 0); // Only the first can change.
    globals.text += Assembler({}).i32(value).op(Code::End).code.text;
  }
  Entries exports;
  exports.add().sized("run");
  for (const uint32_t byte : {0, 0}) exports.byte(byte); // Function 0.
  exports.add().sized("scratchBytes");
  for (const uint32_t byte : {3, 1}) exports.byte(byte); // Global 1.
  exports.add().sized("isSerial");
  for (const uint32_t byte : {3, 2}) exports.byte(byte);
  Entries data;
  data.add().byte(1); // It is passive.
  data.sized(scratch.tables.replace(0, scratch.pool.size(), scratch.pool));
  Entries dataCount;
  dataCount.count = data.count;

  Bytes bytes;
  bytes.word(0x6d736100); // "\0asm"
  bytes.word(1);
  addSection(bytes, Section::Type, types);
  addSection(bytes, Section::Import, imports);
  addSection(bytes, Section::Function, functions);
  addSection(bytes, Section::Global, globals);
  addSection(bytes, Section::Export, exports);
  addSection(bytes, Section::DataCount, dataCount);
  addSection(bytes, Section::Code, code);
  addSection(bytes, Section::Data, data);
  return std::move(bytes.text);
}

template <bool kIsShared> Result<void> print(const Kernel& /*kernel*/, Program& program) {
  program.code = moduleOf(program, kIsShared);
  program.entryPoint = "run";
  return {};
}

constexpr Target targetWith(decltype(Target::print) printer) {
  return {.name = "wasm",
          .rules = rules,
          .print = printer,
          .smallNumbers = setOf(Scalar::I8) | setOf(Scalar::U8) | setOf(Scalar::I16) |
                          setOf(Scalar::U16) | setOf(Scalar::BF16),
          .finish = defineIntegers,
          .maxSubgroupSize = kGang,
          .isCpu = true};
}

} // namespace
} // namespace wasm

constexpr Target kWasm = wasm::targetWith(wasm::print<false>);
constexpr Target kSharedWasm = wasm::targetWith(wasm::print<true>);

} // namespace gridloom
