#include "render/json.hpp"

#include "formats/json.hpp"
#include "util/encode.hpp"

namespace rocmcheck {

std::string render_json(const Report& report) {
  return write_json(encode(report)) + "\n";
}

}  // namespace rocmcheck
