#include "rules/install/findings.hpp"

#include "rules/install/kept_copy.hpp"

namespace rocmcheck {

bool TargetCase::needs_no_build() const {
  if (asked().kept) {
    return installed_faults.empty() && !asks_for_build(command(), asked());
  }
  return asked().target.wheel && planned.wheel_faults.empty() && !asks_for_build(command(), asked());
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

Evidence where_asked(const InstallTarget& target, const std::string& text) {
  return {target.listed_in, target.line, text};
}

}  // namespace rocmcheck
