#include "plan/forecast.hpp"
#include "plan/writer.hpp"
#include "rules/build/preflight.hpp"
#include "rules/build/target_case.hpp"

namespace rocmcheck {
namespace {

Outlook outlook_after(const Plan& plan, const Finding& finding) {
  if (plan.is_fix_of(finding)) {
    const auto is_its_patch = [&](const Step& step) {
      return step.kind == StepKind::patch && step.subject == finding.subject;
    };
    if (finding.id == Cause::package_no_rocm_support && std::ranges::none_of(plan.steps, is_its_patch)) {
      return Outlook::blocked;
    }
    return plan.steps.size() > 1 || plan.edit ? Outlook::prepare_first : Outlook::use_command;
  }
  return finding.fix.steps.empty() ? Outlook::blocked : Outlook::prepare_first;
}

// For each finding, whether it or one of its consequences is an error.
std::vector<bool> leads_to_error(const std::vector<Finding>& findings) {
  std::vector<bool> leads(findings.size());
  for (std::size_t i = findings.size(); i-- > 0;) {
    leads[i] = leads[i] || findings[i].severity == Severity::error;
    if (const auto cause = findings[i].caused_by; cause && leads[i]) {
      leads[*cause] = true;
    }
  }
  return leads;
}

// A finding about no target in particular is about all that need the GPU.
bool concerns(const Finding& finding, const PlannedTarget& planned, const Plan& plan) {
  const auto is_its_subject = [&](const PlannedTarget& one) { return one.asked().subject() == finding.subject; };
  if (finding.id == Cause::cuda_only_package || finding.id == Cause::dependency_conflict) {
    const auto& target = planned.asked().target;
    return target.source && target.dependencies &&
           (finding.id == Cause::dependency_conflict ||
            std::ranges::count(*target.dependencies, finding.subject, required_name) > 0);
  }
  const auto is_of_dependency = [&](const Dependency& one) { return one.target->name == finding.subject; };
  const bool is_shared =
      finding.subject == "torch" ||
      (std::ranges::none_of(plan.targets, is_its_subject) &&
       (finding.id != Cause::triton_mismatch || std::ranges::none_of(plan.dependencies, is_of_dependency)));
  return is_its_subject(planned) ||
         (is_shared && (planned.asked().is_gpu_package() || (!planned.choice && !plan.conflict.empty())));
}

// "this route was built with ROCm 5.7.1 and 7.2.4"
std::string proof_of_route(const Forecast& forecast) {
  const auto proofs = proofs_for(*forecast.profile, forecast.release);
  if (proofs.empty()) {
    return "this route comes from its build files, and was never tried";
  }
  const auto extent = std::ranges::min(proofs, {}, &Proof::extent)->extent;
  Strings releases;
  for (const auto* proof : proofs) {
    if (proof->extent == extent) {
      add_once(releases, proof->rocm.text());
    }
  }
  return fmt::format("this route was {} with ROCm {} and a stand-in torch", replace_all(name_of(extent), "-", " "),
                     join_in_prose(releases));
}

// A source build is said to compile only if a compiler has seen it.
std::string describe_source_build(const Context& context, const Forecast& forecast) {
  const auto* scan = forecast.scan;
  if (scan != nullptr && scan->compile && scan->compile->is_clean()) {
    return fmt::format("the compilers passed its {} for {}; no code was generated, linked or run",
                       counted(scan->compile->sources, "source"), join_in_prose(scan->compile->targets));
  }
  const auto targets = processors_of(forecast.arch.variable.empty() ? self_chosen_targets(context, forecast.arch)
                                                                    : wanted_targets(context, forecast));
  const auto build = targets.empty() ? "a source build" : "a source build for " + join_in_prose(targets);
  if (scan != nullptr && scan->compile) {
    return fmt::format("{}; {} of {} passed the compilers", build, scan->compile->passed,
                       counted(scan->compile->sources, "known source"));
  }
  if (!forecast.build.torch_headers) {
    return build + "; its sources were not compiled";
  }
  return build + (scan != nullptr ? "; its sources were scanned, and --compile would check them with hipcc"
                                  : "; its sources were not seen, and --compile can check a folder or an sdist");
}

const Forecast& what_is_installed(const Context& context, const PlannedTarget& planned) {
  const bool is_bare = context.facts.preflight && context.facts.preflight->command.is_bare();
  return planned.recipe() && is_bare ? planned.recipe()->forecast : planned.asked();
}

std::string what_will_happen(const Context& context, const PlannedTarget& planned) {
  const auto& asked = planned.asked();
  const auto& forecast = what_is_installed(context, planned);
  const bool is_advised = &forecast != &asked;
  if (asked.kept && !(is_advised && planned.recipe() && planned.recipe()->reinstall)) {
    return name_and_version(*asked.installed) + " is installed, and stays";
  }
  std::string summary;
  if (forecast.compiles_on_first_use()) {
    summary = "it compiles its kernels on first use";
  } else if (forecast.form != Form::source || (!is_advised && asked.target.wheel)) {
    summary = "it installs as a wheel";
  } else if (!forecast.wants_gpu_code()) {
    return forecast.cpu_on_purpose ? "a build without HIP code, as asked" : "it has no GPU extension to build";
  } else {
    summary = describe_source_build(context, forecast);
  }
  const bool has_route = forecast.profile != nullptr && !forecast.target.wheel && forecast.scan == nullptr &&
                         !comes_with_torch(context.knowledge, forecast.target.name);
  return has_route ? summary + "; " + proof_of_route(forecast) : summary;
}

// Its sources are here, and yet it cannot be told that they compile, or that setup.py builds them.
bool is_left_open(const Context& context, const Forecast& forecast) {
  const auto* scan = forecast.scan;
  if (scan == nullptr || !forecast.builds() || forecast.cpu_on_purpose) {
    return false;
  }
  const auto is_its_check = [&](const Unchecked& gap) {
    return gap.id == "compile-check" && gap.subject == scan->package;
  };
  if (scan->compile ? !scan->compile->is_clean() : std::ranges::any_of(context.facts.gaps, is_its_check)) {
    return true;
  }
  return forecast.profile == nullptr && !scan->builds_gpu_code && (forecast.is_gpu_package() || scan->gpu_sources > 0);
}

Action action_on(const PlannedTarget& planned) {
  const auto* recipe = planned.recipe();
  const auto& asked = planned.asked();
  if (recipe == nullptr || planned.request.is_met) {
    return Action::install;
  }
  if (asked.profile != nullptr && !asked.support.rocm && !asked.cpu_on_purpose && !recipe->source.differs) {
    return Action::no_route;
  }
  if (recipe->compiles_gpu_code()) {
    return Action::build;
  }
  return recipe->source.differs && recipe->source.target.name != asked.target.name ? Action::replace : Action::install;
}

Verdict verdict_on(const Context& context, const Plan& plan, const PlannedTarget& planned,
                   const std::vector<Finding>& findings) {
  const auto& asked = planned.asked();
  Verdict verdict{asked.subject(), asked.target.profile, Outlook::ready};
  verdict.action = action_on(planned);
  verdict.required_by = asked.target.required_by;
  if (verdict.action == Action::replace) {
    verdict.replacement = planned.recipe()->source.target.requirement;
  }
  const auto is_error = leads_to_error(findings);
  Strings causes;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (is_error[i] && !findings[i].caused_by && concerns(findings[i], planned, plan)) {
      verdict.outlook = std::max(verdict.outlook, outlook_after(plan, findings[i]));
      add_once(causes, findings[i].id);
    }
  }
  const bool is_unknown =
      asked.form == Form::unknown || asked.is_assumed || plan.torch.source == TorchSource::newest_index;
  if (!causes.empty()) {
    verdict.summary = join(causes, ", ");
  } else if (is_unknown) {
    verdict.outlook = Outlook::unknown;
  } else if (rests_on_old_profile(context, plan, planned)) {
    verdict.outlook = Outlook::unknown;
    verdict.summary = "it may have changed since its profile was written";
  } else if (const auto& forecast = what_is_installed(context, planned); is_left_open(context, forecast)) {
    verdict.outlook = Outlook::unknown;
    verdict.summary = forecast.scan->builds_gpu_code ? describe_source_build(context, forecast)
                                                     : "it cannot be told whether its setup.py builds GPU code here";
  } else {
    verdict.summary = what_will_happen(context, planned);
  }
  if (asked.profile == nullptr && !comes_with_torch(context.knowledge, asked.target.name)) {
    verdict.summary += verdict.summary.empty() ? "" : "; ";
    verdict.summary +=
        asked.scan != nullptr ? "it has no profile" : "it has no profile, so it got the general checks only";
  }
  return verdict;
}

bool stops_any_install(const Finding& finding) {
  return finding.id == Cause::requirement_invalid || finding.id == Cause::dependency_conflict ||
         finding.id == Cause::triton_mismatch ||
         (finding.id == Cause::wheel_python_mismatch && finding.subject == "python");
}

// What is left of a fix is the part that installs torch, or that moves a checkout.
void withdraw_install(const Context& context, const Plan& plan, std::vector<Finding>& findings) {
  for (auto& finding : findings) {
    if (!plan.is_fix_of(finding)) {
      continue;
    }
    auto& fix = finding.fix;
    std::erase_if(fix.steps, [&](const Step& step) { return finding.subject != "torch" || step.subject != "torch"; });
    fix.edit.reset();
    for (const auto& planned : plan.targets) {
      if (planned.recipe() && planned.asked().subject() == finding.subject &&
          finding.id == Cause::package_version_mismatch) {
        append(fix.steps, planned.recipe()->source.before);
      }
    }
    write_commands(context, fix);
  }
}

}  // namespace

void advise_install(const Context& context, const Preflight& preflight, const Plan& plan, Report& report) {
  auto& advice = report.advice.emplace();
  auto& findings = report.findings;
  report.plan.clear();
  const bool is_set_known = is_whole_set(preflight, plan);
  for (const auto& planned : plan.targets) {
    auto& verdict = advice.verdicts.emplace_back(verdict_on(context, plan, planned, findings));
    // One package that nobody foresaw can stop the whole of a project's install.
    if (verdict.outlook == Outlook::ready && !is_set_known && preflight.manifest && !planned.asked().kept) {
      verdict.outlook = Outlook::unknown;
      verdict.summary += preflight.resolution ? "; not all that the project brings in is known"
                                              : "; --resolve would tell what the project brings in";
    }
  }
  for (const auto& dependency : plan.dependencies) {
    if (dependency.is_needed || dependency.cuda) {
      auto& verdict = advice.verdicts.emplace_back(verdict_on_dependency(plan, dependency, is_set_known));
      const auto* fault = first_where(findings, [&](const Finding& one) {
        return one.id == Cause::triton_mismatch && one.severity == Severity::error && one.subject == verdict.target;
      });
      if (fault != nullptr) {
        verdict.outlook = outlook_after(plan, *fault);
        verdict.summary = std::string(fault->id);
      }
    }
  }
  const auto is_error = leads_to_error(findings);
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const auto is_concerned = [&](const PlannedTarget& one) { return concerns(findings[i], one, plan); };
    if (is_error[i] && !findings[i].caused_by && findings[i].fix.steps.empty() &&
        (stops_any_install(findings[i]) || std::ranges::any_of(plan.targets, is_concerned))) {
      withdraw_install(context, plan, findings);
      return;
    }
  }
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const auto& finding = findings[i];
    if ((is_error[i] || finding.id == Cause::stale_build_dir) && !finding.caused_by && !plan.is_fix_of(finding)) {
      std::ranges::for_each(finding.fix.steps, [&](const Step& step) { add_once(report.plan, step); });
    }
  }
  advice.edit = plan.edit;
  std::ranges::for_each(plan.steps, [&](const Step& step) { add_once(report.plan, step); });
  std::ranges::transform(report.plan, std::back_inserter(advice.first), &Step::command);
  if (!plan.steps.empty()) {
    advice.command = plan.steps.back().command;
    std::erase(advice.first, *advice.command);
  }
}

}  // namespace rocmcheck
