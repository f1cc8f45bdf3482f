#include "probes/compile/source_outline.hpp"

#include "formats/source/live_code.hpp"

namespace rocmcheck::compile {
namespace {

bool calls_extremes_on_host(const std::string& text) {
  auto code = contains(text, "min") || contains(text, "max") ? source::live_code(text) : "";
  for (const auto& heading : source::find_matches(code, R"((__host__\s+)?__(?:global|device)__([^;{]*)\{)")) {
    const auto body = source::read_brackets(code, heading[0].end - 1);
    if (body && heading[1].in(code).empty() && !contains(heading[2].in(code), "__host__")) {
      std::fill(&code[heading[0].end], &code[body->close], ' ');
    }
  }
  return source::has_match(code, R"([^\w.](?:min|max)\s*\(\s*[^\s)])");
}

}  // namespace

Outliner::Outliner(const ProjectFiles& tree, const source::Toolkit& toolkit)
    : tree_(&tree),
      toolkit_(&toolkit),
      words_(toolkit.hipify, [](std::string_view /*name*/) { return false; }),
      project_(tree, words_),
      outside_(source::describe_outside(toolkit)) {}

std::size_t Outliner::count_words(const std::string& file, std::string_view list) const {
  const auto* text = tree_->read(file);
  const auto is_there = [&](const std::string& word) { return text != nullptr && contains(*text, word); };
  return static_cast<std::size_t>(std::ranges::count_if(scan_words(*toolkit_->knowledge, list), is_there));
}

SourceOutline Outliner::outline(const GpuExtension& extension, const std::string& source) {
  constexpr std::size_t most_tokens = 500'000;
  const auto* file = project_.open(source, true);
  if (file == nullptr) {
    return {};
  }
  source::Budget budget(most_tokens);
  const auto read =
      source::Preprocessor(project_, extension, outside_, budget).run(*file, flags_for(*toolkit_, extension, source));
  SourceOutline outline;
  const auto leading = std::span(read.outside_headers).first(read.leading_headers);
  for (const auto& large : scan_words(*toolkit_->knowledge, "large-torch-headers")) {
    const auto is_it = [&](const source::Token& header) { return source::header_path(*header.word) == large; };
    if (outline.leading_header.empty() && std::ranges::any_of(leading, is_it)) {
      outline.leading_header = large;
    }
  }
  const auto depends_on_pass = [this](const std::string& path) {
    return count_words(path, "pass-dependent-words") > 0;
  };
  outline.needs_host_pass = budget.is_spent() || std::ranges::any_of(read.files, depends_on_pass);
  outline.has_host_extremes = std::ranges::any_of(read.files, [this](const std::string& path) {
    return tree_->read(path) != nullptr && calls_extremes_on_host(*tree_->read(path));
  });
  return outline;
}

}  // namespace rocmcheck::compile
