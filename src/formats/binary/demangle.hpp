#pragma once

#include <string>
#include <string_view>

namespace rocmcheck {

// The C++ name of a symbol. A C name, or one too intricate to expand safely, comes back as it is.
std::string demangle(std::string_view symbol);

// The start of a mangled name that all overloads of the function share: `_ZN3c106detail4fail` for
// `_ZN3c106detail4failEPKc`. Empty if the symbol is not of that plain form.
std::string_view overload_prefix(std::string_view symbol);

// The outermost namespace or class of a mangled name, such as `c10`. Empty if there is none.
std::string_view outer_namespace(std::string_view symbol);

}  // namespace rocmcheck
