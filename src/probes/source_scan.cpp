#include "probes/source_scan.hpp"

#include "probes/source/scan_sources.hpp"
#include "probes/source/submodules.hpp"
#include "probes/source/tree.hpp"
#include "util/paths.hpp"

namespace rocmcheck {

namespace {

const Build& build_of(const ScanRequest& request) {
  static const Build plain_extension;
  return request.profile != nullptr ? build_for(*request.profile, request.release) : plain_extension;
}

BuildSetting describe_build(const Host& host, const ScanRequest& request, const Facts& facts) {
  BuildSetting setting;
  if (facts.torch) {
    setting.torch_version = facts.torch->version.text();
  }
  if (facts.torch && facts.torch->hip_version) {
    setting.hip_version = facts.torch->hip_version->text();
  }
  setting.rocm_path = facts.rocm ? std::string(facts.rocm->path) : "/opt/rocm";
  setting.variables = host.variables();
  for (const auto& [name, value] : request.variables) {
    setting.variables[name] = value;
  }
  setting.options = request.build_options;
  for (const auto& option : build_of(request).options) {
    add_once(setting.options, option);
  }
  setting.gpu_visible = request.gpu_visible;
  return setting;
}

// The build that the advice will lead to, which has GPU code whether or not this one would.
BuildSetting with_gpu_code(BuildSetting setting, const Build& build) {
  setting.gpu_visible = true;
  if (const auto forcing = build.force_gpu.empty() ? std::nullopt : split_once(build.force_gpu.front(), "=")) {
    setting.variables.emplace(forcing->first, forcing->second);
  }
  return setting;
}

// A script that never speaks of a CUDAExtension may compile its kernels on first use.
std::optional<bool> builds_gpu_code(const ProjectFiles& tree, const BuildPlan& plan) {
  if (std::any_of(plan.extensions.begin(), plan.extensions.end(), [](const GpuExtension& one) { return one.sure; })) {
    return true;
  }
  const auto* script = tree.read("setup.py");
  const bool left_out =
      plan.complete && plan.extensions.empty() && script != nullptr && contains(*script, "CUDAExtension");
  return left_out ? std::optional(false) : std::nullopt;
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
  const auto setting = describe_build(host, request, facts);
  const auto plan = read_setup_script(tree, with_gpu_code(setting, build_of(request)));
  scan.builds_gpu_code = builds_gpu_code(tree, read_setup_script(tree, setting));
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
  return plan.complete && !plan.extensions.empty() &&
         std::all_of(plan.extensions.begin(), plan.extensions.end(), [](const GpuExtension& one) { return one.sure; });
}

}  // namespace

Result<void> probe_source_scan(const Host& host, const Knowledge& knowledge, const ScanRequest& request, Facts& facts) {
  SourceScan scan;
  scan.path = host.absolute(request.source);
  const auto tree = source::load_tree(host, scan.path);
  if (!tree) {
    return fail(tree);
  }
  const auto& build = build_of(request);
  scan.package = request.package;
  scan.version = request.release.version;
  scan.is_git_checkout = host.exists(join_path(scan.path, ".git"));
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
