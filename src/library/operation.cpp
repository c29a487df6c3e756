#include "library/operation.h"

#include <cstring>

#include "library/job.h"

namespace gridloom {

std::optional<std::span<const Operand>> Call::find(const char* name) const {
  size_t first = 0;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] < 0) continue;
    if (std::strcmp(operation->attribute(i).name, name) == 0)
      return std::span(operands).subspan(first, counts[i]);
    first += counts[i];
  }
  return std::nullopt;
}

std::span<const Operand> Call::operator[](const char* name) const {
  return find(name).value_or(std::span<const Operand>{});
}

double Call::number(const char* name, size_t index) const {
  if (const std::span<const Operand> given = (*this)[name]; !given.empty())
    return given[std::min(index, given.size() - 1)].number;
  for (size_t i = 0; i < operation->attributes(); ++i)
    if (std::strcmp(operation->attribute(i).name, name) == 0)
      return operation->attribute(i).fallback;
  return NAN;
}

std::vector<double> Call::numbers(const char* name) const {
  std::vector<double> all;
  for (const Operand& operand : (*this)[name]) all.push_back(operand.number);
  return all;
}

Type Call::type() const {
  const std::span<const Operand> given = (*this)["type"];
  return given.empty() ? kVoid : Type::fromCode(static_cast<uint32_t>(given[0].number));
}

std::span<const Operand> Call::captured() const {
  for (size_t i = 0; callback && i < counts.size(); ++i)
    if (const Attribute& attribute = operation->attribute(i);
        attribute.kind == Attribute::Kind::Function)
      return (*this)[attribute.name];
  return {};
}

Result<std::vector<Array>> infer(Library& library, const Call& call) {
  Job job(library, library.runtime, call);
  call.operation->infer(job);
  return job.finish().transform([&] { return std::move(job.inferred); });
}

Result<void> makeResults(Library& library, Stream& stream, Call& call) {
  Result<std::vector<Array>> results = infer(library, call);
  if (!results) return Failure(std::move(results.error()));
  call.results = *std::move(results);
  for (Array& result : call.results) {
    Result<Array> made = result.buffer ? result : stream.allocate(result.type, result.shape);
    if (!made) return Failure(std::move(made.error()));
    result = *std::move(made);
  }
  return {};
}

Result<void> plan(Library& library, Stream& stream, const Call& call) {
  Job job(library, stream, call);
  call.operation->plan(job);
  return job.finish();
}

} // namespace gridloom
