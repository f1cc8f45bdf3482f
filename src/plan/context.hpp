#pragma once

#include "knowledge/constraint.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// The part of a machine that a plan can change. It is small, so that the planner can ask what a step would lead to.
struct Environment {
  std::optional<Python> python;
  std::optional<Torch> torch;
  std::span<const Package> packages;  // Those that were there before the plan.
  Strings unset;                      // Variables that the plan has taken away.

  bool has_rocm_torch() const { return torch && torch->variant == TorchVariant::rocm; }
};

// The environment as it will be once the step has been taken.
Environment apply(Environment environment, const Step& step);

// All that a rule or the planner may read. Rules judge `facts`, and the planner plans for `environment`.
struct Context {
  const Facts& facts;
  const Knowledge& knowledge;
  Strings ignored;                         // What --ignore names. The planner changes nothing for the sake of these.
  std::optional<std::string> work_folder;  // When the plan is to be carried out, a folder for its clones and wheels.
  bool sources_failed = false;             // A build has shown faults in the sources that `port` may repair.
  Environment environment{facts.python, facts.torch, facts.packages};

  Context after(const Steps& steps) const;
  // For an environment that is yet to be made. Without a version, it is this context.
  Context with_python(const std::optional<Version>& version) const;
  // A wheel must go with torch's runtime and a build with the system's compiler, so the caller says which ROCm counts.
  Platform platform(const std::optional<Version>& rocm) const;
  bool ignores(const CauseId& cause, std::string_view subject) const;
};

// The ROCm release that would compile an extension.
std::optional<Version> system_rocm(const Facts& facts);

}  // namespace rocmcheck
