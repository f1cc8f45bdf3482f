#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "util/result.hpp"
#include "util/strings.hpp"

namespace rocmcheck {

enum class FeatureMode : std::uint8_t { any, off, on };

// `processor[:sramecc+|-][:xnack+|-]`. Only the form is checked here; rules.d says which processors exist.
struct TargetId {
  std::string processor;
  FeatureMode sramecc = FeatureMode::any;
  FeatureMode xnack = FeatureMode::any;

  static Result<TargetId> parse(std::string_view text);
  std::string text() const;
  bool operator==(const TargetId&) const = default;
};

Strings target_texts(const std::vector<TargetId>& targets);
// The distinct processors, in order: what a build's arch variable takes.
Strings processors_of(const std::vector<TargetId>& targets);

}  // namespace rocmcheck
