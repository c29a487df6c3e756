#include "library/launch.h"

#include <algorithm>
#include <bit>

#include "library/map/result.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// A launch takes a number of 64 bits as two words.
Argument wordsOf(uint64_t bits) {
  return std::array<double, kMaxLanes>{1. * static_cast<uint32_t>(bits),
                                       1. * static_cast<uint32_t>(bits >> 32)};
}

} // namespace

Launch::Launch(Job& job, const char* function, uint32_t workgroup)
    : job_(job), function_(function), workgroup_(workgroup != 0 ? workgroup : job.workgroup()),
      hash_(mixHash(std::bit_cast<uintptr_t>(function), workgroup_)) {
  entries_.reserve(48);
  arrays_.reserve(6);
  arguments_.reserve(32);
}

// Names are literals, so their addresses tell them apart.
Launch& Launch::add(const Entry& entry) {
  hash_ = mixHash(hash_, std::bit_cast<uintptr_t>(entry.name));
  if (entry.exported != nullptr) hash_ = mixHash(hash_, std::bit_cast<uintptr_t>(entry.exported));
  hash_ = mixHash(hash_, uint64_t{entry.number} << 32 |
                             uint32_t{std::bit_cast<uint16_t>(entry.type)} << 8 |
                             std::to_underlying(entry.kind));
  entries_.push_back(entry);
  return *this;
}

Launch& Launch::addArray(Kind kind, const char* name, const Array& array) {
  arrays_.push_back(array);
  arguments_.emplace_back(array);
  return add({kind, name, array.type});
}

Launch& Launch::in(const char* name, const Array& array) {
  return addArray(Kind::Input, name, array);
}
Launch& Launch::out(const char* name, const Array& array) {
  return addArray(Kind::Output, name, array);
}
Launch& Launch::fills(const char* name, const Array& array) {
  out(name, array).arguments_.back().fill = Fill::Once;
  return *this;
}
Launch& Launch::value(const char* name, uint32_t whole) {
  return value(name, kI32, signedStride(whole));
}

Launch& Launch::value(const char* name, Type type, std::span<const Operand> numbers) {
  for (const Operand& operand : numbers) {
    numbers_.push_back(operand.number);
    variables_.push_back(operand.variable);
  }
  // One that was left out is 0.
  numbers_.resize(numbersOf(type).size());
  variables_.resize(numbers_.size());
  value(name, type, Argument(numbers_.data())).arguments_.back().variables = variables_.data();
  return *this;
}

Launch& Launch::whole(const char* name, int64_t whole) { return value(name, kI64, wordsOf(whole)); }

Launch& Launch::real(const char* name, Type type, double number) {
  return value(name, type,
               type == kF64 ? wordsOf(std::bit_cast<uint64_t>(number)) : Argument(number));
}

Launch& Launch::value(const char* name, Type type, const Operand& operand) {
  value(name, type, operand.number).arguments_.back().variables = &operand.variable;
  return *this;
}

Launch& Launch::value(const char* name, Type type, const Argument& argument) {
  arguments_.push_back(argument);
  return add({Kind::Value, name, type});
}

Launch& Launch::values(const char* name, const Shape& wholes) {
  list(name);
  for (const uint32_t whole : wholes.sizes()) value("", whole);
  return close();
}

Launch& Launch::constant(const char* name, uint32_t number) {
  return add({Kind::Number, name, kVoid, number});
}

Launch& Launch::constants(const char* name, const Shape& numbers) {
  list(name);
  for (const uint32_t number : numbers.sizes()) constant("", number);
  return close();
}

Launch& Launch::type(const char* name, Type type) { return add({Kind::Type, name, type}); }
Launch& Launch::function(const char* name, const char* exported) {
  return add({Kind::Function, name, kVoid, 0, exported});
}

Launch& Launch::callback(Callback* callback) {
  callback_ = callback;
  return callback != nullptr ? add({Kind::Callback, "f"}) : *this;
}

Launch& Launch::object(const char* name) { return add({Kind::Object, name}); }
Launch& Launch::list(const char* name) { return add({Kind::List, name}); }
Launch& Launch::close() { return add({Kind::Close, ""}); }

Launch& Launch::fastMath() {
  isFast_ = true;
  hash_ = mixHash(hash_, 1);
  return *this;
}

Launch& Launch::namedAfterJob() {
  isNamedAfterJob_ = true;
  hash_ = mixHash(hash_, std::bit_cast<uintptr_t>(job_.name()));
  return *this;
}

Launch& Launch::trap(const char* meaning, std::string_view kind) {
  trap_ = meaning;
  trapCode_ = kind;
  hash_ = mixHash(hash_, std::bit_cast<uintptr_t>(job_.name()));
  return *this;
}

Launch& Launch::holding(Type type, const char* meaning) {
  const bool isHalf = type.scalar == Scalar::F16;
  if (type.isNumber()) meaning = "a result does not fit i64. Pass { type: f32 }.";
  else if (type.isStruct() || type == kBool || type.isWide() ||
           (holdsFractions(type.scalar) && !isHalf))
    return *this;
  object("holder").type("type", type.lane()).constant("lanes", type.lanes).close();
  if (meaning != nullptr) return trap(meaning, code::kOverflow);
  return trap(isHalf
                  ? "a result is too large for f16. Pass { type: f32 }."
                  : "a result does not fit the integer type of its array. Pass { type: i64 }, or "
                    "{ type: f32 } if it may be infinite or NaN. For vectors, pass a vec of those.",
              code::kOverflow);
}

Kernel Launch::specialise() const {
  Kernel kernel = callback_ != nullptr ? callback_->function : Kernel{};
  const auto exported = [&](const char* name) {
    return kernel.add({.kind = Constant::Kind::Function, .function = libraryModules().find(name)});
  };
  const uint32_t callback = std::exchange(kernel.body, exported(function_));
  kernel.name = callback_ != nullptr || isNamedAfterJob_ ? job_.name() : function_;
  kernel.imports = &libraryModules();
  kernel.unchecked = true;
  kernel.isRaceFree = true;
  kernel.fastMath = isFast_;
  kernel.traps.push_back(failure(trapCode_, {job_.name(), ": ", trap_}).error());
  kernel.workgroup = {workgroup_, 1, 1};

  // The groups that are open, each with its name. The outermost is the kernel's argument.
  std::vector<std::pair<Constant, const char*>> open{{{.kind = Constant::Kind::Object}, ""}};
  for (auto [kind, name, type, number, function] : entries_) {
    uint32_t item = callback;
    switch (kind) {
    case Kind::Value:
    case Kind::Input:
    case Kind::Output:
      item = kernel.add({Constant::Kind::Parameter, static_cast<double>(kernel.parameters.size())});
      job_.check(
          kernel.addParameter({concat({open.back().second, open.size() > 1 ? "_" : "", name}),
                               Parameter::Role{std::to_underlying(kind)}, type}));
      break;
    case Kind::Number: item = kernel.add({.number = static_cast<double>(number)}); break;
    case Kind::Type: item = kernel.add({.kind = Constant::Kind::Type, .type = type}); break;
    case Kind::Function: item = exported(function); break;
    case Kind::Callback: break;
    case Kind::Object:
    case Kind::List:
      open.emplace_back(
          Constant{kind == Kind::List ? Constant::Kind::List : Constant::Kind::Object}, name);
      continue;
    case Kind::Close:
      item = kernel.add(std::move(open.back().first));
      name = open.back().second;
      open.pop_back();
    }
    open.back().first.items.push_back(item);
    open.back().first.names.emplace_back(name);
  }
  kernel.argument = kernel.add(std::move(open[0].first));
  return kernel;
}

// A job fills its results and scratch arrays, so an earlier failure must not live on in them: in an
// `out` that is used again, or from one replay to the next. That is, unless they are inputs too.
void Launch::noteFills(const Kernel& kernel) {
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].array == nullptr) continue;
    const Buffer* buffer = arguments_[i].array->buffer.get();
    const auto hasIt = [&](const Argument& it) {
      return it.array != nullptr && it.array->buffer.get() == buffer;
    };
    const bool isRenewed = std::erase(job_.untouched, buffer) != 0 &&
                           kernel.parameters[i].role == Parameter::Role::Output &&
                           std::ranges::count_if(arguments_, hasIt) == 1;
    const bool isWhole = arguments_[i].fill == Fill::Once && arguments_[i].array->coversBuffer();
    arguments_[i].fill = isRenewed ? (isWhole ? Fill::Once : Fill::Renews) : Fill::Unknown;
  }
}

void Launch::run(LaunchSize size) {
  if (job_.hasFailed()) return;
  Launchables& kernels = callback_ != nullptr ? callback_->kernels : job_.library.kernels;
  auto found = kernels.find(hash_);
  if (found == kernels.end()) {
    auto launchable = std::make_shared<Launchable>(specialise());
    if (job_.hasFailed()) return;
    found = kernels.emplace(hash_, std::move(launchable)).first;
  }
  const Array* next = arrays_.data();
  for (Argument& argument : arguments_)
    if (argument.array != nullptr) argument.array = next++;
  const std::span<const Operand> captured =
      callback_ != nullptr ? job_.call.captured() : std::span<const Operand>{};
  for (size_t i = captured.size(); i-- > 0;) {
    const auto& [array, number, variable] = captured[i];
    arguments_.insert(arguments_.begin(), array.buffer ? Argument(array) : Argument(number));
  }
  noteFills(found->second->kernel);
  job_.check(
      job_.stream.launch(found->second, arguments_, {size, job_.call.label, job_.call.draw}));
  job_.require(!job_.library.runtime.launcher.takeLog(),
               "its function cannot call console.log. Try it in a kernel.", code::kCompile);
}

void Launch::runGroups(uint64_t groups) { run(LaunchSize::groups(static_cast<double>(groups))); }

// The type must not depend on which captured numbers have changed, so all count as passed at
// launch. If the function needs some at compile time, all are compiled in.
Type Launch::resultType() {
  std::array<std::vector<Capture>, 2> ways;
  std::array hashes{hash_, mixHash(hash_, 0)};
  for (const auto& [array, number, variable] : job_.call.captured()) {
    ways[0].push_back({holderOf(number)});
    ways[1].push_back({kVoid, std::bit_cast<uint64_t>(number)});
    hashes = {mixHash(hashes[0], std::to_underlying(holderOf(number).scalar)),
              mixHash(hashes[1], ways[1].back().bits)};
  }
  for (const uint64_t hash : hashes)
    if (const auto found = callback_->resultTypes.find(hash); found != callback_->resultTypes.end())
      return found->second;

  const Kernel kernel = specialise();
  std::vector<Type> types;
  types.reserve(arrays_.size());
  for (const Array& array : arrays_) types.push_back(array.type);
  for (size_t way = 0; !job_.hasFailed(); ++way) {
    const Result<Returned> returned = elaborateResult(kernel, ways[way]);
    if (returned) return callback_->resultTypes[hashes[way]] = typeOfResult(*returned, types);
    if (way == 1) job_.check(Failure(kernel.explain(returned.error())));
  }
  return kF32;
}

} // namespace gridloom
