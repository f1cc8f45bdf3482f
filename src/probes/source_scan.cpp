#include "probes/source_scan.hpp"

#include "probes/source/build_files.hpp"
#include "probes/source/scan_sources.hpp"
#include "util/paths.hpp"

namespace rocmcheck {

namespace {

// A profile says how its GPU build is forced, and the advice does that.
BuildSetting with_gpu_code(BuildSetting setting, const Build& build) {
  if (const auto forcing = build.force_gpu.empty() ? std::nullopt : split_once(build.force_gpu.front(), "=")) {
    setting.variables.emplace(forcing->first, forcing->second);
  }
  return setting;
}

void note_shortfall(const source::Shortfall& shortfall, const SourceScan& scan, Facts& facts) {
  if (shortfall.unscanned_sources > 0) {
    facts.gaps.push_back({"source-scan",
                          fmt::format("{} of {}", counted(shortfall.unscanned_sources, "source"), scan.package),
                          "they expand to more code than the scan reads"});
  }
  if (!shortfall.missing_header_folders.empty()) {
    facts.gaps.push_back(
        {"source-names", fmt::format("whether this ROCm has the HIP names that {} uses", scan.package),
         fmt::format("its {} headers are missing or unreadable", join_in_prose(shortfall.missing_header_folders))});
  }
}

// Returns whether it is known what the build compiles.
bool scan_code(const Host& host, const Knowledge& knowledge, const ScanRequest& request, const ProjectFiles& tree,
               SourceScan& scan, Facts& facts) {
  const auto setting = source::describe_build(host, request, facts);
  const auto [plan, builds_gpu_code, gate] = source::read_build_script(tree, with_gpu_code(setting, request.build()));
  scan.builds_gpu_code = builds_gpu_code;
  scan.gate = gate;
  if (scan.gpu_sources == 0 && plan.extensions.empty()) {
    return plan.complete;
  }
  source::RocmHeaders headers(host, knowledge, facts, setting.variables);
  const auto toolkit = source::load_toolkit(host, knowledge, facts, setting.variables, headers);
  if (!toolkit) {
    facts.gaps.push_back({"source-scan", fmt::format("the sources of {}", scan.package), toolkit.error().message});
    return false;
  }
  scan.hip_version = toolkit->hip_version;
  note_shortfall(source::scan_sources(tree, plan, *toolkit, scan), scan, facts);
  // A profiled package is judged by its profile, which says which GPUs it supports.
  if (request.profile == nullptr && !plan.extensions.empty()) {
    source::find_silent_faults(knowledge, tree, plan, scan);
  }
  return plan.complete && !plan.extensions.empty() &&
         std::all_of(plan.extensions.begin(), plan.extensions.end(), [](const GpuExtension& one) { return one.sure; });
}

}  // namespace

const Build& ScanRequest::build() const {
  static const Build plain_extension;
  return profile != nullptr ? build_for(*profile, release) : plain_extension;
}

Result<void> probe_source_scan(const Host& host, const Knowledge& knowledge, const ScanRequest& request, Facts& facts) {
  SourceScan scan;
  scan.path = host.absolute(request.source);
  const auto tree = source::load_tree(host, scan.path);
  if (!tree) {
    return fail(tree);
  }
  const auto& build = request.build();
  scan.package = request.package;
  scan.version = request.release.version;
  scan.is_git_checkout = host.exists(join_path(scan.path, ".git"));
  for (int number = 1; host.is_folder(scan.path) && (number == 1 || host.exists(scan.place_for_copy)); ++number) {
    scan.place_for_copy = normal_path(scan.path) + "-rocm" + (number > 1 ? std::to_string(number) : "");
  }
  scan.gpu_sources =
      static_cast<std::uint64_t>(std::count_if(tree->files().begin(), tree->files().end(), source::is_gpu_source));
  if (!scan.is_git_checkout || !source::fetches_submodules(*tree)) {
    scan.empty_submodules = source::find_empty_submodules(*tree, build.submodules);
  }

  const bool knows_needs =
      (build.torch_headers && scan_code(host, knowledge, request, *tree, scan, facts)) || request.profile != nullptr;
  std::erase_if(scan.empty_submodules,
                [&](const EmptySubmodule& submodule) { return knows_needs && !submodule.needed; });
  if (const auto unreadable = tree->unreadable(); !unreadable.empty()) {
    facts.gaps.push_back({"source-scan", fmt::format("{} in {}", join_in_prose(unreadable, 3), scan.package),
                          "unreadable, or past the scan's size limits"});
  }
  facts.source_scans.push_back(std::move(scan));
  return {};
}

}  // namespace rocmcheck
