#include "rules/torch_fix.hpp"

#include <tuple>

#include "rules/install/project_plan.hpp"
#include "rules/installer.hpp"

namespace rocmcheck {
namespace {

bool has_every_target(const TorchWheel& wheel, const Facts& facts) {
  return std::ranges::all_of(facts.targets.archs,
                             [&](const auto& arch) { return includes(wheel.archs, arch.processor); });
}

auto merit(const WheelChoice& choice, const Facts& facts) {
  const auto rocm = system_rocm(facts);
  const bool same_major = rocm && rocm->part(0) == choice.rocm.part(0);
  const bool same_torch = facts.torch && facts.torch->version.first(2) == choice.release->torch.first(2);
  const bool same_minor = rocm && rocm->first(2) == choice.rocm.first(2);
  return std::tuple(same_major, same_torch, same_minor, choice.release->torch, choice.rocm);
}

Strings installed_companions(const Facts& facts) {
  Strings names;
  for (const auto& companion : facts.torch ? facts.torch->companions : std::vector<Companion>()) {
    names.push_back(companion.name);
  }
  return names;
}

Fix pytorch_org_fix(const Context& context, const WheelChoice& choice) {
  const auto& facts = context.facts;
  // The label makes the installer replace another build of the same version.
  const auto pinned = [&](std::string_view name, const Version& version) {
    return fmt::format("{}=={}+rocm{}", name, version.text(), choice.rocm.text());
  };
  Strings arguments{pinned("torch", choice.release->torch)};
  for (const auto& [name, version] : choice.release->companions) {
    if (includes(installed_companions(facts), name)) {
      arguments.push_back(pinned(name, version));
    }
  }
  append(arguments, Strings{"--index-url", torch_index_url(context.knowledge, choice.rocm)});
  auto summary = fmt::format("Install torch {} for ROCm {}", choice.release->torch.text(), choice.rocm.text());
  const bool changes_version = facts.torch && facts.torch->version.first(2) != choice.release->torch.first(2);
  if (const auto rocm = system_rocm(facts); changes_version && rocm && rocm->part(0) == choice.rocm.part(0)) {
    summary += fmt::format(", which suits this machine's ROCm {}", rocm->first(2).text());
  }
  summary += changes_version ? ", then rebuild your extensions." : ".";
  return {.summary = summary, .commands = {install_command(facts, arguments)}, .verify = verify_command(facts)};
}

// pip refuses to install into a distribution's own Python.
Fix in_new_venv(const Context& context, const Python& managed) {
  Facts facts = context.facts;
  facts.python = Python{
      .executable = "./.venv/bin/python", .prefix = "./.venv", .version = managed.version, .kind = PythonKind::venv};
  auto fix = rocm_torch_fix({facts, context.knowledge});
  fix.summary = "This Python belongs to the system, so make a virtual environment. " + fix.summary;
  fix.commands.insert(fix.commands.begin(),
                      shell_command({managed.executable.value_or("python3"), "-m", "venv", ".venv"}));
  return fix;
}

}  // namespace

std::optional<Version> system_rocm(const Facts& facts) {
  if (!facts.rocm) {
    return std::nullopt;
  }
  // In conda the version file comes from a package of its own, which need not match HIP.
  return facts.rocm->version && facts.rocm->layout != RocmLayout::conda ? facts.rocm->version : facts.rocm->hip_version;
}

std::optional<WheelChoice> choose_torch_wheel(const Context& context) {
  const auto& facts = context.facts;
  const auto python = facts.python ? facts.python->version : std::nullopt;
  std::optional<WheelChoice> best;
  for (const auto& series : context.knowledge.all<TorchSeries>()) {
    for (const auto& wheel : series.wheels) {
      const WheelChoice choice{&series.release_for(facts.torch ? facts.torch->version : Version()), wheel.rocm};
      const bool fits = (!python || series.python.contains(*python)) && has_every_target(wheel, facts);
      if (fits && (!best || merit(choice, facts) > merit(*best, facts))) {
        best = choice;
      }
    }
  }
  return best;
}

Fix amd_torch_fix(const Context& context) {
  const auto& facts = context.facts;
  Strings extras;
  for (const auto& processor : processors_of(facts.targets.archs)) {
    extras.push_back("device-" + processor);
  }
  Strings arguments{"--force-reinstall", fmt::format("torch[{}]", extras.empty() ? "device-all" : join(extras, ","))};
  append(arguments, installed_companions(facts));
  append(arguments, Strings{"--index-url", context.knowledge.find<WheelIndex>("amd")->url});
  return {.summary = "pytorch.org has no ROCm wheel for this GPU and Python. Install AMD's, if it lists them.",
          .commands = {install_command(facts, arguments)},
          .verify = verify_command(facts)};
}

Fix rocm_torch_fix(const Context& context) {
  if (context.facts.project) {
    return project_torch_fix(context);
  }
  if (const auto& python = context.facts.python; python && python->externally_managed) {
    return in_new_venv(context, *python);
  }
  const auto choice = choose_torch_wheel(context);
  return choice ? pytorch_org_fix(context, *choice) : amd_torch_fix(context);
}

std::optional<Strings> installed_torch_index(const Context& context) {
  const auto& torch = context.facts.torch;
  if (!torch || torch->variant != TorchVariant::rocm) {
    return std::nullopt;
  }
  const auto label = torch->version.label();
  if (!label.starts_with("rocm") || !torch->rocm_version) {
    return std::nullopt;
  }
  const auto& rocm = *torch->rocm_version;
  if (contains(label, ".git")) {
    const auto release = rocm.first(rocm.part(2) == 0 ? 2 : 3).text();
    return Strings{"--find-links", replace_all(context.knowledge.find<WheelIndex>("radeon")->url, "{rocm}", release)};
  }
  if (torch->version.is_prerelease() || rocm.is_prerelease()) {
    return std::nullopt;
  }
  // AMD's labels have three numbers, and pytorch.org's only where the third is not 0.
  const bool is_amd = torch->sdk_version && rocm.part_count() == 3;
  return Strings{"--index-url",
                 is_amd ? context.knowledge.find<WheelIndex>("amd")->url : torch_index_url(context.knowledge, rocm)};
}

}  // namespace rocmcheck
