#pragma once

#include <functional>

#include "formats/binary/region.hpp"

namespace rocmcheck {

// Visits the members of an `ar` archive, less its own tables. Throws FormatError.
void for_each_static_member(const Region& file,
                            const std::function<void(const std::string& name, const Region&)>& visit);

}  // namespace rocmcheck
