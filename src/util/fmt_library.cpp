// Holds fmt's formatter, which distributions ship only as a shared library. With it here, the linker drops that
// library.

#include <fmt/format.h>

namespace rocmcheck {

[[gnu::used]] std::string (*kept_formatter)(fmt::string_view, fmt::format_args) = fmt::vformat;

}  // namespace rocmcheck
