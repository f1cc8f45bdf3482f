#include "probes/machine.hpp"

namespace rocmcheck {

void probe_machine(const Host& /*host*/, const Knowledge& /*knowledge*/, const std::optional<std::string>& /*rocm*/,
                   Facts& /*facts*/) {}

}  // namespace rocmcheck
