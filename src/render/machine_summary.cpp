#include "render/machine_summary.hpp"

namespace rocmcheck {

std::string render_machine_summary(const Facts& facts, const TextStyle& style) {
  return facts.rocm ? style.heading("ROCm", style.short_path(facts.rocm->path)) : "";
}

}  // namespace rocmcheck
