#include "runtime/cpu_device.h"

#include <algorithm>

#include "interp/interpreter.h"

namespace gridloom {

struct CpuDevice::Loaded {
  std::shared_ptr<const Program> program;
  Executable executable = translate(program->module);
};

DeviceInfo CpuDevice::info(const Target& target) {
  return {.target = &target,
          .features = {.subgroups = true, .halves = true},
          .maxArrayBytes = 256 << 20,
          .maxArrays = Kernel::kMaxParameters,
          .maxSharedBytes = 64 << 10,
          .maxThreads = 1024,
          .maxWorkgroup = {1024, 1024, 64},
          .maxBatchCommands = 1, // So that a race spoils only what its own launch wrote.
          .maxGrowthBytes = 1 << 30,
          .endsTasks = false,
          .reportsBuffers = false,
          .runsIr = true};
}

Handle CpuDevice::createBuffer(uint64_t bytes, BufferUse /*use*/) {
  return objects_.add({std::vector<uint32_t>(bytes / 4)});
}

Handle CpuDevice::createLayout(std::span<const uint32_t> /*writable*/, uint32_t /*launchBytes*/) {
  return objects_.add({});
}

Handle CpuDevice::createPipeline(const std::shared_ptr<const Shader>& shader, Handle /*layout*/) {
  return objects_.add(
      {{}, std::make_shared<const Loaded>(std::static_pointer_cast<const Program>(shader))});
}

Handle CpuDevice::createBindGroup(Handle /*layout*/, std::span<const Handle> buffers,
                                  std::span<const uint32_t> /*words*/) {
  return objects_.add({{buffers.begin(), buffers.end()}});
}

void CpuDevice::dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                         Handle indirect) {
  queued_.push_back({indirect, 0, launchOffset / 4, 0, 0, objects_[pipeline].loaded,
                     objects_[bindGroup].words, groups});
}

void CpuDevice::clear(Handle buffer, uint64_t offset, uint64_t bytes) {
  CpuDevice::copy(0, 0, buffer, offset, bytes);
}

void CpuDevice::copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
                     uint64_t bytes) {
  queued_.push_back({from, to, static_cast<size_t>(fromOffset / 4),
                     static_cast<size_t>(toOffset / 4), static_cast<size_t>(bytes / 4)});
}

CpuDevice::Outcome CpuDevice::runBatch(std::span<const uint32_t> launchWords, Handle trap) {
  std::vector<uint32_t> launchBuffer(launchWords.begin(), launchWords.end());
  Fault fault;
  for (Queued& work : std::exchange(queued_, {})) {
    if (work.loaded) {
      if (work.from != 0)
        std::ranges::copy(contentsOf(work.from).subspan(kIndirectWordBytes / 4, 3),
                          work.groups.begin());
      const Fault own = run(work, std::span(launchBuffer).subspan(work.fromOffset));
      if (!fault) fault = own;
      continue;
    }
    const auto to = (work.to == kLaunchBuffer ? std::span(launchBuffer) : contentsOf(work.to))
                        .subspan(work.toOffset, work.count);
    if (work.from == 0) std::ranges::fill(to, 0);
    else std::ranges::copy(contentsOf(work.from).subspan(work.fromOffset, work.count), to.begin());
  }
  Outcome outcome{fault, {}};
  for (uint32_t word = 0; trap != 0 && word < kTrapWords; ++word)
    if (const uint32_t value = std::exchange(contentsOf(trap)[word], 0))
      outcome.traps.emplace_back(word, value);
  return outcome;
}

Fault CpuDevice::run(const Queued& work, std::span<const uint32_t> values) {
  const Program& program = *work.loaded->program;
  values = values.first(program.words.size());
  if (const std::optional<Fault> fault = runElsewhere(program, work.groups, values, work.buffers))
    return *fault;
  if (work.loaded->executable.hasMatrices)
    return std::make_shared<const Error>(
        failure(code::kArgument,
                {"The interpreter cannot run a target's own matrices. Turn that feature off."})
            .error());
  const std::vector<Memory>& memories = program.module.main.memories;
  std::vector<std::span<std::byte>> arrays(memories.size());
  for (size_t i = 0; i < memories.size(); ++i) {
    const Memory& memory = memories[i];
    const auto binding =
        std::ranges::find(program.arrays, memory.parameter, &ArrayBinding::parameter);
    if (!memory.isParameter() || binding == program.arrays.end()) continue;
    arrays[i] = std::as_writable_bytes(contentsOf(work.buffers[binding - program.arrays.begin()]));
    // Lowered code has its own bounds checks, and like a GPU sees the whole buffer.
    for (size_t word = 0; program.code.empty() && !memory.isView && word < program.words.size();
         ++word)
      if (program.words[word].kind == LaunchWord::Kind::Length &&
          program.words[word].parameter == memory.parameter)
        arrays[i] = arrays[i].first(size_t{values[word]} * memory.stride);
  }
  const Dispatch dispatch{work.groups, program.words, values, arrays, subgroupSize};
  if (!program.origin) {
    interpret(work.loaded->executable, dispatch, nullptr);
    return nullptr;
  }
  Checker checker(program);
  interpret(work.loaded->executable, dispatch, &checker);
  const std::optional<Error> race = findings.add(program, dispatch, checker.incidents());
  return race ? std::make_shared<const Error>(*race) : nullptr;
}

} // namespace gridloom
