#pragma once

#include <string_view>

namespace rocmcheck {

// By its name. Such a variable is handed to the command, but stays out of the facts and the advice.
bool may_be_secret(std::string_view variable);

}  // namespace rocmcheck
