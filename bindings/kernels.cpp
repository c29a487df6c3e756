// Embind exports that define kernels.
#include <emscripten/bind.h>

#include <cmath>

#include "session.h"

namespace gridloom {
namespace {

Kernel& kernelAt(uint32_t handle) { return session().kernels[handle]->kernel; }

uint32_t newKernel(std::string name, std::string origin, bool fastMath, bool unchecked) {
  auto launchable = std::make_shared<Launchable>();
  launchable->kernel.name = std::move(name);
  launchable->kernel.origin = std::move(origin);
  launchable->kernel.fastMath = fastMath;
  launchable->kernel.unchecked = unchecked;
  return session().kernels.add(std::move(launchable));
}

void releaseKernel(uint32_t kernel) { session().kernels.take(kernel); }

bool setWorkgroup(uint32_t kernel, double x, double y, double z) {
  Result<void> status = kernelAt(kernel).setWorkgroup({x, y, z});
  return session().accept(status);
}

// Constants are numbered in the order that they are added in.
void addConstant(uint32_t kernel, uint8_t kind, double value, std::string text) {
  Constant constant{.kind = Constant::Kind{kind}, .number = value, .text = std::move(text)};
  if (constant.kind == Constant::Kind::Type || constant.kind == Constant::Kind::BigInt)
    constant.type = Type::fromCode(static_cast<uint32_t>(value));
  kernelAt(kernel).add(std::move(constant));
}

// To the list that was added last.
void addNumber(uint32_t kernel, double number) {
  kernelAt(kernel).constants.back().numbers.push_back(number);
}

void addItem(uint32_t kernel, uint32_t constant, uint32_t item, std::string name) {
  Constant& owner = kernelAt(kernel).constants[constant];
  owner.items.push_back(item);
  if (owner.kind == Constant::Kind::Object || owner.kind == Constant::Kind::Function)
    owner.names.push_back(std::move(name));
}

void addFunction(uint32_t kernel, std::string label, std::string text, std::string file,
                 uint32_t line) {
  kernelAt(kernel).addLazyFunction({std::move(label), std::move(text), {}, std::move(file), line});
}

// An array of that type, or with 0 a number that is `first` for now.
bool addCapture(uint32_t kernel, uint32_t type, double first) {
  const Result<uint32_t> constant = kernelAt(kernel).addCapture(
      {.name = "captured",
       .role = type != 0 ? Parameter::Role::Input : Parameter::Role::Value,
       .type = type != 0 ? Type::fromCode(type) : kNumber,
       .first = first});
  return session().accept(constant);
}

bool nameCaptures(uint32_t kernel, uint32_t function, const std::string& thunk, uint32_t count) {
  Result<void> status = kernelAt(kernel).nameCaptures(function, thunk, count);
  return session().accept(status);
}

void setBody(uint32_t kernel, uint32_t function) { kernelAt(kernel).body = function; }

bool setWgsl(uint32_t kernel, const std::string& code) {
  return session().accept(kernelAt(kernel).setWgsl(code));
}

// `detail` is a type, or for a constant its number.
bool addParameter(uint32_t kernel, std::string name, uint8_t role, uint32_t detail) {
  Parameter parameter{std::move(name), Parameter::Role{role}};
  if (parameter.role == Parameter::Role::Constant) parameter.constant = detail;
  else parameter.type = Type::fromCode(detail);
  Result<void> status = kernelAt(kernel).addParameter(std::move(parameter));
  return session().accept(status);
}

std::vector<Field>& pendingFields() {
  static std::vector<Field> fields;
  return fields;
}

void addField(std::string name, uint32_t type) {
  pendingFields().push_back({std::move(name), Type::fromCode(type)});
}

// The type with the fields added since the last call.
uint32_t endStruct() {
  Result<Type> type = defineStruct(std::exchange(pendingFields(), {}));
  return session().accept(type) ? type->code() : 0;
}

uint32_t matType(uint32_t lane, double rows, double columns) {
  Result<Type> type = defineMat(Type::fromCode(lane), rows, columns);
  return session().accept(type) ? type->code() : 0;
}

// Compiles a small kernel and drops it. Browsers compile each wasm function at its first call, and
// this has them do so while there is still no device.
void warmUp() {
  const uint32_t handle = newKernel("kernel", "", false, false);
  addParameter(handle, "a", std::to_underlying(Parameter::Role::Value), kF32.code());
  addParameter(handle, "x", std::to_underlying(Parameter::Role::Output), kF32.code());
  addFunction(handle, "", "({ a, x }, g) => { x[g.id] = a * x[g.id] + 1; }", "", 0);
  if (const Result<Analysis> analysis = analyse(kernelAt(handle), kWgsl, {}))
    session().accept(compile(kernelAt(handle), {.analysis = &*analysis}));
  releaseKernel(handle);
}

} // namespace

EMSCRIPTEN_BINDINGS(kernels) {
  using emscripten::function;
  function("newKernel", newKernel);
  function("releaseKernel", releaseKernel);
  function("setWorkgroup", setWorkgroup);
  function("addConstant", addConstant);
  function("addNumber", addNumber);
  function("addItem", addItem);
  function("addFunction", addFunction);
  function("addCapture", addCapture);
  function("nameCaptures", nameCaptures);
  function("setBody", setBody);
  function("setWgsl", setWgsl);
  function("addParameter", addParameter);
  function("addField", addField);
  function("endStruct", endStruct);
  function("matType", matType);
  function("warmUp", warmUp);
}

} // namespace gridloom
