// What the facade has to know of the engine, which the build writes out as TypeScript.
#include <emscripten/bind.h>

#include "session.h"

namespace gridloom {
namespace {

using emscripten::val;

template <class Enum> val numbered(std::initializer_list<std::pair<const char*, Enum>> members) {
  val object = val::object();
  for (const auto& [name, member] : members) object.set(name, +std::to_underlying(member));
  return object;
}

val listOf(auto&& items, auto describe) {
  val list = val::array();
  for (const auto& item : items) list.call<void>("push", describe(item));
  return list;
}

val text(const char* name) { return val(name); }

val describe(const Attribute& attribute) {
  val object = val::object();
  object.set("name", text(attribute.name));
  object.set("kind", +std::to_underlying(attribute.kind));
  if (attribute.choices != nullptr) object.set("choices", text(attribute.choices));
  if (!std::isnan(attribute.fallback)) object.set("fallback", attribute.fallback);
  return object;
}

val describeOperations() {
  return listOf(operations(), [](const Operation& operation) {
    val object = val::object();
    object.set("place", &operation - operations().data());
    object.set("name", text(operation.name));
    object.set("required", operation.arguments.size() - operation.optionalArguments);
    object.set("arguments", listOf(operation.arguments, describe));
    object.set("options", listOf(operation.options, describe));
    object.set("results", listOf(operation.results, text));
    return object;
  });
}

val describeConstants() {
  val all = val::object();
  val scalars = val::object();
  for (uint8_t i = 1; Scalar{i} < Scalar::Number; ++i) scalars.set(nameOf(Type{Scalar{i}}), i);
  all.set("SCALARS", scalars);
  all.set("CODE_PER_LANE", Type{Scalar::Void}.code());
  all.set("FEATURES", listOf(kFeatureNames, text));
  all.set("WORDS_BYTES", sizeof(Session::words));
  all.set("NUMBERS_PER_ARRAY", kNumbersPerArray);
  all.set("MAX_RANK", kMaxRank);
  all.set("HAS_LOG", kHasLog);
  all.set("RANDOM_VARIABLE", Operand::kRandom);
  all.set("LAUNCH_BYTES", kLaunchBufferBytes);
  all.set("INDIRECT_OFFSET", kIndirectWordBytes);
  all.set("TRAP_BYTES", 4 * kTrapWords);
  {
    using enum Attribute::Kind;
    all.set("AttributeKind", numbered<Attribute::Kind>({{"Array", Array},
                                                        {"Function", Function},
                                                        {"Operands", Operands},
                                                        {"Operand", Operand},
                                                        {"Arrays", Arrays},
                                                        {"Pairs", Pairs},
                                                        {"Choice", Choice},
                                                        {"Seed", Seed},
                                                        {"Number", Number},
                                                        {"Flag", Flag},
                                                        {"Numbers", Numbers},
                                                        {"Pair", Pair},
                                                        {"Range", Range},
                                                        {"Type", Type},
                                                        {"Element", Element}}));
  }
  {
    using enum Constant::Kind;
    all.set("ConstantKind", numbered<Constant::Kind>({{"Number", Number},
                                                      {"Boolean", Boolean},
                                                      {"Type", Type},
                                                      {"List", List},
                                                      {"Object", Object},
                                                      {"Function", Function},
                                                      {"BigInt", BigInt},
                                                      {"Parameter", Parameter},
                                                      {"String", String},
                                                      {"Global", Global},
                                                      {"Accessor", Accessor},
                                                      {"Method", Method},
                                                      {"Foreign", Foreign}}));
  }
  using Role = Parameter::Role;
  all.set("ParameterRole", numbered<Role>({{"value", Role::Value},
                                           {"input", Role::Input},
                                           {"output", Role::Output},
                                           {"inout", Role::Output},
                                           {"constant", Role::Constant}}));
  using Unit = LaunchSize::Unit;
  all.set("LaunchUnit", numbered<Unit>({{"implied", Unit::Implied},
                                        {"threads", Unit::Threads},
                                        {"groups", Unit::Groups},
                                        {"shape", Unit::Elements}}));
  all.set("Chore", numbered<Chore>({{"EndTask", Chore::EndTask}, {"TrimIdle", Chore::TrimIdle}}));
  all.set("TuneNext",
          numbered<Tuner::Next>({{"Soon", Tuner::Next::Soon}, {"Later", Tuner::Next::Later}}));
  return all;
}

} // namespace

EMSCRIPTEN_BINDINGS(constants) {
  emscripten::function("describeConstants", describeConstants);
  emscripten::function("describeOperations", describeOperations);
}

} // namespace gridloom
