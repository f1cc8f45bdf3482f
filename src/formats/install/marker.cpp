#include "formats/install/marker.hpp"

#include "model/package_name.hpp"
#include "model/version_range.hpp"

namespace rocmcheck {
namespace {

constexpr int deepest_nesting = 32;

// In this order, `and` is the minimum and `or` the maximum.
enum class Truth : std::uint8_t { no, unknown, yes };

Truth truth_of(bool value) {
  return value ? Truth::yes : Truth::no;
}

bool is_quoted(std::string_view token) {
  return token.size() >= 2 && (token.front() == '\'' || token.front() == '"');
}

std::string_view unquoted(std::string_view token) {
  return token.substr(1, token.size() - 2);
}

std::size_t token_length(std::string_view rest) {
  if (rest.front() == '\'' || rest.front() == '"') {
    const auto end = rest.find(rest.front(), 1);
    return end == std::string_view::npos ? 1 : end + 1;
  }
  const auto end =
      contains("<>=!~", rest.substr(0, 1)) ? rest.find_first_not_of("<>=!~") : rest.find_first_of(" \t()'\"<>=!~");
  return std::max<std::size_t>(1, std::min(end, rest.size()));
}

Truth compare(const std::string& left, std::string_view operation, const std::string& right) {
  if (operation == "in" || operation == "not") {
    return truth_of(contains(right, left) == (operation == "in"));
  }
  const auto version = Version::try_parse(left);
  const auto range = VersionRange::parse(std::string(operation) + right);
  if (version && range) {
    return truth_of(range->contains(*version));
  }
  if (operation == "==" || operation == "!=") {
    return truth_of((left == right) == (operation == "=="));
  }
  return Truth::unknown;
}

class Evaluator {
 public:
  Evaluator(std::string_view text, const MarkerContext& context) : rest_(trim(text)), context_(&context) {}

  Truth whole() {
    const auto result = any_of(0);
    return broken_ || !rest_.empty() ? Truth::unknown : result;
  }

 private:
  std::string_view peek() const { return rest_.empty() ? rest_ : rest_.substr(0, token_length(rest_)); }

  std::string_view take() {
    const auto token = peek();
    broken_ = broken_ || token.empty();
    rest_ = trim(rest_.substr(token.size()));
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && !take().empty(); }

  Truth any_of(int depth) {
    auto result = all_of(depth);
    while (!broken_ && accept("or")) {
      result = std::max(result, all_of(depth));
    }
    return result;
  }

  Truth all_of(int depth) {
    auto result = term(depth);
    while (!broken_ && accept("and")) {
      result = std::min(result, term(depth));
    }
    return result;
  }

  Truth term(int depth) {
    if (!accept("(")) {
      return comparison();
    }
    broken_ = broken_ || depth > deepest_nesting;
    const auto result = broken_ ? Truth::unknown : any_of(depth + 1);
    broken_ = broken_ || !accept(")");
    return result;
  }

  Truth comparison() {
    const auto left = take();
    const auto operation = take();
    broken_ = broken_ || (operation == "not" && !accept("in"));
    const auto right = take();
    if (left == "extra" && is_quoted(right)) {
      return truth_of(includes(context_->extras, normal_package_name(unquoted(right))) == (operation == "=="));
    }
    const auto left_value = value_of(left);
    const auto right_value = value_of(right);
    if (!left_value || !right_value) {
      return Truth::unknown;
    }
    return left == "python_full_version" ? full_version(*left_value, operation, *right_value)
                                         : compare(*left_value, operation, *right_value);
  }

  // An environment's files often give only X.Y, which settles a comparison if every patch release agrees.
  Truth full_version(const std::string& known, std::string_view operation, const std::string& bound) const {
    const auto first = compare(known, operation, bound);
    const bool exact = context_->python && context_->python->part_count() > 2;
    return exact || first == compare(known + ".999", operation, bound) ? first : Truth::unknown;
  }

  std::optional<std::string> value_of(std::string_view token) const {
    if (is_quoted(token)) {
      return std::string(unquoted(token));
    }
    if (context_->python && (token == "python_version" || token == "python_full_version")) {
      return token == "python_version" ? context_->python->first(2).text() : context_->python->text();
    }
    if (token == "platform_machine" && !context_->machine.empty()) {
      return context_->machine;
    }
    for (const auto& [name, value] : {std::pair{"sys_platform", "linux"},
                                      {"platform_system", "Linux"},
                                      {"os_name", "posix"},
                                      {"implementation_name", "cpython"},
                                      {"platform_python_implementation", "CPython"}}) {
      if (token == name) {
        return value;
      }
    }
    return std::nullopt;
  }

  std::string_view rest_;
  const MarkerContext* context_;
  bool broken_ = false;
};

}  // namespace

bool marker_may_hold(std::string_view marker, const MarkerContext& context) {
  return trim(marker).empty() || Evaluator(marker, context).whole() != Truth::no;
}

}  // namespace rocmcheck
