#pragma once

// What a file's name promises. Contents are told by magic; names only decide whether other contents are worth a word.

#include <string_view>

namespace rocmcheck {

// libx.so, libx.so.1.2, x.o, x.a, x.hsaco, x.co or x.kpack.
bool is_named_like_binary(std::string_view path);
bool is_named_like_windows_library(std::string_view path);
bool is_named_like_wheel(std::string_view path);
bool is_named_like_archive(std::string_view path);

}  // namespace rocmcheck
