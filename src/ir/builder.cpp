#include "ir/builder.h"

#include <bit>

#include "ir/fold.h"

namespace gridloom {

Builder::Builder(const Function& header)
    : function{{}, header.memories, header.workgroup},
      buckets_(std::bit_ceil(header.size() + 32), kNoId) {
  function.code.reserve(header.size() + 32);
  visible_.reserve(header.size() + 32);
}

Id Builder::emit(Instr instr) {
  if (function.isPure(instr)) {
    const Id simpler = fold(*this, instr);
    return simpler != kNoId ? simpler : share(instr);
  }
  const Id id = append(instr);
  if (instr.opensRegion()) {
    regions_.push_back({id, id});
  } else if (instr.op == Op::Else || instr.op == Op::End) {
    Region& region = regions_.back();
    forgetFrom(region.opener);
    function.code[region.arm].imm = id;
    function.code[id].imm = region.opener;
    if (instr.op == Op::Else) region.arm = id;
    else regions_.pop_back();
  }
  return id;
}

Id Builder::copy(const Instr& instr) {
  if (instr.args[0] == kNoId || !function.isPure(instr)) return emit(instr);
  for (const Id operand : instr.args)
    if (operand != kNoId && isConstant(operand)) return emit(instr); // It may be a new constant.
  return append(instr);
}

Id Builder::op(Op op, Id a, Id b, Id c, uint32_t imm) {
  Type type = kVoid;
  switch (infoOf(op).typing) {
  case Typing::Same:
  case Typing::Inclusive:
  case Typing::Exclusive:
  case Typing::Shift:
  case Typing::Shuffle: type = typeOf(a); break;
  case Typing::Ballot: type = {Scalar::U32, 4}; break;
  case Typing::Pack: type = typeOf(a).with(Scalar::I32); break;
  case Typing::Unpack: type = typeOf(a).with(Scalar::F32); break;
  case Typing::Test: type = kBool; break;
  case Typing::Select: type = typeOf(b); break;
  default: break;
  }
  return emit({op, type, {a, b, c, kNoId}, imm});
}

Id Builder::cast(Op op, Scalar to, Id value, uint32_t imm) {
  return emit({op, typeOf(value).with(to), {value, kNoId, kNoId, kNoId}, imm});
}

Id Builder::bitcast(Type to, Id value) {
  return emit({Op::Bitcast, to, {value, kNoId, kNoId, kNoId}});
}

Id Builder::leaf(Op op, Type type, uint32_t imm) {
  return share({op, type, {kNoId, kNoId, kNoId, kNoId}, imm});
}

Id Builder::constant(Type type, double value) {
  if (type.isWide()) return splat(constant(type.lane(), lanesOf(type, value)), type.lanes);
  if (type.isMatrix()) return leaf(Op::Const, type, 0);
  return splat(leaf(Op::Const, type.lane(), encode(type.scalar, value)), type.lanes);
}

Id Builder::constant(Type type, const Lanes& bits) {
  if (type.isWide())
    return share({Op::Bitcast, type, {constant(kWordPair, bits), kNoId, kNoId, kNoId}});
  std::array<Id, kMaxLanes> lanes{};
  for (size_t i = 0; i < type.lanes; ++i) lanes[i] = leaf(Op::Const, type.lane(), bits[i]);
  return construct(type, lanes);
}

Id Builder::position(Position position) {
  return leaf(Op::Position, kI32, std::to_underlying(position));
}

Id Builder::launch(LaunchWord word, Type type) {
  return leaf(Op::Launch, type, std::bit_cast<uint32_t>(word));
}

Id Builder::lengthOf(uint32_t memory) {
  const Memory& array = function.memories[memory];
  if (array.length == 0) return launch(LaunchWord{LaunchWord::Kind::Length, 0, array.parameter});
  return constant(kI32, array.length);
}

Id Builder::isInRange(uint32_t memory, Id index) {
  const Id place = cast(Op::Bitcast, Scalar::U32, index);
  return op(Op::Lt, place, cast(Op::Bitcast, Scalar::U32, lengthOf(memory)));
}

Id Builder::construct(Type type, const std::array<Id, kMaxLanes>& lanes) {
  if (!type.isVector()) return lanes[0];
  Instr instr{Op::Construct, type};
  for (size_t i = 0; i < type.lanes; ++i) instr.args[i] = lanes[i];
  return emit(instr);
}

Id Builder::splat(Id scalar, uint8_t lanes) {
  return construct({typeOf(scalar).scalar, lanes}, {scalar, scalar, scalar, scalar});
}

Id Builder::extract(Id vector, uint32_t lane) {
  if (!typeOf(vector).isVector()) return vector;
  return emit({Op::Extract, typeOf(vector).lane(), {vector, kNoId, kNoId, kNoId}, lane});
}

Instr Builder::laneOf(Instr instr, uint32_t lane) {
  instr.type = instr.type.lane();
  for (Id& operand : instr.args)
    if (operand != kNoId) operand = extract(operand, lane);
  return instr;
}

Id Builder::variable(Id first, std::string_view name) {
  const Id id = emit({Op::Var, typeOf(first), {first, kNoId, kNoId, kNoId}});
  suggestName(id, name);
  return id;
}

Id Builder::get(Id variable) {
  return emit({Op::Get, typeOf(variable), {variable, kNoId, kNoId, kNoId}});
}

Id Builder::load(uint32_t memory, Id index) {
  return emit({Op::Load,
               function.memories[memory].element.widened(),
               {index, kNoId, kNoId, kNoId},
               memory});
}

void Builder::store(uint32_t memory, Id index, Id value) {
  op(Op::Store, index, value, kNoId, memory);
}

Id Builder::when(Id condition, Type type, FunctionRef<Id()> code) {
  if (const std::optional<double> known = numberOf(condition)) {
    if (*known != 0) return code();
    return type != kVoid ? constant(type, 0) : kNoId;
  }
  const Id result = type != kVoid ? variable(constant(type, 0), {}) : kNoId;
  op(Op::If, condition);
  const Id value = code();
  if (result != kNoId) op(Op::Set, result, value);
  op(Op::Else);
  op(Op::End);
  return result != kNoId ? get(result) : kNoId;
}

uint32_t Builder::add(Memory memory) {
  function.memories.push_back(std::move(memory));
  return static_cast<uint32_t>(function.memories.size() - 1);
}

void Builder::jumpIf(Id condition, Op jump, Id target) {
  when(condition, kVoid, [&] { return op(jump, target); });
}

void Builder::dissolve() {
  const Region region = regions_.back();
  regions_.pop_back();
  function.code[region.opener] = {};
  function.code[region.arm] = {};
}

void Builder::rewind(Id size) {
  forgetFrom(size);
  function.code.resize(size);
}

void Builder::suggestName(Id id, std::string_view name) {
  Instr& instr = function.code[id];
  if (instr.name().empty() && instr.op != Op::Get) instr.setName(name);
}

bool Builder::isConstant(Id id) const {
  const Instr& instr = function[id];
  return instr.op == Op::Const ||
         ((instr.op == Op::Construct || instr.op == Op::Bitcast) && bitsOf(id));
}

std::optional<Lanes> Builder::bitsOf(Id id) const {
  const Instr& instr = function[id];
  if (instr.op == Op::Const) return Lanes{instr.imm};
  if (instr.op == Op::Bitcast && instr.type.isWide()) return bitsOf(instr.args[0]);
  if (instr.op != Op::Construct) return std::nullopt;
  Lanes bits{};
  for (size_t i = 0; i < instr.type.lanes; ++i) {
    const Instr& lane = function[instr.args[i]];
    if (lane.op != Op::Const) return std::nullopt;
    bits[i] = lane.imm;
  }
  return bits;
}

std::optional<double> Builder::numberOf(Id id) const {
  const std::optional<Lanes> bits = bitsOf(id);
  const Type type = typeOf(id);
  if (!bits || type.isWide() || type.isMatrix()) return std::nullopt;
  for (size_t i = 1; i < type.lanes; ++i)
    if ((*bits)[i] != (*bits)[0]) return std::nullopt;
  return decode(type.scalar, (*bits)[0]);
}

Id Builder::append(const Instr& instr) {
  function.code.push_back(instr);
  function.code.back().at = at;
  return size() - 1;
}

uint32_t& Builder::bucketOf(const Instr& instr) {
  uint32_t hash = instr.imm + std::to_underlying(instr.op);
  for (const Id arg : instr.args) hash = (std::rotl(hash, 11) ^ arg) * 0x9e3779b1U;
  return buckets_[(hash >> 8) & (buckets_.size() - 1)];
}

Id Builder::share(const Instr& instr) {
  if (visible_.size() == buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), kNoId);
    for (uint32_t i = 0; i < visible_.size(); ++i)
      visible_[i].next = std::exchange(bucketOf(function[visible_[i].id]), i);
  }
  uint32_t& bucket = bucketOf(instr);
  for (uint32_t i = bucket; i != kNoId; i = visible_[i].next) {
    const Instr& other = function[visible_[i].id];
    if (other.op == instr.op && other.imm == instr.imm && other.type == instr.type &&
        std::ranges::mismatch(other.args, instr.args).in1 == other.args.end())
      return visible_[i].id;
  }
  visible_.push_back({size(), std::exchange(bucket, visible_.size())});
  return append(instr);
}

void Builder::forgetFrom(Id first) {
  for (; !visible_.empty() && visible_.back().id >= first; visible_.pop_back())
    bucketOf(function[visible_.back().id]) = visible_.back().next;
}

} // namespace gridloom
