#pragma once

#include <string>
#include <string_view>

namespace rocmcheck {

// The form in which pip compares names (PEP 503): "Torch_Scatter" gives "torch-scatter".
std::string normal_package_name(std::string_view name);
bool is_package_name(std::string_view name);
// The distributions that all install the `triton` module.
bool is_triton(std::string_view normal_name);

}  // namespace rocmcheck
