#include "library/indirect/indirect.h"

#include "library/call.h"

namespace gridloom {

Result<void> launchIndirect(Library& library, Launchable& launchable,
                            std::span<const Argument> arguments, LaunchSize::Unit unit,
                            const Array& counts) {
  const Kernel& kernel = launchable.kernel;
  if ((counts.type != kU32 && counts.type != kI32) || counts.length == 0 || counts.length > 3)
    return kernel.misuse({"An indirect launch takes 1 to 3 counts of u32 or i32, not ",
                          nameOf(counts.type), " ", counts.shape.text(), ". Pass a slice."});
  Runtime& runtime = library.runtime;
  Job job(library, "gpu.run");
  const Array words = job.allocate(kI32, {9});

  const auto [x, y, z] = workgroupFor(kernel, counts.length, runtime.info().maxThreadsInRow());
  Call(job, "geometry", 1)
      .in("counts", counts)
      .out("words", words)
      .alarm("an indirect launch asked for over 1073741824 threads, or for a WGSL kernel over the "
             "device's number of workgroups along an axis, and did not run. Check its counts.",
             code::kLimit)
      .values("workgroup", {x, y, z})
      .value("maxGroups", runtime.info().maxGroups)
      .flag("countsGroups", unit == LaunchSize::Unit::Groups)
      .flag("canFold", kernel.wgsl.empty())
      .launch(LaunchSize::threads(1));
  if (job.hasFailed()) return job.finish();
  return runtime.launch(launchable, arguments, {unit, counts.length, {1, 1, 1}, &words});
}

} // namespace gridloom
