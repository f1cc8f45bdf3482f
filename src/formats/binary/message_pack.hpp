#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "util/strings.hpp"

namespace rocmcheck {

// A string or an unsigned number in a document.
struct PackedLeaf {
  const Strings* keys;  // Of the maps around it, outermost first. A list adds none.
  std::string_view text;
  std::uint64_t number = 0;
};

// Visits the leaves of the MessagePack document that `bytes` starts with. Throws FormatError.
void walk_message_pack(std::string_view bytes, const std::function<void(const PackedLeaf&)>& visit);

}  // namespace rocmcheck
