#include "formats/log/pattern.hpp"

#include <re2/re2.h>

#include <vector>

namespace rocmcheck {

const re2::RE2& Pattern::compiled() const {
  if (!compiled_) {
    // Hundreds of patterns may each fill their cache of states.
    constexpr std::int64_t memory_limit = std::int64_t{512} << 10U;
    re2::RE2::Options options(re2::RE2::Latin1);
    options.set_log_errors(false);
    options.set_max_mem(memory_limit);
    compiled_ = std::make_shared<const re2::RE2>(expression_, options);
  }
  return *compiled_;
}

Result<void> Pattern::check() const {
  return compiled().ok() ? Result<void>() : fail("bad pattern: " + compiled().error());
}

bool Pattern::matches(std::string_view text) const {
  return compiled().Match({text.data(), text.size()}, 0, text.size(), re2::RE2::UNANCHORED, nullptr, 0);
}

std::optional<PatternMatch> Pattern::find(std::string_view text, std::size_t from) const {
  const auto& regex = compiled();
  if (!regex.ok()) {
    return std::nullopt;
  }
  // Most calls find nothing, and should not allocate.
  thread_local std::vector<re2::StringPiece> groups;
  groups.resize(static_cast<std::size_t>(regex.NumberOfCapturingGroups()) + 1);
  if (!regex.Match({text.data(), text.size()}, from, text.size(), re2::RE2::UNANCHORED, groups.data(),
                   static_cast<int>(groups.size()))) {
    return std::nullopt;
  }
  const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
  PatternMatch match{.begin = begin, .end = begin + groups[0].size()};
  for (const auto& [index, name] : regex.CapturingGroupNames()) {
    const auto& group = groups[static_cast<std::size_t>(index)];
    if (group.data() != nullptr) {
      match.captures[name].assign(group.data(), group.size());
    }
  }
  return match;
}

}  // namespace rocmcheck
