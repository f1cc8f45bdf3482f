#pragma once

#include <string>

namespace rocmcheck {

// The JSON Schema of every command's JSON, made from the structs that the JSON is written from.
std::string render_schema();

}  // namespace rocmcheck
