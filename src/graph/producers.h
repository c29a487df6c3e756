// Plans calls into a schedule, and tells each which call made its first operand: see
// Call::producer.
#pragma once

#include "library/operation.h"
#include "schedule/schedule.h"

namespace gridloom {

class Producers {
public:
  Producers(Library& library, Schedule& schedule) : library_(library), schedule_(schedule) {}

  Result<void> plan(Call call);

private:
  struct Planned {
    Call call;
    size_t firstStep;
    size_t endStep;
  };

  const Call* producerOf(const Array& array) const;

  Library& library_;
  Schedule& schedule_;
  std::unordered_map<const Buffer*, Planned> planned_; // By the buffer of their result.
};

} // namespace gridloom
