#include "model/gfx_version.hpp"

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

std::string processor_name(std::uint64_t major, std::uint64_t minor, std::uint64_t stepping) {
  return fmt::format("gfx{}{:x}{:x}", major, minor, stepping);
}

// As scanf's %u, which passes over spaces and a plus sign before the digits.
std::optional<std::uint64_t> scanned_number(std::string_view text, std::uint64_t largest) {
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  const auto number = parse_unsigned(text.starts_with('+') ? text.substr(1) : text);
  return number && *number <= largest ? number : std::nullopt;
}

}  // namespace

std::string processor_of_target_version(std::uint64_t version) {
  return processor_name(version / 10000, version / 100 % 100, version % 100);
}

std::optional<std::string> processor_of_override(std::string_view value) {
  const auto parts = split(value, '.');
  if (parts.size() != 3) {
    return std::nullopt;
  }
  const auto major = scanned_number(parts[0], 63);
  const auto minor = scanned_number(parts[1], 255);
  const auto stepping = scanned_number(parts[2], 255);
  if (!major || !minor || !stepping) {
    return std::nullopt;
  }
  // A number past one hex digit would spell another processor's name: 1.16.0 is not gfx1100.
  const bool has_name = *minor < 16 && *stepping < 16;
  return has_name ? processor_name(*major, *minor, *stepping) : fmt::format("gfx{}_{}_{}", *major, *minor, *stepping);
}

std::optional<std::string> override_for_processor(std::string_view processor) {
  constexpr std::string_view prefix = "gfx";
  if (!processor.starts_with(prefix) || processor.size() < prefix.size() + 3) {
    return std::nullopt;
  }
  const auto digits = processor.substr(prefix.size());
  const auto major = parse_unsigned(digits.substr(0, digits.size() - 2));
  const auto minor = parse_unsigned(digits.substr(digits.size() - 2, 1), 16);
  const auto stepping = parse_unsigned(digits.substr(digits.size() - 1), 16);
  if (!major || !minor || !stepping) {
    return std::nullopt;
  }
  return fmt::format("{}.{}.{}", *major, *minor, *stepping);
}

}  // namespace rocmcheck
