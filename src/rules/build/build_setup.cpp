#include "knowledge/platforms.hpp"
#include "plan/forecast.hpp"
#include "rules/build/target_case.hpp"
#include "rules/source/source_scan.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

// Before 25.3, pip ran a setup.py with no pyproject.toml in the environment itself, if setuptools and wheel were there.
bool is_isolated(const TargetCase& one) {
  const auto& command = one.command();
  const auto& packages = one.context.facts.packages;
  if (command.installer == Installer::setup_py || command.options.no_isolation.has(one.asked().target.name)) {
    return false;
  }
  const auto* pip = find_package(packages, "pip");
  const bool has_legacy_build =
      !command.from_uv && pip != nullptr &&
      behaves_so(one.context.knowledge, Behaviour::pip_has_legacy_build, pip->version) &&
      find_package(packages, "setuptools") != nullptr &&
      (find_package(packages, "wheel") != nullptr ||
       behaves_so(one.context.knowledge, Behaviour::pip_legacy_build_needs_no_wheel, pip->version));
  return !has_legacy_build || one.asked().build.has_pyproject || command.options.use_pep517;
}

Evidence build_requires_evidence(const Forecast& asked) {
  const auto& target = asked.target;
  const auto* text = asked.build.torch_in_requires
                         ? "torch is among its build requirements"
                         : "its build imports torch, which is not among its build requirements";
  if (target.source && target.path) {
    const auto* file = target.source->has_pyproject ? "pyproject.toml" : "setup.py";
    return {join_path(*target.path, file), target.source->build_requires_line, text};
  }
  return where_asked(target, text);
}

void judge_isolation(const TargetCase& one) {
  const auto& asked = one.asked();
  const auto& project = one.context.facts.project;
  const bool gets_own_torch =
      one.command().options.runtime_torch.has(asked.target.name) ||
      (project && one.command().from_uv && includes(project->runtime_torch_builds, asked.target.name));
  if (!asked.build.needs_torch || asked.is_assumed || gets_own_torch) {
    return;
  }
  Finding finding{.id = Cause::pip_build_isolation, .evidence = {build_requires_evidence(asked)}};
  const auto flavour = index_for(one.command(), {.name = "torch"}, true).flavour;
  if (!asked.build.torch_in_requires) {
    finding.title = asked.subject() + " is built in a temporary environment that has no torch";
    finding.detail = "The build stops with \"No module named 'torch'\", or goes on without the extension.";
    finding.confidence =
        asked.profile != nullptr || asked.build.torch_headers ? Confidence::certain : Confidence::possible;
  } else if (flavour == Flavour::rocm || flavour == Flavour::unknown) {
    finding.title = asked.subject() + " is built against a freshly downloaded torch, not the installed one";
    finding.detail = "Unless that is the same ROCm build, the result will not load.";
    finding.severity = flavour == Flavour::rocm ? Severity::warning : Severity::error;
    finding.confidence = Confidence::likely;
  } else {
    finding.title = asked.subject() + " is built in a temporary environment with PyPI's CUDA torch";
    finding.detail = "The build does not see the ROCm torch. It fails, or succeeds without GPU code.";
    finding.severity = asked.wants_gpu_code() ? Severity::error : Severity::warning;
  }
  one.add_avoided(std::move(finding), "Build against the installed torch.");
}

// Without isolation nothing installs them, and nothing checks them.
void judge_requirements(const TargetCase& one) {
  const auto& asked = one.asked();
  const auto& facts = one.context.facts;
  auto missing = missing_requirements(one.context, asked.build.requirements);
  if (facts.project && one.command().syncs_project()) {
    std::erase_if(missing,
                  [&](const auto& text) { return includes(facts.project->dependencies, required_name(text)); });
  }
  if (missing.empty() || facts.observed.packages != Presence::present || asked.is_assumed) {
    return;
  }
  const bool lacks_backend =
      std::ranges::any_of(missing, [&](const auto& text) { return required_name(text) == "setuptools"; });
  one.add_cured({.id = Cause::build_requirement_missing,
                 .severity = lacks_backend && find_package(facts.packages, "setuptools") == nullptr ? Severity::error
                                                                                                    : Severity::warning,
                 .title = fmt::format("the build of {} needs {}", asked.subject(), join_in_prose(missing)),
                 .detail = "Without build isolation, the installer does not bring build requirements.",
                 .evidence = {{facts.python ? facts.python->prefix : Path(), {}, "has no " + join(missing, ", no ")}}},
                "Install the build requirements first.");
}

void judge_gpu_gate(const TargetCase& one) {
  const auto& asked = one.asked();
  const auto* when = asked.build.gate == GpuGate::opt_in ? "" : "if it sees a GPU, and none is usable here, or ";
  const auto why = fmt::format("it builds GPU code only {}with {}", when, asked.build.force_gpu.front());
  Finding finding{.id = Cause::extension_cpu_only,
                  .title = asked.title() + " will be built without GPU code",
                  .detail = "The install will succeed and say nothing of it.",
                  .evidence = {where_asked(asked.target, why)}};
  for (const auto& setting : asked.build.force_gpu) {
    if (const auto given = asked.variables.find(variable_of(setting));
        given != asked.variables.end() && !contains(setting, "=-D")) {
      finding.evidence.push_back(
          {"", {}, fmt::format("{}={} does not count; only {} does", given->first, given->second, setting)});
    }
  }
  if (asked.profile != nullptr && !asked.profile->cpu_symptom.empty()) {
    finding.detail =
        fmt::format("The install will succeed, and on a GPU tensor it will raise \"{}\".", asked.profile->cpu_symptom);
  }
  one.add_avoided(std::move(finding), "Force the GPU build.");
}

std::string what_script_needs(const ScriptGate& gate) {
  switch (gate.needs) {
    case ScriptNeed::variable:
      return gate.setting.value_or("");
    case ScriptNeed::gpu:
      return "a visible GPU";
    case ScriptNeed::cuda_toolkit:
      return "NVIDIA's CUDA toolkit";
    default:
      return "a CUDA build of torch";
  }
}

std::string way_past(const ScriptGate& gate) {
  if (gate.needs == ScriptNeed::gpu) {
    return "Build it where a GPU is visible, or let that test in setup.py pass when torch.version.hip is set. "
           "Compiling needs no GPU.";
  }
  return "Change setup.py so that, when torch.version.hip is set, it builds its CUDAExtension without asking for CUDA "
         "or running nvcc.";
}

void judge_script_gate(const TargetCase& one, const ScriptGate& gate) {
  const auto& asked = one.asked();
  Finding finding{.id = Cause::extension_cpu_only,
                  .confidence = Confidence::likely,
                  .title = asked.title() + " will be built without GPU code",
                  .detail = fmt::format("Its setup.py builds GPU code only with {}. The install will succeed and say "
                                        "nothing of it.",
                                        what_script_needs(gate))};
  if (gate.stop) {
    finding.id = gate.needs <= ScriptNeed::gpu ? Cause::build_arch_undetected : Cause::package_no_rocm_support;
    finding.title = fmt::format("the setup.py of {} stops without {}", asked.title(), what_script_needs(gate));
    finding.detail.reset();
  }
  for (const auto& place : {gate.test, gate.stop}) {
    if (place && std::ranges::count(finding.evidence, place->line, &Evidence::line) == 0) {
      finding.evidence.push_back(evidence_at(*asked.scan, *place));
    }
  }
  if (finding.evidence.empty()) {
    finding.evidence.push_back({join_path(asked.scan->path, "setup.py"), {}, "declares no GPU extension here"});
  }
  if (gate.setting) {
    one.add_avoided(std::move(finding), "Force the GPU build.");
  } else {
    const auto* recipe = one.planned.recipe();
    finding.fix = recipe != nullptr && recipe->source.patched ? patch_fix(one.plan, *recipe, way_past(gate))
                                                              : Fix{.summary = way_past(gate)};
    one.add(std::move(finding));
  }
}

void judge_header_path(const TargetCase& one) {
  const auto& asked = one.asked();
  const auto& torch = one.torch();
  const bool is_spared = asked.scan != nullptr && asked.scan->builds_gpu_code && !asked.scan->includes_torch_context;
  if (!torch || !asked.build.torch_headers || is_spared) {
    return;
  }
  for (const auto& include : torch->rocm_includes) {
    if (include.folder && include.sure) {
      one.add_avoided({.id = Cause::rocm_path_hardcoded,
                       .confidence = asked.scan != nullptr ? Confidence::certain : Confidence::likely,
                       .title = fmt::format("the build of {} will not find {}", asked.subject(), include.header),
                       .evidence = {{include.included_by, {}, fmt::format("#include <{}>", include.header)},
                                    {*include.folder, {}, "holds it, and the compiler does not look there"}}},
                      "Put that folder on CPATH.");
    }
  }
}

void judge_build_options(const TargetCase& one) {
  const auto& asked = one.asked();
  const auto& given = one.command().options.build_options;
  const auto& project = one.context.facts.project;
  const bool by_project = project && includes(project->settings, "config-settings-package");
  if (asked.build.options.empty() || includes(given, asked.build.options.back()) || by_project) {
    return;
  }
  one.add_avoided(
      {.id = Cause::extension_cpu_only,
       .severity = Severity::warning,
       .title = asked.title() + " will be built without its GPU extensions",
       .evidence = {where_asked(asked.target, "its setup.py builds them only with " + join(asked.build.options, " "))}},
      "Ask for the extensions.");
}

// Where the sources are here, the scan tells whether they need the variables.
void judge_workaround(const TargetCase& one) {
  const auto& asked = one.asked();
  const auto* workaround = workaround_here(one.context, asked);
  if (workaround == nullptr || (asked.scan != nullptr && workaround->requirement.empty())) {
    return;
  }
  const auto is_given = [&](const std::string& setting) {
    const auto given = asked.variables.find(variable_of(setting));
    return given != asked.variables.end() && contains(given->second, setting.substr(given->first.size() + 1));
  };
  Finding finding{.id = workaround->cause,
                  .confidence = Confidence::likely,
                  .title = asked.title() + " " + workaround->why,
                  .evidence = {where_asked(asked.target, workaround->source)}};
  const auto* other_source = "Build it from a revision that compiles here.";
  if (!workaround->requirement.empty() && asked.target.kind != TargetKind::name) {
    one.add_cured(std::move(finding), other_source);
  } else if (!workaround->requirement.empty()) {
    one.add_avoided(std::move(finding), other_source);
  } else if (!std::ranges::all_of(workaround->variables, is_given)) {
    one.add_avoided(std::move(finding), "Build it with the flags that avoid this.");
  }
}

// A build's default is a job for each core, whatever the memory. Light builds get by with that.
void judge_memory(const TargetCase& one) {
  const auto& machine = one.context.facts.machine;
  const auto& build = one.asked().build;
  const auto given = one.asked().variables.find(build.jobs_variable);
  const bool is_given = given != one.asked().variables.end();
  const auto jobs = is_given ? parse_unsigned(given->second) : machine.cpu_count;
  const auto memory = machine.memory_limit_bytes ? machine.memory_limit_bytes : machine.memory_bytes;
  const auto needed = jobs.value_or(0) * static_cast<std::uint64_t>(build.gib_per_job);
  if (!memory || jobs.value_or(0) < 2 || needed <= 2 * (*memory >> gib_bits) ||
      build.gib_per_job <= Build().gib_per_job) {
    return;
  }
  one.add_avoided({.id = Cause::build_out_of_memory,
                   .severity = Severity::warning,
                   .confidence = Confidence::likely,
                   .title = fmt::format("the build of {} may run out of memory", one.asked().subject()),
                   .evidence = {{"",
                                 {},
                                 fmt::format("{} of up to {} GiB each, in {} GiB{}", counted(jobs.value_or(0), "job"),
                                             build.gib_per_job, *memory >> gib_bits,
                                             machine.memory_limit_bytes ? " (the cgroup's limit)" : "")}}},
                  "Run fewer jobs at once.");
}

}  // namespace

void judge_build_setup(const TargetCase& one) {
  const auto& asked = one.asked();
  if (!asked.builds() || (!asked.support.rocm && !asked.cpu_on_purpose)) {
    return;
  }
  const bool isolated = is_isolated(one);
  if (asked.wants_gpu_code()) {
    const auto* script_gate = asked.script_gate();
    if (one.skips_gpu_code()) {
      script_gate != nullptr ? judge_script_gate(one, *script_gate) : judge_gpu_gate(one);
    }
    judge_build_options(one);
    if (one.command().is_bare() || asked.scan != nullptr || !one.skips_gpu_code()) {
      judge_workaround(one);
      judge_header_path(one);
    }
    judge_memory(one);
  }
  if (isolated) {
    judge_isolation(one);
  } else if (!one.command().is_bare()) {
    judge_requirements(one);
  }
}

}  // namespace rocmcheck
