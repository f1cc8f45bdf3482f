#include "rules/extension_archs.hpp"

#include <map>

#include "knowledge/libraries.hpp"
#include "rules/arch_gap.hpp"
#include "rules/coverage.hpp"
#include "rules/rebuild.hpp"
#include "rules/requirements.hpp"
#include "rules/system_fixes.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

// libx_rocm64.so and libx_rocm70.so, or gfx90a/_C.so and gfx942/_C.so, are builds of one library, and one is loaded.
std::string without_build_numbers(std::string_view path) {
  std::string stem;
  while (!path.empty()) {
    stem += path.front();
    path.remove_prefix(1);
    if (stem.ends_with("gfx") || stem.ends_with("rocm")) {
      const auto* digits = stem.ends_with("gfx") ? "0123456789acx" : "0123456789_";
      path.remove_prefix(std::min(path.find_first_not_of(digits), path.size()));
    }
  }
  return stem;
}

// Each library's builds, less those for another major version of HIP than torch's.
std::vector<Libraries> alternatives(const Facts& facts, const Libraries& libraries) {
  std::map<std::string, Libraries> by_stem;
  for (const auto* library : libraries) {
    by_stem[without_build_numbers(library->path)].push_back(library);
  }
  const auto hip = facts.torch ? facts.torch->hip_version : std::nullopt;
  const auto runtime = fmt::format("libamdhip64.so.{}", hip.value_or(Version()).part(0));
  std::vector<Libraries> groups;
  for (const auto& [stem, builds] : by_stem) {
    Libraries loadable = builds;
    std::erase_if(loadable, [&](const Binary* build) { return !includes(build->needed, runtime); });
    groups.push_back(loadable.empty() ? builds : loadable);
  }
  return groups;
}

struct Gap {
  Libraries lacking;
  bool some_code_fits = false;
};

Gap gap_for(const Context& context, const std::vector<Libraries>& groups, const TargetId& target) {
  Gap gap;
  for (const auto& builds : groups) {
    bool is_covered = false;
    for (const auto* build : builds) {
      const auto found = coverage(*build, target, context.knowledge);
      is_covered = is_covered || found.is_complete();
      gap.some_code_fits = gap.some_code_fits || found.covered > 0;
    }
    if (!is_covered) {
      gap.lacking.push_back(builds.back());
    }
  }
  return gap;
}

Finding arch_missing(const Context& context, const Package& package, const TargetId& target, const Gap& gap) {
  const Binary& first = *gap.lacking.front();
  Finding finding{
      .id = "extension-arch-missing",
      .subject = package.name,
      .title = fmt::format("{} has no code for {}{}", name_and_version(package), target.text(),
                           gap.some_code_fits ? " in some of its kernels" : ""),
      .detail = "Those kernels will fail with \"invalid device function\" or \"no kernel image is available\".",
      .fix = first.kpack ? device_wheel_fix(context, package.name, package.version, target)
                         : rebuild_fix(context, package),
      .follows = {"torch-not-rocm", "package-version-mismatch:" + package.name},
  };
  for (const auto* library : gap.lacking) {
    finding.evidence.push_back({library->path, {}, describe_gap(*library, target, context.knowledge)});
  }
  if (gap.some_code_fits && is_in_set(context.knowledge, "per-gpu-kernels", package.name)) {
    finding.severity = Severity::note;
    finding.detail = "This package builds some kernels for only some GPUs, so that can be on purpose.";
  }
  // Where an override is the cure for torch, it is the cure for this too.
  if (override_fix(context, target.processor, processors_of(first.targets))) {
    finding.follows.push_back("torch-arch-missing:" + target.processor);
  }
  qualify_arch_gap(context, target, first.targets, finding);
  return finding;
}

}  // namespace

void judge_extension_archs(const Context& context, const Package& package, const Libraries& libraries,
                           Judgement& judgement) {
  if (context.facts.targets.archs.empty()) {
    note_no_targets(context.facts, judgement);
  }
  const auto groups = alternatives(context.facts, libraries);
  for (const auto& target : context.facts.targets.archs) {
    if (const auto gap = gap_for(context, groups, target); !gap.lacking.empty()) {
      judgement.add(arch_missing(context, package, target, gap));
    }
  }
}

}  // namespace rocmcheck
