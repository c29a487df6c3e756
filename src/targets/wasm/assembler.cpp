#include "targets/wasm/assembler.h"

namespace gridloom::wasm {
namespace {

size_t placeOf(ValueType type) {
  return std::to_underlying(type) - std::to_underlying(ValueType::V128);
}

} // namespace

void Bytes::natural(uint64_t value) {
  for (; value >= 0x80; value >>= 7) byte((value & 0x7f) | 0x80);
  byte(static_cast<uint32_t>(value));
}

void Bytes::integer(int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7) byte((value & 0x7f) | 0x80);
  byte(value & 0x7f);
}

void Bytes::word(uint32_t value) {
  for (uint32_t shift = 0; shift < 32; shift += 8) byte((value >> shift) & 0xff);
}

void Bytes::sized(std::string_view contents) {
  natural(contents.size());
  text += contents;
}

Assembler::Assembler(std::vector<ValueType> parameters)
    : types_(std::move(parameters)), keptUntil_(types_.size(), kNoId), parameters_(types_.size()) {}

Assembler& Assembler::op(Code opcode) {
  const uint32_t number = std::to_underlying(opcode);
  code.byte(number > 0xff ? number >> 8 : number);
  if (number > 0xff) code.natural(number & 0xff);
  return *this;
}

Assembler& Assembler::op(Code opcode, uint32_t immediate) {
  op(opcode).code.natural(immediate);
  return *this;
}

// The alignment is only a hint.
Assembler& Assembler::access(Code opcode, uint32_t offset) {
  op(opcode, 0).code.natural(offset);
  return *this;
}

Assembler& Assembler::i32(uint32_t value) {
  op(Code::I32Const).code.integer(static_cast<int32_t>(value));
  return *this;
}

Assembler& Assembler::vector(std::array<uint32_t, kGang> words) {
  Bytes bytes;
  for (const uint32_t word : words) bytes.word(word);
  const bool isCheap = words[0] + 1 <= 1 && std::ranges::count(words, words[0]) == kGang;
  for (uint32_t at = 0; !isCheap && at < kPoolBytes; at += sizeof(words)) {
    if (at == pool_->size()) *pool_ += bytes.text;
    if (pool_->compare(at, sizeof(words), bytes.text) == 0)
      return get(poolAt_).access(Code::V128Load, at);
  }
  op(Code::V128Const).code.text += bytes.text;
  return *this;
}

Assembler& Assembler::shuffle(std::array<uint32_t, kGang> words) {
  op(Code::Shuffle);
  for (const uint32_t word : words) code.word((word * 0x04040404) + 0x03020100);
  return *this;
}

Label Assembler::open(Code opcode) {
  op(opcode, 0x40);
  return ++depth_;
}

void Assembler::close() {
  op(Code::End);
  --depth_;
}

Local Assembler::local(ValueType type) {
  std::vector<Local>& free = free_[placeOf(type)];
  if (free.empty()) {
    free.push_back(static_cast<Local>(types_.size()));
    types_.push_back(type);
    keptUntil_.push_back(0);
  }
  const Local chosen = taken_.emplace_back(free.back());
  free.pop_back();
  keptUntil_[chosen] = now_;
  return chosen;
}

Local Assembler::pop(ValueType type) {
  const Local chosen = local(type);
  set(chosen);
  return chosen;
}

void Assembler::keep(Local local, Id until) {
  keptUntil_[local] = std::max(keptUntil_[local], until);
}

void Assembler::moveTo(Id id) {
  now_ = id;
  if (taken_.size() < nextSweep_) return;
  std::erase_if(taken_, [&](Local it) {
    if (keptUntil_[it] < now_) free_[placeOf(types_[it])].push_back(it);
    return keptUntil_[it] < now_;
  });
  nextSweep_ = taken_.size() + (taken_.size() / 4) + 8;
}

std::string Assembler::finish() {
  Bytes body;
  body.natural(types_.size() - parameters_);
  for (const ValueType type : std::span(types_).subspan(parameters_)) {
    body.byte(1);
    body.byte(std::to_underlying(type));
  }
  Bytes entry;
  entry.sized(body.text + op(Code::End).code.text);
  return std::move(entry.text);
}

} // namespace gridloom::wasm
