// The part of Flow that deals with lists and objects.
//
// Where paths merge with different ones of the same shape, a copy stands for them all. JavaScript
// would have gone on with one of the originals, so each copied field remembers its sources, and
// assigning to one makes those that may be the same field unusable.
#include <algorithm>

#include "lang/flow.h"

namespace gridloom {

using Kind = Value::Kind;

Value Flow::gather(Value aggregate, std::span<const Value> items,
                   std::span<const std::string_view> names, bool isFrozen) {
  spend(items.size());
  aggregate.count = static_cast<uint32_t>(items.size());
  Slot& forward = variables_[declare(
      kForward, {.kind = Kind::Stamp, .count = aggregate.count, .number = aggregate.number})];
  forward.isField = true;
  forward.isFrozen = isFrozen;
  // The head gives even an empty list an identity.
  aggregate.id = declare({}, {}) + 1;
  for (size_t i = 0; i < items.size(); ++i) {
    Slot& slot = variables_[declare(names.empty() ? std::string_view() : names[i], items[i])];
    slot.isField = true;
    slot.isFrozen = isFrozen;
  }
  return aggregate;
}

Value Flow::list(std::span<const Value> items, bool isFrozen) {
  return gather({.kind = Kind::List}, items, {}, isFrozen);
}

Value Flow::object(std::span<const std::string_view> names, std::span<const Value> values,
                   bool isFrozen) {
  return gather({.kind = Kind::Object}, values, names, isFrozen);
}

void Flow::resize(const Value& aggregate, std::span<const Value> items,
                  std::span<const std::string_view> names) {
  const Value resized = gather(aggregate, items, names);
  if (isCopy(aggregate)) asCopy(resized);
  assignField(aggregate.id - 2, resized);
}

const Value& Flow::latest(const Value& value, const Edge* edge) const {
  const Value* last = &value;
  while (last->isGrowable()) {
    const State* changed = edge != nullptr ? changeIn(*edge, last->id - 2) : nullptr;
    const Value& next = changed != nullptr ? changed->value : variables_[last->id - 2].state.value;
    if (next.is(Kind::Stamp)) break;
    last = &next;
  }
  return *last;
}

Value Flow::objectAt(double id) const {
  Value object = Value::of(Kind::Object, static_cast<Variable>(id));
  const Value& forward = (*this)[object.id - 2];
  object.count = forward.count;
  object.number = forward.number;
  return forward.is(Kind::Stamp) ? object : forward;
}

std::vector<Value> Flow::itemsOf(const Value& aggregate) const {
  std::vector<Value> items;
  items.reserve(aggregate.count);
  for (uint32_t i = 0; i < aggregate.count; ++i) items.push_back((*this)[aggregate.id + i]);
  return items;
}

Flow::Variable Flow::fieldOf(const Value& object, std::string_view key) const {
  for (Variable field = object.id + object.count; field-- > object.id;)
    if (nameOf(field) == key) return field;
  return kNoId;
}

Flow::Variable Flow::counterpart(const Value& other, const Value& aggregate, uint32_t i) const {
  if (!other.is(Kind::Object)) return other.id + i;
  const std::string_view name = nameOf(aggregate.id + i);
  return i < other.count && nameOf(other.id + i) == name ? other.id + i : fieldOf(other, name);
}

// Those of a copy that stands for `source`, and has the keys of `aggregate`.
Doubts Flow::doubtsBeside(const Value& source, const Value& aggregate) const {
  for (uint32_t i = 0; i < aggregate.count; ++i)
    if (counterpart(source, aggregate, i) != source.id + i) return source.doubts | kMayBeReordered;
  return source.doubts;
}

// The one whose shape will do for all. Plain objects may lack some of its keys.
const Value* Flow::widestOf(std::span<const Value> values) const {
  const Value& widest = *std::ranges::max_element(values, {}, &Value::count);
  for (const Value& value : values) {
    const bool mayLack = value.is(Kind::Object) && value.number == 0;
    if (!value.isAggregate() || value.kind != widest.kind ||
        (value.type != widest.type &&
         !(value.isMat() && widest.isMat())) || // Its rows have the say.

        value.number != widest.number ||
        (value.count != widest.count && !mayLack))
      return nullptr;
    for (uint32_t i = 0; i < value.count; ++i)
      if (counterpart(widest, value, i) == kNoId) return nullptr;
    // Such a key would not be undefined where it is missing.
    for (const std::string_view key : {"toString", "valueOf", "constructor"})
      if (value.count != widest.count && fieldOf(widest, key) != kNoId) return nullptr;
  }
  return &widest;
}

bool Flow::haveOneShape(std::span<const Value> values) const {
  const Value* widest = widestOf(values);
  return widest != nullptr &&
         std::ranges::all_of(values, [&](const Value& it) { return it.count == widest->count; });
}

void Flow::relate(Variable source, Variable copy) {
  const auto link = static_cast<uint32_t>(links_.size());
  links_.push_back({{source, copy},
                    {std::exchange(variables_[copy].links[kSources], link),
                     std::exchange(variables_[source].links[kCopies], link)}});
}

void Flow::forgetLinks(size_t count) {
  for (; links_.size() > count; links_.pop_back()) {
    const auto& [ends, next] = links_.back();
    variables_[ends[kCopies]].links[kSources] = next[kSources];
    variables_[ends[kSources]].links[kCopies] = next[kCopies];
  }
}

// Visits the variable's sources, and then all copies of it and of those.
void Flow::eachAlias(Variable variable, FunctionRef<Walk(Variable from, Variable to, Side)> visit) {
  std::vector<std::pair<Variable, Walk>> found{{variable, Walk::Onwards}};
  const Id walk = edges_++;
  variables_[variable].seenAt = walk;
  for (const Side side : {kSources, kCopies}) {
    for (size_t i = 0; i < found.size(); ++i) {
      const auto [from, way] = found[i];
      if (side == kSources && way == Walk::OnlyCopies) continue;
      for (uint32_t link = variables_[from].links[side]; link != kNoId;
           link = links_[link].next[side]) {
        const Variable to = links_[link].ends[side];
        if (std::exchange(variables_[to].seenAt, walk) == walk) continue;
        const Walk next = visit(from, to, side);
        if (next == Walk::SkipOlder) break;
        if (next != Walk::NoFurther) found.emplace_back(to, next);
      }
    }
  }
  spend(found.size() / 8);
}

// An alias that is spoilt remembers by which field and from which side. The next write need not go
// past it, which keeps a long run of merges and writes from taking quadratic time.
void Flow::assignField(Variable field, const Value& value) {
  const auto spoil = [&](Variable from, Variable alias, Side side) {
    Value spoilt = Value::unusable(Value::Reason::Aliased);
    spoilt.count = side == kSources ? alias + 1 : 0;
    spoilt.number = side == kCopies && from == field ? alias + (0x1p32 * field) : 0;
    if ((*this)[alias].sameAs(spoilt) && spoilt.number != 0) return Walk::SkipOlder;
    const bool wasSpoilt = (*this)[alias].sameAs(spoilt) && side == kSources;
    assign(alias, spoilt);
    return wasSpoilt ? Walk::OnlyCopies : Walk::Onwards;
  };
  if (isRelated(field)) eachAlias(field, spoil);
  variables_[field].writtenAt = steps_;
  assign(field, value);
}

void Flow::setItem(Variable field, const Value& value) {
  if (isFrozen(field))
    out_.fail({"This is read-only: it may be captured, or come from the signature, from an array, "
               "or from a run-time index into a list. Change a copy made with { ...object } or "
               "[...list]."});
  else assignField(field, value);
}

// What a write to `field` of `aggregate` would be seen as. For an array's element, any field store.
Flow::Variable Flow::sourceOf(const Value& aggregate, Variable field) const {
  const Value& head = (*this)[aggregate.id - 1];
  if (field == kNoId) return aggregate.id - 2; // The write would add it.
  return head.is(Kind::Element) ? head.count : field;
}

Value Flow::fieldOn(const Edge& edge, const Value& aggregate, Variable field) const {
  const auto valueOf = [&](Variable variable) {
    const State* changed = changeIn(edge, variable);
    return latest(changed != nullptr ? changed->value : variables_[variable].state.value, &edge);
  };
  if (field == kNoId) return Value::missing();
  const Value& head = (*this)[aggregate.id - 1];
  if (head.is(Kind::Element) && !valueOf(head.count).sameAs((*this)[head.id]))
    return Value::unusable(Value::Reason::Aliased);
  return valueOf(field);
}

Value Flow::copyOf(std::span<const Value> sources, MakeField makeField, bool isFrozen) {
  const Value& first = *std::ranges::max_element(sources, {}, &Value::count);
  std::vector<Value> items;
  std::vector<std::string_view> names;
  std::vector<Variable> fields(sources.size());
  for (uint32_t i = 0; i < first.count; ++i) {
    for (size_t k = 0; k < sources.size(); ++k) fields[k] = counterpart(sources[k], first, i);
    names.push_back(nameOf(first.id + i));
    items.push_back(makeField(fields));
  }
  Value copy = asCopy(gather(first, items, names, isFrozen));
  copy.read = kNoId;
  for (const Value& source : sources) {
    copy.doubts |= doubtsBeside(source, first);
    if (!first.isGrowable()) continue;
    variables_[copy.id - 2].isFrozen |= isSealed(source);
    relate(source.id - 2, copy.id - 2);
  }
  for (uint32_t i = 0; i < first.count; ++i) {
    for (const Value& source : sources) {
      const Variable field = counterpart(source, first, i);
      variables_[copy.id + i].isFrozen |= this->isFrozen(field != kNoId ? field : source.id - 2);
      if (first.isGrowable()) relate(sourceOf(source, field), copy.id + i);
    }
  }
  return copy;
}

// Where only some paths have resized an aggregate, the others lead on to its double.
void Flow::resizeOnAll(const Merge& merge, Variable forward, std::vector<State>& states) {
  const auto resized =
      std::ranges::find_if(states, [](const State& it) { return it.value.isGrowable(); });
  for (size_t k = 0; resized != states.end() && k < states.size(); ++k) {
    if (!states[k].value.is(Kind::Stamp)) continue;
    Value original = resized->value;
    original.id = forward + 2;
    original.count = states[k].value.count;
    std::vector<Value> items;
    std::vector<std::string_view> names;
    for (Variable field = original.id; field < original.id + original.count; ++field) {
      items.push_back(fieldOn(merge.edges[k], original, field));
      names.push_back(nameOf(field));
    }
    states[k].value = gather(original, items, names);
  }
}

Value Flow::mergeAggregates(const Merge& merge, std::span<const Value> sources, int depth) {
  return copyOf(sources, [&](std::span<const Variable> fields) {
    std::vector<State> states;
    states.reserve(fields.size());
    for (size_t k = 0; k < fields.size(); ++k)
      states.push_back({fieldOn(merge.edges[k], sources[k], fields[k])});
    return mergeStates(merge, states, nameOf(std::ranges::min(fields)), nullptr, depth + 1).value;
  });
}

// From here on the variable holds a copy, whose fields the loop can carry.
void Flow::carryAggregate(Loop& loop, Variable variable) {
  if (const auto known = std::ranges::find(loop.heads, variable, &Change::variable);
      known != loop.heads.end()) {
    assign(variable, known->state.value);
    return;
  }
  const Value first = (*this)[variable];
  const Value head = copyOf(
      {&first, 1}, [&](std::span<const Variable> fields) { return fieldOn({}, first, fields[0]); });
  assign(variable, head);
  loop.heads.push_back({variable, {head}});
  for (Variable field = head.id; field < head.id + head.count; ++field)
    if (head.is(Kind::Maybe) && (*this)[field].isGrowable()) carryAggregate(loop, field);
    else if (!head.isGrowable() || (*this)[field].is(Kind::Runtime)) carry(loop, field);
}

// At the end of the body, moves what those variables now hold into their copies.
void Flow::refillHeads(Loop& loop, Variable firstInside, size_t firstStep) {
  std::vector<Change> moves;
  std::vector<Variable> shared; // Fields that the next round may reach by two names.
  std::vector<Variable> frozen;
  for (auto& [variable, state] : loop.heads) {
    const Value& head = state.value;
    const auto moved = std::ranges::find(moves, variable, &Change::variable);
    Value now = moved != moves.end() ? moved->state.value : (*this)[variable];
    if (head.is(Kind::Maybe) && !now.is(Kind::Unusable))
      now = asMaybe(now, (*this)[head.id + kPayload]);
    if (now.sameAs(head) || !haveOneShape(std::array{head, now})) continue;
    // If this adds a doubt, the variable has changed, and the loop is elaborated again with it.
    state.value.doubts |= doubtsBeside(now, head);
    moves.push_back({variable, state});
    if (head.isGrowable()) relate(now.id - 2, head.id - 2);
    for (uint32_t i = 0; i < head.count; ++i) {
      const Variable field = counterpart(now, head, i);
      moves.push_back({head.id + i, {fieldOn({}, now, field)}});
      if (!head.isGrowable()) continue;
      const Variable source = sourceOf(now, field);
      bool isShared = source < firstInside && source != head.id + i;
      eachAlias(source, [&](Variable, Variable alias, Side) {
        isShared |= alias < firstInside && alias != head.id + i;
        return alias < firstInside ? Walk::NoFurther : Walk::Onwards;
      });
      if (isShared) shared.push_back(head.id + i);
      if (isFrozen(field)) frozen.push_back(head.id + i);
      relate(sourceOf(now, field), head.id + i);
    }
  }
  for (const auto& [variable, state] : moves) assign(variable, state.value);
  for (const Variable field : frozen) {
    variables_[field].isFrozen = true;
    eachAlias(field, [&](Variable, Variable alias, Side) {
      variables_[alias].isFrozen |= alias >= loop.heads[0].state.value.id;
      return Walk::Onwards;
    });
  }
  for (const Variable field : shared) {
    size_t writtenAt = variables_[field].writtenAt;
    eachAlias(field, [&](Variable, Variable alias, Side) {
      writtenAt = std::max(writtenAt, variables_[alias].writtenAt);
      return Walk::Onwards;
    });
    if (writtenAt > firstStep)
      out_.fail({"This loop changes an object in place that it may also reach by another name. "
                 "Assign a copy, as in a = { ...b }."});
  }
}

} // namespace gridloom
