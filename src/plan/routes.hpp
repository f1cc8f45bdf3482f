#pragma once

#include "knowledge/packages.hpp"
#include "plan/forecast.hpp"

namespace rocmcheck {

// Where a package is best taken from.
struct SourceChoice {
  InstallTarget target;
  bool differs = false;  // From what was asked for.
  bool prebuilt = false;
  bool patched = false;  // It is a copy of the asked folder that `port` has repaired.
  std::string summary;
  Strings index_words;
  Strings settings;            // Variables that belong to this way, as NAME=value.
  Steps before;                // They fetch or move the source.
  std::vector<Strings> steps;  // Run in the source's folder in place of the installer.
};

// Nothing if the route does not suit this machine.
std::optional<SourceChoice> follow_route(const Context& context, const Forecast& asked, const Route& listed);

// The first of the profile's routes that does.
std::optional<SourceChoice> first_route(const Context& context, const Forecast& asked, const Profile& profile,
                                        const Release& release);

// For a package with a profile: its first route that builds, or else its repository.
std::optional<SourceChoice> source_to_build(const Context& context, const Forecast& asked);

// Such a wheel needs no torch beforehand, and must not be kept from its dependencies.
bool brings_torch(const Knowledge& knowledge, const SourceChoice& source);

// The asked repository or checkout, moved to a branch. Nothing for any other source.
std::optional<SourceChoice> on_branch(const Forecast& asked, const Branch& branch);

// Whether the installer can be given a copy of this target in its place.
bool can_build_from_copy(const Context& context, const Forecast& asked);
// Has the asked folder built from a copy that `port` repairs.
void take_patched_copy(const Context& context, const Forecast& asked, SourceChoice& choice);

// What keeps the ROCm wheel that was asked for from working here.
std::optional<Misfit> unsuited_wheel(const Context& context, const Forecast& forecast);

// The asked source if it can work with this torch and ROCm, or else the profile's first that can.
// `is_faulty`: the wheel that it gives is known not to work.
SourceChoice choose_source(const Context& context, const Forecast& asked, bool is_faulty);

// What this release needs to compile with this HIP and torch, or null.
const Workaround* workaround_here(const Context& context, const Forecast& forecast);
// The branch that this torch needs, if the target is of another.
const Branch* better_branch(const Context& context, const Forecast& forecast);
// The upstream that it comes from, if that has no ROCm support and a fork does.
std::optional<std::string> cuda_upstream(const Forecast& forecast);
// Whether the index gives a wheel for NVIDIA GPUs or for none.
bool gets_foreign_wheel(const Forecast& forecast);

// What a wheel that was named is for, if that is not this Python or platform.
std::optional<std::string> misfit_of_wheel(const Context& context, const InstallTarget& target);

// The fault of the package's profile that the scan has found, or null.
const KnownFault* known_fault_in(const Knowledge& knowledge, const SourceScan& scan);

}  // namespace rocmcheck
