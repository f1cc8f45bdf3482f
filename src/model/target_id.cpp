#include "model/target_id.hpp"

namespace rocmcheck {
namespace {

std::string feature_text(std::string_view name, FeatureMode mode) {
  return mode == FeatureMode::any ? "" : fmt::format(":{}{}", name, mode == FeatureMode::on ? '+' : '-');
}

// False for another feature, and for one that is given twice.
bool read_feature(std::string_view text, std::string_view name, FeatureMode& mode) {
  const auto sign = text.starts_with(name) ? text.substr(name.size()) : "";
  if (mode != FeatureMode::any || (sign != "+" && sign != "-")) {
    return false;
  }
  mode = sign == "+" ? FeatureMode::on : FeatureMode::off;
  return true;
}

}  // namespace

Result<TargetId> TargetId::parse(std::string_view text) {
  const auto pieces = split(text, ':');
  TargetId target{std::string(pieces.front())};
  const auto is_allowed = [](char c) { return is_word_character(c) || c == '-'; };
  if (target.processor.empty() || !is_letter(text[0]) || !std::ranges::all_of(target.processor, is_allowed)) {
    return fail(fmt::format("'{}' is not a GPU target such as gfx90a or gfx90a:xnack-", text));
  }
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    if (!read_feature(pieces[i], "sramecc", target.sramecc) && !read_feature(pieces[i], "xnack", target.xnack)) {
      return fail(fmt::format("'{}' has a bad feature '{}': use sramecc or xnack, once, with + or -", text, pieces[i]));
    }
  }
  return target;
}

std::string TargetId::text() const {
  return processor + feature_text("sramecc", sramecc) + feature_text("xnack", xnack);
}

Strings target_texts(const std::vector<TargetId>& targets) {
  Strings texts;
  for (const auto& target : targets) {
    texts.push_back(target.text());
  }
  return texts;
}

Strings processors_of(const std::vector<TargetId>& targets) {
  Strings processors;
  for (const auto& target : targets) {
    add_once(processors, target.processor);
  }
  return processors;
}

}  // namespace rocmcheck
