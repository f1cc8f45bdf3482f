#pragma once

#include <string>
#include <string_view>

namespace rocmcheck::test {

// What Python's jsonschema finds wrong with a document under `rocmcheck report --schema`. Empty if it is valid.
std::string schema_fault(std::string_view json);

}  // namespace rocmcheck::test
