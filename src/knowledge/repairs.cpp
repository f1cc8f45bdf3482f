#include "knowledge/repairs.hpp"

#include "formats/log/pattern.hpp"
#include "formats/source/live_code.hpp"
#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(SourceRepair);

namespace {

using source::Span;

std::string with_groups(std::string_view text, const source::Groups& groups, std::string_view matched) {
  std::string filled;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_group = text[at] == '\\' && at + 1 < text.size() && is_digit(text[at + 1]);
    const auto group = is_group ? static_cast<std::size_t>(text[++at] - '0') : 0;
    filled += is_group && group < groups.size() ? groups[group].in(matched) : text.substr(at, 1);
  }
  return filled;
}

// A function would be defined twice where a source and its header both need it.
std::string defined_once(const SourceRepair& repair) {
  std::string text(trim(repair.text, "\n"));
  if (repair.action != RepairAction::define || text.starts_with("#define")) {
    return text + "\n";
  }
  const auto name = repair.names.empty() ? replace_all(repair.id, "-", "_") : std::string(trim(repair.name, "_"));
  return fmt::format("#ifndef ROCM_{0}\n#define ROCM_{0}\n{1}\n#endif\n", to_upper(name), text);
}

Replacements edits_at_matches(const SourceRepair& repair, std::string_view source,
                              const std::vector<source::Groups>& matches) {
  Replacements edits;
  std::size_t guarded_end = 0;
  for (const auto& groups : matches) {
    const auto [begin, end] = groups.front();
    const auto text = with_groups(repair.text, groups, source);
    const auto lines = source::whole_lines(source, groups.front());
    if (repair.action == RepairAction::replace && text == groups.front().in(source)) {
      continue;
    }
    if (repair.action == RepairAction::replace) {
      edits.push_back({begin, end, text});
    } else if (lines.begin >= guarded_end) {
      const auto twin =
          fmt::format("{}{}{}", Span{lines.begin, begin}.in(source), text, Span{end, lines.end}.in(source));
      const auto opening = repair.action == RepairAction::swap
                               ? fmt::format("#ifdef USE_ROCM\n{}\n#else\n", trim(twin, "\r\n"))
                               : "#ifndef USE_ROCM\n";
      auto guard = source::surround_lines(source, lines, opening, "#endif\n");
      // Lines that follow each other share one guard.
      if (!guard.empty() && !edits.empty() && repair.action == RepairAction::exclude && lines.begin == guarded_end) {
        edits.pop_back();
        guard.erase(guard.begin());
      }
      append(edits, guard);
      guarded_end = guard.empty() ? guarded_end : lines.end;
    }
  }
  return edits;
}

}  // namespace

Result<void> SourceRepair::validate() const {
  if (cause.empty() || summary.empty() || find.empty()) {
    return fail("a repair needs a cause, a summary and a pattern to find");
  }
  return scope == RepairScope::build || !error.empty() ? Result<void>()
                                                       : fail("a repair of one file or line needs an error");
}

Strings SourceRepair::test(const Knowledge& /*knowledge*/) const {
  const auto named = for_name(name);
  if (!named) {
    return {"the name of its example is not among its names"};
  }
  const auto& repair = *named;
  Strings patterns{repair.find, error, repair.unless};
  append(patterns, collect(names, [](const auto& entry) { return entry.first; }));
  for (const auto& pattern : patterns) {
    if (const auto sound = Pattern(pattern).check(); !sound) {
      return {sound.error().message};
    }
  }
  EditedText edited(before);
  edited.replace(action == RepairAction::word ? Replacements() : repair.edits_to(before));
  const auto made =
      action == RepairAction::word ? join(repair.words_for(before).value_or(Strings{before}), " ") : edited.text();
  if (before == after || made != after) {
    return {"its example becomes: " + made};
  }
  return action == RepairAction::word || repair.edits_to(after).empty() ? Strings()
                                                                        : Strings{"it edits its own result again"};
}

std::optional<SourceRepair> SourceRepair::for_name(const std::string& given) const {
  const auto* entry =
      first_where(names, [&](const auto& one) { return source::has_match(given, "\\A(?:" + one.first + ")\\z"); });
  if (entry == nullptr && !names.empty()) {
    return std::nullopt;
  }
  auto repair = *this;
  repair.name = given;
  for (auto* pattern : {&repair.find, &repair.unless}) {
    *pattern = replace_all(*pattern, "{name}", "\\Q" + given + "\\E");
  }
  for (auto* filled : {&repair.summary, &repair.text, &repair.include}) {
    *filled = replace_all(replace_all(*filled, "{value}", entry != nullptr ? entry->second : ""), "{name}", given);
  }
  return repair;
}

std::optional<SourceRepair> SourceRepair::for_error(std::string_view message) const {
  const auto match = error.empty() ? std::nullopt : Pattern(error).find(message);
  return match ? for_name(value_at(match->captures, "name").value_or("")) : std::nullopt;
}

Replacements SourceRepair::edits_to(std::string_view source, std::optional<std::size_t> line) const {
  const auto code = source::live_code(source);
  auto matches = source::find_matches(code, find);
  const auto wanted = line ? source::line_of(source, *line) : Span{0, source.size()};
  std::erase_if(matches, [&](const auto& groups) {
    return std::max(groups[0].end, groups[0].begin + 1) <= wanted.begin || groups[0].begin >= wanted.end;
  });
  if (matches.empty() || action == RepairAction::word || (!unless.empty() && source::has_match(code, unless))) {
    return {};
  }
  const auto openings = source::openings_of(source);
  const auto opening = action == RepairAction::prepend ? openings.before_includes : openings.after_includes;
  Replacements edits;
  if (action == RepairAction::add || action == RepairAction::prepend || action == RepairAction::define) {
    const auto block = defined_once(*this);
    constexpr std::string_view guard = "#ifdef USE_ROCM\n";
    // It joins a block that an earlier repair has put there.
    const auto earlier = source::find_matches(source.substr(opening),
                                              R"(\A#ifdef USE_ROCM\r?\n(?:#(?:define|undef|pragma).*\n)+()#endif)");
    if (!contains(replace_all(source, "\r", ""), block)) {
      const auto at = opening + (earlier.empty() ? 0 : earlier[0][1].begin);
      edits.push_back({at, at, earlier.empty() ? fmt::format("{}{}#endif\n", guard, block) : block});
    }
  } else if (action != RepairAction::include) {
    edits = edits_at_matches(*this, source, matches);
  }
  if (!include.empty() && !contains(code, include)) {
    edits.insert(edits.begin(),
                 {openings.after_includes, openings.after_includes, fmt::format("#include {}\n", include)});
  }
  return edits;
}

std::optional<Strings> SourceRepair::words_for(std::string_view word) const {
  const auto matches = source::find_matches(word, "\\A(?:" + find + ")\\z");
  if (action != RepairAction::word || matches.empty()) {
    return std::nullopt;
  }
  const auto words = with_groups(text, matches.front(), word);
  return collect(split_any(words, " ,"), std::identity());
}

bool is_portable_cause(const Knowledge& knowledge, const CauseId& cause) {
  return cause == Cause::warp_size_assumed || cause == Cause::hipify_name_clash ||
         cause == Cause::cuda_branch_skipped ||
         std::ranges::any_of(knowledge.all<SourceRepair>(), [&](const auto& repair) { return repair.cause == cause; });
}

bool has_repair_for_name(const Knowledge& knowledge, const std::string& name) {
  return std::ranges::any_of(knowledge.all<SourceRepair>(), [&](const SourceRepair& row) {
    return row.names.empty()
               ? row.action == RepairAction::swap && source::has_match("#include <" + name + ">", row.find)
               : row.for_name(name).has_value();
  });
}

}  // namespace rocmcheck
