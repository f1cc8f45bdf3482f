#include "probes/preflight.hpp"

#include "formats/install/requirement.hpp"
#include "knowledge/packages.hpp"
#include "knowledge/target_release.hpp"
#include "model/gpu_choice.hpp"
#include "probes/install/earlier_build.hpp"
#include "probes/install/installer_settings.hpp"
#include "probes/install/ready_wheel.hpp"
#include "probes/install/target.hpp"
#include "probes/install/toolchain.hpp"
#include "probes/install/uv_project.hpp"
#include "probes/python/distributions.hpp"
#include "probes/source_scan.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

bool has_only_uv(const Facts& facts) {
  return facts.python && facts.python->kind == PythonKind::uv && find_package(facts.packages, "pip") == nullptr;
}

// Bare targets are judged with the settings of the environment's own installer.
Installer acting_installer(const InstallerLine& line, const Facts& facts) {
  if (line.installer != Installer::none) {
    return line.installer;
  }
  return facts.project || has_only_uv(facts) ? Installer::uv_pip : Installer::pip;
}

InstallCommand command_of(const InstallerLine& line, Installer acting, const std::vector<InstallerOption>& configured,
                          const std::vector<InstallerOption>& given) {
  InstallCommand command{.installer = line.installer, .builds_only = line.builds_only};
  command.from_uv = acting == Installer::uv_pip || command.syncs_project();
  for (const auto& option : configured) {
    apply_option(option, acting, command.options);
  }
  for (const auto& option : given) {
    apply_option(option, acting, command.options);
    append(command.carried_words, carried_words(option));
  }
  for (const auto& [name, value] : line.variables) {
    if (!is_secret_name(name)) {
      command.variables[name] = without_credentials(value);
    }
  }
  for (const auto& argument : line.setup_arguments) {
    command.options.build_options.emplace_back(without_credentials(argument));
  }
  command.options.elsewhere = command.options.elsewhere || line.builds_only;
  return command;
}

// `uv add URL --branch B` means the URL at that revision.
void apply_add_options(const ParsedOptions& parsed, RequestedItem& item) {
  item.editable = parsed.last("editable").has_value();
  for (const auto* option : {"rev", "tag", "branch"}) {
    if (const auto revision = parsed.last(option)) {
      item.text += "@" + *revision;
    }
  }
}

Result<Requested> requested_by(const Host& host, const InstallerLine& line, Facts& facts) {
  const auto folder = command_folder(host, line);
  if (line.installer == Installer::setup_py) {
    const auto script = normal_path(join_path(folder, line.setup_script));
    if (const auto info = host.info(script); !info) {
      return fail(info);
    }
    return Requested{.items = {{.text = parent_path(script), .editable = includes(line.setup_arguments, "develop")}}};
  }
  if (line.installer != Installer::uv_sync && line.installer != Installer::uv_add) {
    return read_requested(host, line.parsed, line.installer == Installer::none ? Installer::pip : line.installer,
                          folder);
  }
  // To uv's project commands, these two name no requirements.
  auto parsed = line.parsed;
  std::erase_if(parsed.options, [](const auto& option) { return option.name == "group" || option.name == "editable"; });
  auto requested = read_requested(host, parsed, line.installer, folder);
  if (!requested) {
    return requested;
  }
  for (auto& item : requested->items) {
    apply_add_options(line.parsed, item);
  }
  return probe_synced_project(host, line, requested->items, facts).map([&](std::vector<RequestedItem> items) {
    requested->items = std::move(items);
    return std::move(*requested);
  });
}

void apply_constraints(const std::vector<RequestedItem>& constraints, const Facts& facts,
                       std::vector<InstallTarget>& targets) {
  for (const auto& item : constraints) {
    const auto constraint = Requirement::parse(item.text);
    if (!constraint || constraint->versions.is_everything() ||
        !marker_may_hold(constraint->marker, marker_context(facts))) {
      continue;
    }
    for (auto& target : targets) {
      if (target.name == constraint->name && target.kind == TargetKind::name) {
        const auto both = std::string(trim(target.versions.text() + "," + constraint->versions.text(), ","));
        target.versions = VersionRange::parse(both).value_or(target.versions);
        target.version = target.versions.pinned();
      }
    }
  }
}

Result<std::vector<InstallTarget>> targets_of(const Host& host, const Knowledge& knowledge, const Facts& facts,
                                              const Requested& requested, Installer installer) {
  std::vector<InstallTarget> targets;
  for (const auto& item : requested.items) {
    auto target = probe_target(host, knowledge, facts, item, installer == Installer::none && item.listed_in.empty());
    if (!target && !item.doubtful) {
      return fail(target);
    }
    if (target && *target && (!item.doubtful || (*target)->profile || (*target)->kind != TargetKind::name)) {
      targets.push_back(std::move(**target));
    }
  }
  apply_constraints(requested.constraints, facts, targets);
  return targets;
}

// The variables that the targets' builds read join the facts, and the targets that they name are returned.
Strings note_build_variables(const Host& host, const Knowledge& knowledge, Facts& facts) {
  Strings names;
  Strings archs = processors_of(facts.targets.archs);
  for (const auto& target : facts.preflight->targets) {
    const auto* profile = profile_of(knowledge, target);
    append(names, target.source ? target.source->variables : Strings());
    append(names, profile != nullptr ? variables_read_by(*profile) : Strings());
    const auto& rule = profile != nullptr ? arch_rule_for(*profile, release_of(profile, target)) : ArchRule();
    const auto value = host.variable(rule.variable).value_or("");
    if (value.empty() && rule.fallback == ArchDefault::torch && facts.torch) {
      std::ranges::for_each(processors_of(facts.torch->archs), [&](const auto& one) { add_once(archs, one); });
    }
    for (const auto word : split_any(value, " ;,=\"'")) {
      if (word.starts_with("gfx") && TargetId::parse(word)) {
        add_once(archs, std::string(word.substr(0, word.find(':'))));
      }
    }
  }
  for (const auto& name : names) {
    if (const auto value = host.variable(name); value && !is_secret_name(name)) {
      facts.environment[name] = without_credentials(*value);
    }
  }
  return archs;
}

void probe_build_machine(const Host& host, const Knowledge& knowledge, Facts& facts) {
  auto& preflight = *facts.preflight;
  const auto archs = note_build_variables(host, knowledge, facts);
  // The advice for a wheel that will not do can be to build its package.
  const auto may_be_built = [&](const InstallTarget& target) {
    return target.kind != TargetKind::wheel || find_profile(knowledge, target.name) != nullptr;
  };
  for (auto& package : facts.packages) {
    if (std::ranges::count(preflight.targets, package.name, &InstallTarget::name) > 0) {
      read_package_details(host, package);
    }
  }
  if (std::ranges::any_of(preflight.targets, may_be_built)) {
    preflight.toolchain = probe_toolchain(host, archs, facts);
    preflight.cmake = probe_cmake_search(host, knowledge, facts);
  }
  for (auto& target : preflight.targets) {
    if (target.kind == TargetKind::folder && target.source && target.path) {
      target.source->earlier_build = probe_earlier_build(host, facts, *target.path);
    }
    if (const auto* installed = find_package(facts.packages, target.name); installed != nullptr && facts.project) {
      target.settings_changed = build_variables_changed(host, *facts.project, *installed);
    }
  }
  const bool uses_cache = !preflight.command.options.no_cache && preflight.command.installer != Installer::setup_py;
  find_ready_wheels(host, knowledge, uses_cache ? cache_folder(host, preflight.command) : std::nullopt, facts);
}

bool opens_gpu(const Facts& facts) {
  const auto access = facts.machine.driver.kfd.access;
  return facts.machine.wsl ||
         (!visible_gpus(facts).empty() && (access == DeviceAccess::usable || access == DeviceAccess::unknown));
}

Result<void> scan_sources(const Host& host, const Knowledge& knowledge, const InstallerLine& line, Facts& facts) {
  const auto& preflight = *facts.preflight;
  for (const auto& target : preflight.targets) {
    const auto* profile = profile_of(knowledge, target);
    if (!target.source || !target.path ||
        (target.locked && profile == nullptr && !target.source->declares_gpu_extension)) {
      continue;
    }
    const auto& options = preflight.command.options.build_options;
    const ScanRequest request{.source = *target.path,
                              .package = target.subject(),
                              .profile = profile,
                              .release = release_of(profile, target),
                              .variables = line.variables,
                              .build_options = Strings(options.begin(), options.end()),
                              .gpu_visible = opens_gpu(facts)};
    if (auto scanned = probe_source_scan(host, knowledge, request, facts); !scanned) {
      return scanned;
    }
  }
  return {};
}

}  // namespace

Result<void> probe_preflight(const Host& host, const Knowledge& knowledge, const InstallerLine& line,
                             MachineFacts machine, Facts& facts) {
  const auto requested = requested_by(host, line, facts);
  auto targets =
      requested.and_then([&](const auto& asked) { return targets_of(host, knowledge, facts, asked, line.installer); });
  if (!targets) {
    return fail(targets);
  }
  append(facts.gaps, requested->gaps);
  const auto acting = acting_installer(line, facts);
  const bool is_here = machine == MachineFacts::probed;
  const auto configured = is_here ? configured_options(host, line, acting, facts) : std::vector<InstallerOption>();
  // What a saved preflight saw of the toolchain still holds.
  auto& preflight = facts.preflight ? *facts.preflight : facts.preflight.emplace();
  preflight.command = command_of(line, acting, configured, requested->options);
  for (const auto& file : line.parsed.values_of("requirement")) {
    const bool is_path = file != "-" && !is_url(file);
    preflight.command.requirement_files.emplace_back(is_path ? normal_path(join_path(command_folder(host, line), file))
                                                             : without_credentials(file));
  }
  preflight.targets = std::move(*targets);
  preflight.outcome.reset();
  facts.source_scans.clear();
  if (is_here) {
    probe_build_machine(host, knowledge, facts);
    return scan_sources(host, knowledge, line, facts);
  }
  const auto* why = "a saved report does not hold that";
  facts.gaps.push_back({"installer-state", "the installer's configuration and cache, and earlier builds", why});
  if (std::ranges::any_of(preflight.targets, [](const auto& target) { return target.source.has_value(); })) {
    facts.gaps.push_back({"installer-state", "the sources against that machine's hipify map and headers", why});
  }
  return {};
}

}  // namespace rocmcheck
