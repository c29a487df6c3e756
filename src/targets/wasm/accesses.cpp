#include "targets/wasm/accesses.h"

namespace gridloom::wasm {
namespace {

constexpr uint32_t kMaxOffset = 1 << 16;

Code along(Code first, ValueType type) {
  return Code{static_cast<uint16_t>(std::to_underlying(first) + std::to_underlying(ValueType::I32) -
                                    std::to_underlying(type))};
}

} // namespace

Code loadOf(ValueType type) {
  return type == ValueType::V128 ? Code::V128Load : along(Code::I32Load, type);
}
Code storeOf(ValueType type) {
  return type == ValueType::V128 ? Code::V128Store : along(Code::I32Store, type);
}

uint32_t Place::numberBytes() const { return element == kBool ? 4 : element.lane().bytes(); }

// What is left of the index may be below 0. See wasm.cpp.
void Accesses::takeAddend(Register& index) {
  if (index.kind != Register::Kind::Constant && index.addend <= kMaxOffset / place_.stride())
    place_.offset += std::exchange(index.addend, 0) * place_.stride();
}

// Whether its numbers are as a vector holds them.
bool Accesses::holdsWords() const { return place_.numberBytes() == 4 && place_.element != kBool; }

uint32_t Accesses::offsetOf(uint32_t number, uint32_t lane) const {
  return place_.offset +
         (place_.numberBytes() * (place_.isPrivate ? (number * kGang) + lane : number));
}

Assembler& Accesses::pushAddress(const Register& index, uint32_t lane) {
  return registers_.pushLane(index, lane)
      .i32(place_.stride())
      .op(Code::I32Mul)
      .get(place_.base)
      .op(Code::I32Add);
}

Register Accesses::ofRunning(const Register& index) {
  if (index.isUniform() || mask_.isFull) return index;
  registers_.pushVector(index).get(mask_.vector).op(Code::V128And);
  return registers_.popPacked(kI32);
}

// The first is for when all lanes run, and their elements are neighbours.
void Accesses::withRow(const Register& index, FunctionRef<void()> inRow,
                       FunctionRef<void()> otherwise) {
  const bool isLinear = index.kind == Register::Kind::Linear;
  if (isLinear && mask_.isFull) {
    inRow();
    return;
  }
  if (isLinear) {
    out_.get(mask_.bits).i32(kAllLanes).op(Code::I32Eq);
  } else {
    registers_.pushVector(index);
    registers_.pushVector(index).shuffle({0, 0, 0, 0}).vector({0, 1, 2, 3}).op(Code::I32x4Add);
    registers_.pushVector(index).op(Code::I32x4Eq);
    out_.get(mask_.vector).op(Code::V128And).op(Code::I32x4AllTrue);
  }
  out_.open(Code::If);
  inRow();
  out_.op(Code::Else);
  otherwise();
  out_.close();
}

bool Accesses::mayBeInRow(const Register& index) const {
  return holdsWords() && !place_.isPrivate && !place_.element.isVector() && !index.isUniform() &&
         (index.kind != Register::Kind::Linear || index.bits == 1);
}

void Accesses::eachRunning(FunctionRef<void(uint32_t)> code) {
  for (uint32_t lane = 0; lane < kGang; ++lane) {
    if (!mask_.isFull) out_.get(mask_.bits).i32(1U << lane).op(Code::I32And).open(Code::If);
    code(lane);
    if (!mask_.isFull) out_.close();
  }
}

// Between a vector for each thread and one for each number.
void Accesses::transpose(std::array<Local, kGang>& rows) {
  for (int round = 0; round < 2; ++round) {
    std::array<Local, kGang> next{};
    for (uint32_t i = 0; i < kGang; ++i) {
      const uint32_t from = 2 * (i % 2);
      next[i] = out_.get(rows[i / 2])
                    .get(rows[(i / 2) + 2])
                    .shuffle({from, from + 4, from + 1, from + 5})
                    .pop(ValueType::V128);
    }
    rows = next;
  }
}

void Accesses::loadNumber(uint32_t offset) {
  const Scalar scalar = place_.element.scalar;
  const bool isSigned = scalar == Scalar::I8 || scalar == Scalar::I16;
  Code code = loadOf(valueTypeOf(place_.element));
  if (place_.numberBytes() == 1) code = isSigned ? Code::I32Load8S : Code::I32Load8U;
  if (place_.numberBytes() == 2) code = isSigned ? Code::I32Load16S : Code::I32Load16U;
  out_.access(code, offset);
  if (scalar == Scalar::BF16) out_.i32(16).op(Code::I32Shl).op(Code::F32OfBits);
}

void Accesses::storeNumber(const Register& value, uint32_t lane, uint32_t offset) {
  registers_.pushLane(value, lane);
  if (place_.element.scalar == Scalar::BF16) out_.op(Code::I32OfF32Bits).i32(16).op(Code::I32ShrU);
  const uint32_t bytes = place_.numberBytes();
  out_.access(bytes < 4 ? (bytes == 1 ? Code::I32Store8 : Code::I32Store16)
                        : storeOf(valueTypeOf(value.type)),
              offset);
}

Value Accesses::gather(const Register& given) {
  const Type type = place_.element.widened();
  const bool isUniform = given.isUniform() && !place_.isPrivate;
  const Register index = ofRunning(given);
  std::array<Local, kGang> addresses{};
  for (uint32_t lane = 0; lane < (isUniform ? 1 : kGang); ++lane)
    addresses[lane] = pushAddress(index, lane).pop(ValueType::I32);
  Value value;
  if (movesQuads() && !isUniform) {
    for (Local& it : addresses)
      it = out_.get(it).access(Code::V128Load, place_.offset).pop(ValueType::V128);
    transpose(addresses);
    for (uint32_t k = 0; k < kGang; ++k)
      value[k] = {Register::Kind::Packed, type.lane(), 0, {addresses[k]}};
    return value;
  }
  for (uint32_t k = 0; k < type.lanes; ++k)
    value[k] = registers_.byLane(type.lane(), isUniform, [&](uint32_t lane) {
      out_.get(addresses[lane]);
      loadNumber(offsetOf(k, lane));
    });
  return value;
}

Value Accesses::load(Register index) {
  takeAddend(index);
  Value value;
  const Type type = place_.element.lane();
  if (place_.isPrivate && index.isUniform() && holdsWords()) {
    for (uint32_t k = 0; k < place_.element.lanes; ++k) {
      pushAddress(index, 0).access(Code::V128Load, offsetOf(k, 0));
      value[k] = registers_.popPacked(type);
    }
    return value;
  }
  if (!mayBeInRow(index)) return gather(index);
  const auto inRow = [&] {
    pushAddress(index, 0).access(Code::V128Load, place_.offset);
    value[0] = registers_.popPacked(type);
  };
  withRow(index, inRow, [&] { registers_.assign(value[0], gather(index)[0]); });
  return value;
}

void Accesses::scatter(const Register& index, const Value& value) {
  std::array<Local, kGang> rows{};
  if (movesQuads()) {
    for (uint32_t k = 0; k < kGang; ++k)
      rows[k] = registers_.pushVector(value[k]).pop(ValueType::V128);
    transpose(rows);
  }
  eachRunning([&](uint32_t lane) {
    if (movesQuads())
      pushAddress(index, lane).get(rows[lane]).access(Code::V128Store, place_.offset);
    for (uint32_t k = 0; !movesQuads() && k < place_.element.lanes; ++k) {
      pushAddress(index, lane);
      storeNumber(value[k], lane, offsetOf(k, lane));
    }
  });
}

void Accesses::store(Register index, const Value& value) {
  takeAddend(index);
  if (place_.isPrivate && index.isUniform() && holdsWords()) {
    const Value old = load(index);
    for (uint32_t k = 0; k < place_.element.lanes; ++k) {
      registers_.assign(old[k], value[k], &mask_);
      pushAddress(index, 0).get(old[k].locals[0]).access(Code::V128Store, offsetOf(k, 0));
    }
    return;
  }
  if (!mayBeInRow(index)) {
    scatter(index, value);
    return;
  }
  const auto inRow = [&] {
    pushAddress(index, 0);
    registers_.pushVector(value[0]).access(Code::V128Store, place_.offset);
  };
  withRow(index, inRow, [&] { scatter(index, value); });
}

// What an atomic leaves in place of the old value. All are uniform.
Register Accesses::updated(Op op, const Register& old, std::span<const Register> operands) {
  const auto apply = [&](Op which, Type type, const Register& a, const Register& b) {
    return registers_.apply(which, type, std::array{a, b});
  };
  const Type type = old.type;
  if (op == Op::AtomicExchange) return operands[0];
  if (op == Op::AtomicInsert)
    return apply(Op::Or, type, apply(Op::Xor, type, old, apply(Op::And, type, old, operands[0])),
                 operands[1]);
  if (operands.size() == 2)
    return registers_.select(apply(Op::Eq, kBool, old, operands[0]), operands[1], old);
  return apply(infoOf(op).combiner, type, old, operands[0]);
}

// One core runs the launch, so the lanes only have to take turns.
Value Accesses::atomic(const Instr& instr, std::span<const Register> operands) {
  const Register& index = operands[0];
  if (instr.op == Op::AtomicLoad) return load(index);
  if (instr.op == Op::AtomicStore) {
    store(index, {operands[1]});
    return {};
  }
  const Type type = operands[1].type;
  const Code replace = type.isFloat() ? Code::F32x4Replace : Code::I32x4Replace;
  const Register olds = registers_.copyOf({Register::Kind::Packed, type, 0, {mask_.vector}});
  eachRunning([&](uint32_t lane) {
    std::vector<Register> own;
    for (const Register& it : operands.subspan(1)) {
      registers_.pushLane(it, lane);
      own.push_back(registers_.popUniform(it.type));
    }
    const Local address = pushAddress(index, lane).pop(ValueType::I32);
    out_.get(address).access(loadOf(valueTypeOf(type)), place_.offset);
    const Register old = registers_.popUniform(type);
    const Register next = updated(instr.op, old, own);
    out_.get(address);
    storeNumber(next, 0, place_.offset);
    out_.get(olds.locals[0]).get(old.locals[0]).op(replace, lane).set(olds.locals[0]);
  });
  if (instr.op != Op::TryExchange) return {olds};
  const Register isDone = registers_.apply(Op::Eq, kBool, std::array{olds, operands[1]});
  return {olds, registers_.select(isDone, {.type = type, .bits = 1}, {.type = type})};
}

} // namespace gridloom::wasm
