#include "plan/context.hpp"

#include "formats/torch_version.hpp"

namespace rocmcheck {
namespace {

// A plan installs only ROCm builds, and their labels say for which ROCm.
std::optional<Torch> torch_installed_by(const Step& step, const std::optional<Version>& version) {
  if (!version) {
    return std::nullopt;
  }
  Torch torch{.version = *version, .variant = TorchVariant::rocm, .rocm_version = rocm_of_label(version->label())};
  for (const auto& [name, pinned] : step.packages) {
    if (name != "torch" && pinned) {
      torch.companions.push_back({.name = name, .version = *pinned, .variant = TorchVariant::rocm});
    }
  }
  return torch;
}

}  // namespace

Environment apply(Environment environment, const Step& step) {
  append(environment.unset, step.unset);
  if (!step.new_venv.empty()) {
    const Python python{.executable = step.new_venv + "/bin/python",
                        .prefix = step.new_venv,
                        .version = environment.python ? environment.python->version : std::nullopt,
                        .kind = PythonKind::venv};
    return {.python = python, .unset = environment.unset};
  }
  if (const auto torch = std::ranges::find(step.packages, "torch", &StepPackage::name); torch != step.packages.end()) {
    environment.torch = torch_installed_by(step, torch->version);
  }
  return environment;
}

Context Context::after(const Steps& steps) const {
  Context later = *this;
  for (const auto& step : steps) {
    later.environment = rocmcheck::apply(std::move(later.environment), step);
  }
  return later;
}

Context Context::with_python(const std::optional<Version>& version) const {
  Context other = *this;
  if (version && other.environment.python) {
    other.environment.python->version = version;
  }
  return other;
}

Platform Context::platform(const std::optional<Version>& rocm) const {
  return {.python = environment.python ? environment.python->version : std::nullopt,
          .torch = environment.torch ? std::optional(environment.torch->version) : std::nullopt,
          .rocm = rocm,
          .glibc = facts.machine.glibc};
}

bool Context::ignores(const CauseId& cause, std::string_view subject) const {
  return includes(ignored, cause) || includes(ignored, fmt::format("{}:{}", std::string_view(cause), subject));
}

std::optional<Version> system_rocm(const Facts& facts) {
  if (!facts.rocm) {
    return std::nullopt;
  }
  // In conda the version file comes from a package of its own, which need not match HIP.
  const auto& rocm = *facts.rocm;
  return rocm.hip_version && (!rocm.version || rocm.layout == RocmLayout::conda) ? rocm.hip_version : rocm.version;
}

}  // namespace rocmcheck
