#pragma once

#include "plan/limits.hpp"

namespace rocmcheck {

// One package that the environment is to have.
struct PackageRequest {
  Forecast asked;
  bool is_faulty = false;             // What the installer would take as asked is known not to work.
  bool is_met = false;                // A sound copy is installed, and no build was asked for.
  bool shares_torch = false;          // Something else in the plan uses torch, so its route must not bring another.
  bool needs_patch = false;           // Its sources have faults that `port` may repair.
  std::optional<NeedPackage> repair;  // Set when a finding asks for it, and not the user.
};

// Whether it is a wheel that goes with one torch, and so is chosen together with that.
bool is_in_torch_set(const Context& context, const PackageRequest& request);

// How it is best installed beside the context's torch. Nothing for a wheel that cannot work and has no other source.
std::optional<PackageChoice> choose_package(const Context& context, const InstallCommand& command,
                                            const PackageRequest& request);

}  // namespace rocmcheck
