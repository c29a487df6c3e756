// A schedule that is compiled and ready to be run any number of times.
//
// Temporaries whose lifetimes do not overlap share a buffer, as they would through the pool, and
// may use that of a result until the result is made. The others are taken from the pool for each
// run.
#pragma once

#include "schedule/schedule.h"

namespace gridloom {

class Plan {
public:
  // When its pipelines are begun. At once, the device builds each while the next is compiled.
  enum class Building : uint8_t { AtOnce, Later };

  // It takes the schedule's steps. The results must be bound.
  static Result<Plan> of(Schedule& schedule, Building building);

  // The inputs must be bound. `variables` has what each is now.
  Result<void> run(Launcher& launcher, std::span<const double> variables, const CommandSink& sink);
  std::vector<std::shared_ptr<Pipeline>> pipelines() const;

private:
  struct Entry {
    Step step;
    Command command = {};
    bool isOneCommand = true; // Otherwise it is encoded anew each time.
    bool hasVariables = false;
  };

  void shareBuffers(Schedule& schedule);
  Result<void> runStep(Launcher& launcher, Entry& entry, std::span<const double> variables,
                       const CommandSink& sink);

  std::vector<Entry> entries_;
  std::vector<std::shared_ptr<Buffer>> temporaries_;
  // They are kept so that a run allocates nothing.
  Step changed_;
  std::vector<Argument> arguments_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
};

} // namespace gridloom
