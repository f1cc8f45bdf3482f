#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "util/result.hpp"

namespace re2 {
class RE2;
}

namespace rocmcheck {

struct PatternMatch {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::map<std::string, std::string> captures;  // The named groups that took part.
};

// An RE2 expression over bytes, compiled on first use. One that does not compile matches nothing.
class Pattern {
 public:
  explicit Pattern(std::string_view expression) : expression_(expression) {}

  const std::string& expression() const { return expression_; }
  Result<void> check() const;
  bool matches(std::string_view text) const;
  std::optional<PatternMatch> find(std::string_view text, std::size_t from = 0) const;

 private:
  const re2::RE2& compiled() const;

  std::string expression_;
  mutable std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace rocmcheck
