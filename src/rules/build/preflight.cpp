#include "rules/build/preflight.hpp"

#include "plan/uv_project.hpp"
#include "rules/build/target_case.hpp"
#include "rules/judge.hpp"
#include "rules/source/source_scan.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

Finding locked_torch_finding(const UvProject& project, const LockedTorch& torch) {
  return {.id = Cause::torch_not_rocm,
          .severity = Severity::warning,
          .subject = "uv.lock",
          .title = "the next `uv run` or `uv sync` puts back a torch that is not for ROCm",
          .detail = "They install what uv.lock holds, over whatever `uv pip install` did.",
          .evidence = {{project.lock.value_or(""), torch.line,
                        fmt::format("torch {} from {}", torch.version.text(), torch.source)}}};
}

void judge_lock(const Context& context, const Preflight& preflight, const Plan& plan, Judgement& judgement) {
  const auto& project = context.facts.project;
  const bool installs_torch = !plan.torch.requirements.empty() && plan.torch.is_as_asked();
  const auto uses_torch = [](const PlannedTarget& one) { return one.asked().uses_torch(); };
  if (project && project->locked_torch && locks_other_torch(*project) && !preflight.command.syncs_project() &&
      (installs_torch || (context.facts.has_rocm_torch() && std::ranges::any_of(plan.targets, uses_torch)))) {
    auto finding = locked_torch_finding(*project, *project->locked_torch);
    finding.fix = plan.fix("Tie torch to its ROCm index in the project.");
    judgement.add(std::move(finding));
  }
}

void judge_requirements(const Preflight& preflight, Judgement& judgement) {
  std::map<std::string, Finding> by_file;
  for (const auto& [file, line, why] : preflight.bad_requirements) {
    by_file[file].evidence.push_back({file, line, why});
  }
  for (auto& [file, finding] : by_file) {
    const bool is_from_conda = std::ranges::any_of(finding.evidence, [](const Evidence& one) {
      return contains(one.text, "/work:") || contains(one.text, "/feedstock_root/") || contains(one.text, "/croot/");
    });
    std::ranges::stable_sort(finding.evidence, {}, &Evidence::line);
    finding.id = Cause::requirement_invalid;
    finding.subject = file_name(file);
    finding.title =
        fmt::format("{} of {} cannot be installed", counted(finding.evidence.size(), "line"), finding.subject);
    finding.detail = "The installer stops there, and installs nothing.";
    finding.fix.summary = is_from_conda
                              ? "`pip freeze` in a conda environment writes the folders that its packages were "
                                "built in. Make the file there with `pip list --format=freeze`."
                              : "Correct each such line, or fetch what it names.";
    judgement.add(std::move(finding));
  }
}

// What the scan finds in a source that the plan does not build is no obstacle of its own.
void judge_sources(const Context& context, const Plan& plan, Judgement& judgement) {
  Judgement scanned;
  judge_source_scans(context, scanned);
  for (auto& finding : scanned.findings) {
    const auto planned = std::ranges::find(plan.targets, finding.subject,
                                           [](const PlannedTarget& one) { return one.asked().subject(); });
    const bool is_known = planned != plan.targets.end();
    if (is_known && planned->recipe() && planned->recipe()->forecast.scan == nullptr) {
      const auto* workaround = workaround_here(context, planned->asked());
      finding.follows.insert(finding.follows.begin(), {{Cause::package_no_rocm_support, finding.subject},
                                                       {Cause::package_version_mismatch, finding.subject}});
      if (workaround != nullptr) {
        finding.follows.push_back({workaround->cause, finding.subject});
      }
      if (finding.severity != Severity::note) {
        finding.fix = plan.fix(planned->recipe()->source.summary);
      }
    } else if (is_known && planned->recipe() && planned->recipe()->source.patched &&
               is_cured_by_patch(context, *planned->asked().scan, finding)) {
      finding.fix = patch_fix(plan, *planned->recipe(), finding.fix.summary);
    } else if (is_known && planned->recipe() && finding.id == Cause::submodule_missing) {
      finding.follows.clear();  // The advised command builds this very tree.
    }
    const bool is_for_cpu = is_known && planned->recipe() && planned->recipe()->forecast.cpu_on_purpose;
    if (!is_for_cpu || finding.id == Cause::submodule_missing) {
      judgement.add(std::move(finding));
    }
  }
  append(judgement.unchecked, scanned.unchecked);
}

// Whatever needs another torch gets the plan's, so that no two fixes install different ones.
void judge_torch_choice(const Context& context, const Plan& plan, Judgement& judgement) {
  const bool has_conflict = !plan.conflict.empty();
  for (auto& finding : judgement.findings) {
    auto& fix = finding.fix;
    const auto* package = std::get_if<NeedPackage>(&fix.need);
    const bool needs_torch = std::holds_alternative<NeedTorch>(fix.need);
    const bool moves_with_torch = package != nullptr && comes_with_torch(context.knowledge, package->package.name);
    if (needs_torch && has_conflict) {
      fix = {.summary = "Another torch does not help, since " + plan.conflict_sentence() + ".",
             .alternatives = fix.alternatives};
      finding.follows.emplace_back(Cause::package_version_mismatch, "torch");
    } else if ((needs_torch || moves_with_torch) && plan.torch.changes_torch()) {
      const auto alternatives = fix.alternatives;
      fix = plan.fix(context.facts.has_rocm_torch() ? "Install another ROCm torch first."
                                                    : "Install a ROCm torch first.");
      fix.alternatives = alternatives;
    } else if (moves_with_torch && first_with(plan.torch.packages, package->package.name, &StepPackage::name)) {
      fix = plan.fix(fmt::format("Install the {} that goes with torch.", package->package.name));
    }
  }
  const auto has_unmet_limit = [](const PlannedTarget& one) {
    return one.choice && std::ranges::any_of(one.choice->unmet, &Limit::is_on_torch);
  };
  if (has_conflict && std::ranges::none_of(plan.targets, has_unmet_limit)) {
    judgement.add(
        {.id = Cause::package_version_mismatch,
         .subject = "torch",
         .title = plan.conflict_sentence(),
         .fix = {.summary = plan.conflict.size() == 1 ? "Ask for another version." : "Give up one of them."}});
  }
  if (plan.torch.source == TorchSource::newest_index) {
    judgement.unchecked.push_back(
        {"tables",
         fmt::format("whether {} has {}", plan.torch.index_words.back(), join_in_prose(plan.torch.requirements)),
         "that is newer than the tables"});
  } else if (plan.torch.source == TorchSource::table && shows_tables_are_old(context)) {
    judgement.unchecked.push_back(
        {"tables", "whether a newer torch suits this machine", "the tables are older than it"});
  }
}

}  // namespace

void judge_preflight(const Context& context, Judgement& judgement) {
  const auto& preflight = context.facts.preflight;
  if (!preflight || preflight->outcome) {
    judge_outcome(context, judgement);
    judgement.advise = [](Report& report) { report.advice.emplace(); };
    return;
  }
  Judgement environment;
  judge_environment(context, environment);
  auto plan = plan_install(context, environment.findings);
  append(judgement.findings, findings_in_scope(context, plan, environment.findings));
  append(judgement.unchecked, environment.unchecked);
  judge_requirements(*preflight, judgement);
  judge_resolution(*preflight, judgement);
  const auto apply = [&](std::initializer_list<void (*)(const TargetCase&)> rules) {
    for (const auto& planned : plan.targets) {
      const auto faults = faults_of_installed(context, planned.asked(), environment.findings);
      const auto wheel_faults = faults_of_wheel(context, planned.asked());
      const TargetCase one{context, *preflight, plan, planned, faults, wheel_faults, judgement};
      std::ranges::for_each(rules, [&one](auto rule) { rule(one); });
    }
  };
  apply({judge_support, judge_torch_replacement, judge_reuse, judge_build_setup, judge_build_targets});
  judge_dependencies(context, *preflight, plan, judgement);
  judge_lock(context, *preflight, plan, judgement);
  judge_sources(context, plan, judgement);
  apply({judge_toolchain, judge_cmake_search, qualify_old_profile});
  judge_torch_choice(context, plan, judgement);
  if (preflight->command.installer == Installer::other) {
    judgement.unchecked.push_back({"installer-command", "what the command will install",
                                   "it is not pip install, uv pip, uv sync, uv add or setup.py"});
  } else if (preflight->targets.empty()) {
    judgement.unchecked.push_back({"installer-command", "any package", "none was named that applies here"});
  }
  judgement.advise = [context, &asked = *preflight, plan = std::move(plan)](Report& report) {
    advise_install(context, asked, plan, report);
  };
}

std::vector<AdvisedBuild> advised_builds(const Context& context) {
  std::vector<AdvisedBuild> builds;
  const auto plan = plan_install(context);
  const auto typed = context.facts.preflight.value_or(Preflight()).command.variables;
  for (const auto& planned : plan.targets) {
    const auto& asked = planned.asked();
    if (asked.scan == nullptr || !planned.recipe() || !asked.wants_gpu_code()) {
      continue;
    }
    const auto& recipe = *planned.recipe();
    const auto cures = curing_flags(context, *asked.scan);
    Assignments variables;
    for (const auto& [name, value] : typed) {
      if (!assigned(recipe.variables, name)) {
        variables.emplace_back(name, value);
      }
    }
    append(variables, recipe.variables);
    builds.push_back({asked.target, with_flags(variables, context.facts, cures),
                      processors_of(wanted_targets(context, recipe.forecast)), recipe.jobs.value_or(1),
                      !cures.empty()});
  }
  return builds;
}

void judge_project_lock(const Context& context, Judgement& judgement) {
  const auto& project = context.facts.project;
  if (project && project->locked_torch && locks_other_torch(*project) && context.facts.has_rocm_torch() &&
      !context.facts.preflight) {
    auto finding = locked_torch_finding(*project, *project->locked_torch);
    finding.fix = {.need = NeedTorch{.keeps_installed = true}};
    judgement.add(std::move(finding));
  }
}

}  // namespace rocmcheck
