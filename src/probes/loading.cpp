#include "probes/loading.hpp"

namespace rocmcheck {

void probe_loading(const Host& /*host*/, const Knowledge& /*knowledge*/, Facts& /*facts*/) {}

}  // namespace rocmcheck
