// Turns what the user asked for, and what is known to be wrong with it, into a demand for the planner.

#include "rules/build/preflight.hpp"
#include "rules/build/target_case.hpp"
#include "rules/judge.hpp"
#include "rules/package/extensions.hpp"
#include "rules/source/source_scan.hpp"

namespace rocmcheck {
namespace {

PackageRequest request_for(const Context& context, const InstallCommand& command, const InstallTarget& target,
                           const std::vector<Finding>& environment) {
  PackageRequest request{forecast_of(context, command, target)};
  const auto& asked = request.asked;
  if (is_torch_wheel(context, asked)) {
    const auto fault = fault_of_torch_wheel(context, asked);
    const auto is_its_error = [&](const Finding& one) { return one.is_sure_error() && one.subject == target.name; };
    request.is_faulty =
        (fault && fault->is_sure_error()) || (asked.kept && std::ranges::any_of(environment, is_its_error));
    return request;
  }
  request.is_faulty = !faults_of_wheel(context, asked).empty() || misfit_of_wheel(context, target);
  request.is_met =
      asked.kept && !asks_for_build(command, asked) && faults_of_installed(context, asked, environment).empty();
  request.needs_patch = !request.is_met && needs_patch(context, asked);
  return request;
}

// A ROCm torch that cannot work here has to go, if the install uses it and does not replace it by itself.
std::optional<NeedTorch> need_for_other_torch(const Context& context, const Demand& demand,
                                              std::vector<Finding> findings) {
  const auto uses_torch = [&](const PackageRequest& one) {
    return (one.asked.uses_torch() || is_torch_wheel(context, one.asked)) && !one.asked.cpu_on_purpose;
  };
  if (!context.facts.has_rocm_torch() ||
      (demand.implied.empty() && std::ranges::none_of(demand.requests, uses_torch)) || demand.fetches_torch()) {
    return std::nullopt;
  }
  findings = rank_findings(std::move(findings));
  remove_selected(findings, context.ignored);
  for (const auto& finding : findings) {
    if (const auto* need = std::get_if<NeedTorch>(&finding.fix.need);
        need != nullptr && finding.is_sure_error() && !finding.caused_by) {
      return *need;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Finding> faults_of_wheel(const Context& context, const Forecast& forecast) {
  const auto& wheel = forecast.target.wheel;
  if (!wheel || forecast.cpu_on_purpose || is_torch_wheel(context, forecast)) {
    return {};
  }
  const Package package{.name = forecast.target.name,
                        .version = wheel->version,
                        .location = wheel->path,
                        .metadata = wheel->path,
                        .all_libraries_read = wheel->all_libraries_read};
  Libraries libraries;
  for (const auto& library : wheel->libraries) {
    libraries.push_back(&library);
  }
  Judgement judgement;
  judge_package(context, package, libraries, judgement);
  std::erase_if(judgement.findings, [](const Finding& finding) { return finding.severity == Severity::note; });
  return std::move(judgement.findings);
}

Plan plan_install(const Context& context, const std::vector<Finding>& environment) {
  if (!context.facts.preflight) {
    return {};
  }
  const auto& preflight = *context.facts.preflight;
  auto sorted = sort_targets(context, preflight);
  Demand demand{
      .command = preflight.command, .implied = sorted.implied, .dependencies = std::move(sorted.dependencies)};
  for (const auto& target : sorted.for_solver) {
    demand.requests.push_back(request_for(context, preflight.command, target, environment));
  }
  demand.torch = need_for_other_torch(context, demand, environment);
  return make_plan(context, demand, &preflight);
}

Plan plan_install(const Context& context) {
  Judgement environment;
  judge_environment(context, environment);
  return plan_install(context, environment.findings);
}

bool is_installed_already(const Context& context) {
  const auto plan = plan_install(context);
  const auto is_sound = [&](const PlannedTarget& one) {
    return one.request.is_met || (is_torch_wheel(context, one.asked()) && one.asked().kept && !one.request.is_faulty);
  };
  const auto is_settled = [](const Dependency& one) {
    return one.is_plain() ? one.is_installed || !one.is_needed : one.action() != Action::replace;
  };
  return !plan.torch.changes_torch() && std::ranges::all_of(plan.targets, is_sound) &&
         std::ranges::all_of(plan.dependencies, is_settled);
}

}  // namespace rocmcheck
