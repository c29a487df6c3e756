// Commands that are kept to be run again. They keep their buffers alive.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/command.h"
#include "runtime/launch.h"

namespace gridloom {

class Recording {
public:
  // A launch of the user's that has values. A replay makes it anew if its commands will not do.
  struct Launch {
    std::shared_ptr<Launchable> launchable;
    std::vector<Array> arrays;                // By parameter.
    std::vector<std::vector<double>> numbers; // The same.
    LaunchSize size;
    std::optional<Array> counts;
    uint32_t firstCommand;
    uint32_t endCommand;
    std::shared_ptr<const Program> program;
    std::optional<Extent> threads; // As for `workOf`.

    std::vector<Argument> arguments() const;
    bool meetsPreconditions() const;
  };

  std::vector<Command> commands;
  std::vector<std::shared_ptr<Buffer>> made = {}; // While it was recorded.
  std::vector<Launch> launches = {};

  // Notes the launch that the commands from `first` on have come from.
  void noteLaunch(Launchable& launchable, std::shared_ptr<const Program> program,
                  std::span<const Argument> arguments, LaunchSize size,
                  std::optional<Extent> threads, uint32_t first);
  // The number of the value that launches were given under this name.
  Result<uint32_t> findValue(std::string_view name) const;
  // Takes the value's new numbers off the front of `numbers`.
  Result<void> setValue(uint32_t value, std::span<const double>& numbers);
  void resetValues();

private:
  struct Use {
    uint32_t launch;
    uint32_t parameter;
    uint32_t command; // Its dispatch, or kNoId if it has no threads.
  };
  struct Value {
    Parameter parameter;
    std::vector<double> recorded;
    bool isAmbiguous = false;
    bool isChanged = false;
    std::vector<Use> uses = {};
  };

  void patch(const Value& value, std::span<const double> numbers);

  std::vector<Value> values_;
};

} // namespace gridloom
