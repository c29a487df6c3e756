#include "library/indirect/indirect.h"

#include "library/launch.h"

namespace gridloom {

Result<void> launchIndirect(Library& library, Stream& stream,
                            const std::shared_ptr<Launchable>& launchable,
                            std::span<const Argument> arguments, LaunchSize::Unit unit,
                            const Array& counts) {
  const Kernel& kernel = launchable->kernel;
  if ((counts.type != kU32 && counts.type != kI32) || counts.length == 0 || counts.length > 3)
    return kernel.misuse({"An indirect launch takes 1 to 3 counts of u32 or i32, not ",
                          nameOf(counts.type), " ", counts.shape.text(), ". Pass a slice."});
  static constexpr Operation kRun{"gpu.run"};
  const Call call{&kRun};
  Job job(library, stream, call);
  const Array words = job.allocate(kI32, {9});

  const auto [x, y, z] = workgroupFor(kernel, counts.length, job.device().maxThreadsInRow());
  Launch(job, "geometry", 1)
      .in("counts", counts)
      .out("words", words)
      .trap("an indirect launch asked for over 1073741824 threads, or for a WGSL kernel over the "
            "device's number of workgroups along an axis, and did not run. Check its counts.",
            code::kLimit)
      .values("workgroup", {x, y, z})
      .value("maxGroups", job.device().maxGroups)
      .flag("countsGroups", unit == LaunchSize::Unit::Groups)
      .flag("canFold", kernel.wgsl.empty())
      .run(LaunchSize::threads(1));
  if (job.hasFailed()) return job.finish();
  std::vector<Argument> all(arguments.begin(), arguments.end());
  all.emplace_back(words);
  return stream.launch(launchable, all, {{unit, counts.length, {1, 1, 1}, true}});
}

} // namespace gridloom
