#include "rules/source_fixes.hpp"

#include "knowledge/hip_api.hpp"
#include "knowledge/packages.hpp"
#include "rules/installer.hpp"

namespace rocmcheck {

namespace {

std::optional<Fix> update_branch(const Context& context, const SourceScan& scan, std::string_view cause,
                                 const SourceIssues& issues) {
  const auto* profile = find_profile(context.knowledge, scan.package);
  if (profile == nullptr || !scan.version) {
    return std::nullopt;
  }
  for (const auto& fault : profile->fault) {
    const auto is_listed = [&](const SourceIssue* issue) { return includes(fault.names, issue->name); };
    if (fault.cause != cause || !fault.versions.contains(*scan.version) ||
        std::none_of(issues.begin(), issues.end(), is_listed)) {
      continue;
    }
    Fix fix{fmt::format("Update {} to {} or later, which corrects this.", fault.branch, fault.fixed_in), {}, {}};
    if (scan.is_git_checkout) {
      fix.commands = {shell_command({"git", "-C", scan.path, "pull", "--ff-only", profile->repository, fault.branch})};
      fix.verify = verify_command(context.facts, {"preflight", scan.path});
    } else {
      fix.commands = {
          shell_command({"git", "clone", "--recursive", "--branch", fault.branch, profile->repository, profile->id})};
      fix.verify = verify_command(context.facts, {"preflight", "./" + profile->id});
    }
    return fix;
  }
  return std::nullopt;
}

// hipcc reads the first variable, and setuptools gives the second to the host's compiler.
std::vector<Text> add_flags(const Facts& facts, const Strings& flags) {
  std::vector<Text> commands;
  for (const auto* name : {"HIPCC_COMPILE_FLAGS_APPEND", "CPPFLAGS"}) {
    const auto value = facts.variable(name).value_or("") + " " + join(flags, " ");
    commands.emplace_back(shell_export(name, trim(value)));
  }
  return commands;
}

std::optional<Version> first_torch_that_maps_all(const Knowledge& knowledge, const SourceIssues& issues) {
  Version newest;
  for (const auto* issue : issues) {
    const auto torch = first_torch_that_maps(knowledge, issue->name);
    if (!torch) {
      return std::nullopt;
    }
    newest = std::max(newest, *torch);
  }
  return newest;
}

Fix supply_mappings(const Context& context, const SourceIssues& issues) {
  Strings definitions;
  for (const auto* issue : issues) {
    if (issue->hip_name) {
      definitions.push_back(fmt::format("-D{}={}", issue->name, *issue->hip_name));
    }
  }
  Fix fix;
  if (definitions.size() == issues.size()) {
    fix.summary = "Define each name as the HIP name that this ROCm has for it, then build.";
    fix.commands = add_flags(context.facts, definitions);
  } else {
    fix.summary = "Give these lines a HIP form under #ifdef USE_ROCM, or use a release of the package that has one.";
  }
  const auto torch = first_torch_that_maps_all(context.knowledge, issues);
  if (torch && context.facts.torch && context.facts.torch->version.first(2) < *torch) {
    fix.summary += fmt::format(" The hipify of torch {} and later needs no such help.", torch->text());
  }
  return fix;
}

Fix follow_api_changes(const Context& context, const SourceIssues& issues) {
  Strings sentences;
  Strings flags;
  std::size_t cured = 0;
  for (const auto* issue : issues) {
    const auto* change = find_api_change(context.knowledge, compiled_name(*issue));
    if (change == nullptr || change->replacement.empty()) {
      add_once(sentences, "Use a ROCm that has these names, or leave these lines out under #ifndef USE_ROCM.");
    } else {
      add_once(sentences, fmt::format("Use {}.", change->replacement));
    }
    if (issue->kind == SourceIssueKind::retired_macro) {
      add_once(flags, "-D" + issue->name);
      ++cured;
    } else if (issue->has_own_form && change != nullptr && !change->disabled_by.empty()) {
      add_once(flags, "-U" + change->enabled_by);
      add_once(flags, "-D" + change->disabled_by);
      ++cured;
    }
  }
  Fix fix{join(sentences, " "), {}, {}};
  if (cured == issues.size()) {
    fix.summary += " Or restore what older releases of HIP did, for this build.";
    fix.commands = add_flags(context.facts, flags);
  }
  return fix;
}

Fix use_newer_rocm(const Context& context, const SourceScan& scan, const SourceIssues& issues) {
  Version needed;
  Strings switches;
  for (const auto* issue : issues) {
    if (const auto* change = find_api_change(context.knowledge, compiled_name(*issue))) {
      needed = std::max(needed, change->added.value_or(needed));
      if (!change->enabled_by.empty()) {
        add_once(switches, "-D" + change->enabled_by);
      }
    }
  }
  if (!switches.empty() && scan.hip_version >= needed) {
    return {fmt::format("This ROCm has them only with {}. They take a 64-bit mask.", join_in_prose(switches)),
            add_flags(context.facts, switches),
            {}};
  }
  return {fmt::format("Build with ROCm {} or later and a torch for it, or use an older release of the package.",
                      needed.text()),
          {},
          {}};
}

Fix general_fix(const Context& context, const SourceScan& scan, std::string_view cause, const SourceIssues& issues) {
  if (cause == "hipify-missing-mapping") {
    return supply_mappings(context, issues);
  }
  if (cause == "hip-api-changed") {
    return follow_api_changes(context, issues);
  }
  if (cause == "rocm-too-old") {
    return use_newer_rocm(context, scan, issues);
  }
  if (cause == "hipify-not-run") {
    return {
        "hipify converts only .h, .hpp and .cuh headers that are included as exactly `#include \"NAME\"` or "
        "`#include <NAME>`, and those under third_party/ only from include_dirs. It does not see names that a macro "
        "pastes together. Bring the file within its reach, or write the HIP names.",
        {},
        {}};
  }
  if (cause == "nvcc-flags-to-hipcc") {
    return {"In setup.py, pass these only when torch.version.hip is None.", {}, {}};
  }
  return {"Use a ROCm port of the package, or put a HIP form of this code under #ifdef USE_ROCM.", {}, {}};
}

}  // namespace

const std::string& compiled_name(const SourceIssue& issue) {
  const bool is_mapped = issue.kind == SourceIssueKind::not_in_rocm || issue.kind == SourceIssueKind::changed;
  return is_mapped && issue.hip_name ? *issue.hip_name : issue.name;
}

Fix source_fix(const Context& context, const SourceScan& scan, std::string_view cause, const SourceIssues& issues) {
  if (auto fix = update_branch(context, scan, cause, issues)) {
    return *fix;
  }
  auto fix = general_fix(context, scan, cause, issues);
  fix.verify = verify_command(context.facts, {"preflight", scan.path});
  return fix;
}

}  // namespace rocmcheck
