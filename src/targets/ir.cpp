#include "ir/print.h"
#include "targets/target.h"

namespace gridloom {

const Target kChecked{.name = "checked",
                      .print = [](const Kernel& kernel, Program& program) -> Result<void> {
                        program.origin = std::make_shared<const Kernel>(kernel);
                        // Threads are reported by their g.id.
                        for (const LaunchWord::Kind kind :
                             {LaunchWord::Kind::Threads, LaunchWord::Kind::Groups})
                          for (const uint8_t axis : {0, 1})
                            program.words.push_back(LaunchWord{kind, axis});
                        return {};
                      },
                      .isOptimised = false,
                      .isChecked = true};

const Target kIr{.name = "ir", .print = [](const Kernel&, Program& program) -> Result<void> {
                   program.code = printIr(program.module.main, &program.origins);
                   return {};
                 }};

} // namespace gridloom
