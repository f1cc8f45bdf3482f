#include "rules/build/target_case.hpp"

#include "plan/forecast.hpp"
#include "rules/machine/machine.hpp"

namespace rocmcheck {

bool TargetCase::needs_no_build() const {
  if (asked().kept) {
    return installed_faults.empty() && !asks_for_build(command(), asked());
  }
  return asked().target.wheel && wheel_faults.empty() && !asks_for_build(command(), asked());
}

bool TargetCase::skips_gpu_code() const {
  const auto& build = asked().build;
  if (const auto* gate = asked().script_gate()) {
    return !gate->setting || !holds(asked().variables, *gate->setting);
  }
  const bool is_open =
      build.gate == GpuGate::always || (build.gate == GpuGate::visible_gpu && has_usable_gpu(context.facts));
  return !is_open && !first_held(asked().variables, build.force_gpu);
}

void TargetCase::add(Finding finding) const {
  if (finding.subject.empty()) {
    finding.subject = asked().subject();
  }
  judgement.add(std::move(finding));
}

void TargetCase::add_cured(Finding finding, const std::string& summary) const {
  finding.fix = plan.fix(summary);
  add(std::move(finding));
}

void TargetCase::add_avoided(Finding finding, const std::string& summary) const {
  if (command().is_bare()) {
    finding.severity = Severity::note;
    finding.title = "with a plain install, " + finding.title;
    finding.detail.reset();
  }
  add_cured(std::move(finding), summary);
}

Fix patch_fix(const Plan& plan, const Recipe& recipe, const std::string& by_hand) {
  auto fix = plan.fix(recipe.source.summary);
  fix.alternatives = {"To do it by hand: " + by_hand};
  return fix;
}

Evidence where_asked(const InstallTarget& target, const std::string& text) {
  return {target.listed_in, target.line, text};
}

}  // namespace rocmcheck
