#include "interp/findings.h"

namespace gridloom {
namespace {

using Kind = Incident::Kind;

constexpr size_t kMaxFindings = 1000;

class Reporter {
public:
  Reporter(const Program& program, const Dispatch& dispatch)
      : kernel_(*program.origin), main_(program.module.main), dispatch_(dispatch) {}

  // The library reads zeros beyond its arrays on purpose, unless it has turned the checks off.
  bool isOfInterest(const Incident& incident) const {
    const Instr& instr = main_[incident.actor.instr];
    return incident.kind != Kind::OutOfRange || instr.op == Op::Stray ||
           (main_.memories[instr.imm].parameter != kLogParameter &&
            (isUnchecked(instr) || kernel_.sourceAt(instr.at) != nullptr));
  }

  // Every access to an array that takes atomics is atomic, so there a race only picks an order.
  bool isUndefined(const Incident& incident) const {
    return incident.kind == Kind::Race && !main_.memories[main_[incident.actor.instr].imm].isAtomic;
  }

  Finding describe(const Incident& incident) const {
    static constexpr std::array<std::string_view, 5> kKinds{
        code::kRace, code::kRace, "out-of-range", code::kOverflow, "untracked"};
    const Span at = main_[incident.actor.instr].at;
    const Kernel::Source* source = kernel_.sourceAt(at);
    Finding finding{kernel_.explain({std::string(kKinds[std::to_underlying(incident.kind)]),
                                     messageOf(incident), at}),
                    kernel_.partAt(at).name,
                    source != nullptr ? source->label : "",
                    {idOf(incident.actor)},
                    incident.count};
    if (incident.kind <= Kind::EqualStores) finding.threads.push_back(idOf(incident.earlier));
    return finding;
  }

private:
  // A constant index is always checked.
  bool isUnchecked(const Instr& access) const {
    return !kernel_.isChecked(access.at) && main_[access.args[0]].op != Op::Const;
  }

  uint32_t idOf(Incident::Actor actor) const {
    const auto word = [&](LaunchWord::Kind kind, uint8_t axis) {
      return dispatch_.valueOf(LaunchWord{kind, axis});
    };
    uint32_t id = 0;
    uint32_t stride = 1;
    for (uint8_t axis = 0; axis < 3; ++axis) {
      const uint32_t size = main_.workgroup[axis];
      const uint32_t groups = axis < 2 ? word(LaunchWord::Kind::Groups, axis) : UINT32_MAX;
      id += stride * ((actor.group % groups * size) + (actor.local % size));
      actor.group /= groups;
      actor.local /= size;
      if (axis < 2) stride *= word(LaunchWord::Kind::Threads, axis);
    }
    return id;
  }

  // "3 writes "
  std::string deedOf(Incident::Actor actor) const {
    const Instr& instr = main_[actor.instr];
    return concat({idOf(actor), instr.isAtomic() ? " atomically" : "",
                   instr.writesMemory() ? " writes " : " reads "});
  }

  std::string elementOf(const Incident& incident) const {
    const Memory& memory = main_.memories[main_[incident.actor.instr].imm];
    const std::string_view name =
        memory.isParameter() ? kernel_.parameters[memory.parameter].name : memory.name;
    // The index of a view has become one into its buffer.
    if (memory.isView) return concat({"an element of the view '", name, "'"});
    return name.empty() ? concat({"element ", incident.value})
                        : concat({name, "[", incident.value, "]"});
  }

  std::string placeOf(Incident::Actor actor) const {
    Error place{{}, {}, main_[actor.instr].at};
    const Kernel::Source* source = kernel_.sourceAt(place.at);
    if (source == nullptr) return "in the library";
    locate(place, source->text);
    return concat({"at line ", place.line, ", column ", place.column,
                   source->label.empty() ? "" : concat({" of helper '", source->label, "'"})});
  }

  std::string messageOf(const Incident& incident) const {
    const Instr& instr = main_[incident.actor.instr];
    switch (incident.kind) {
    case Kind::Race: {
      const bool areApart = incident.actor.group != incident.earlier.group;
      return concat(
          {"A data race. Thread ", deedOf(incident.actor), elementOf(incident), ", which thread ",
           deedOf(incident.earlier), placeOf(incident.earlier),
           areApart
               ? ", from another workgroup. Use atomics, separate elements, or a second launch."
               : ", with no barrier between them. Add g.barrier(), or use atomics or separate "
                 "elements."});
    }
    case Kind::EqualStores:
      return concat({"Thread ", deedOf(incident.actor), elementOf(incident), ", as thread ",
                     idOf(incident.earlier), " does ", placeOf(incident.earlier),
                     ". Both write the same value, so it is harmless, but one thread would do."});
    case Kind::OutOfRange: {
      if (instr.op == Op::Stray)
        return concat({"An index is ", incident.value, ", but the length of the axis is ",
                       incident.limit, ". A read there gives 0, and a write is dropped."});
      const bool isView = main_.memories[instr.imm].isView;
      return concat(
          {"Thread ", deedOf(incident.actor), elementOf(incident),
           isView ? ", out of its range. " : concat({", but the length is ", incident.limit, ". "}),
           isUnchecked(instr) ? "The kernel is unchecked, so on a GPU this may touch other data."
           : instr.writesMemory() ? "The write is dropped."
                                  : "That gives 0."});
    }
    case Kind::Overflow:
      return concat({"Thread ", idOf(incident.actor), " takes the low bits of about ",
                     incident.value,
                     ". That is beyond 2 ** 53, so as in JavaScript they have been rounded away. "
                     "To keep them, multiply with Math.imul."});
    default:
      return concat({"Races were looked for in only the first ", incident.limit,
                     " numbers that this launch touched. Test it on smaller arrays."});
    }
  }

  const Kernel& kernel_;
  const Function& main_;
  const Dispatch& dispatch_;
};

} // namespace

std::optional<Error> Findings::add(const Program& program, const Dispatch& dispatch,
                                   std::span<const Incident> incidents) {
  const Reporter reporter(program, dispatch);
  std::optional<Error> race;
  for (const Incident& incident : incidents) {
    if (!reporter.isOfInterest(incident)) continue;
    Finding finding = reporter.describe(incident);
    if (!race && reporter.isUndefined(incident)) race = finding.error;
    const auto placeOf = [](const Finding& it) {
      return std::tie(it.error.line, it.error.column, it.error.code, it.kernel, it.helper,
                      it.error.frame);
    };
    const auto same = std::ranges::find(findings_, placeOf(finding), placeOf);
    if (same == findings_.end()) {
      if (findings_.size() < kMaxFindings) findings_.push_back(std::move(finding));
      continue;
    }
    finding.count = same->count += finding.count;
    // A harmless race must not hide a worse one.
    if (reporter.isUndefined(incident)) *same = std::move(finding);
  }
  return race;
}

} // namespace gridloom
