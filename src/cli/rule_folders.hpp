#pragma once

#include "formats/configuration.hpp"
#include "host/host.hpp"
#include "knowledge/knowledge.hpp"

namespace rocmcheck {

// The built-in rules, and over them in turn: /etc/rocmcheck/rules.d, ROCMCHECK_RULES, the project's folders, --rules.
Result<Knowledge> load_knowledge(const Host& caller, const Configuration& configuration, const Strings& option_folders);

}  // namespace rocmcheck
