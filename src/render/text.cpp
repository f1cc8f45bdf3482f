#include "render/text.hpp"

#include <array>

#include "render/machine_summary.hpp"
#include "render/problems.hpp"
#include "render/python_summary.hpp"
#include "util/encoding.hpp"

namespace rocmcheck {
namespace {

constexpr std::string_view continued = "          ";

std::string label_of(const Finding& finding) {
  return fmt::format("{}[{}]", name_of(finding.severity), printable(finding.id));
}

std::string render_title(const Finding& finding, const TextStyle& style) {
  static constexpr std::array colours{Colour::red, Colour::yellow, Colour::cyan};
  const auto label = label_of(finding);
  // Wrapped with a short indent first, since colour codes take no room.
  const auto lines = style.paragraph("    ", label + ": " + qualified_title(finding)).substr(4);
  return style.paint(colours.at(static_cast<std::size_t>(finding.severity)), label) + lines.substr(label.size());
}

std::string render_evidence(const Evidence& evidence, std::string_view source_above, const TextStyle& style) {
  auto place = evidence.line && evidence.source == source_above ? "" : style.short_path(evidence.source);
  if (evidence.line) {
    place += fmt::format("{}{}", place.empty() ? "line " : ":", *evidence.line);
  }
  const auto* separator = place.empty() || evidence.text.empty() ? "" : ": ";
  return style.paragraph("    ", place + separator + evidence.text).substr(2);
}

std::string render_root(const Finding& finding, const TextStyle& style) {
  constexpr std::size_t most_evidence = 6;
  std::string text = render_title(finding, style);
  for (std::size_t i = 0; i < std::min(finding.evidence.size(), most_evidence); ++i) {
    text += render_evidence(finding.evidence[i], i == 0 ? Path() : finding.evidence[i - 1].source, style);
  }
  if (finding.evidence.size() > most_evidence) {
    text += fmt::format("  and {} more, which --json lists\n", finding.evidence.size() - most_evidence);
  }
  if (finding.detail) {
    text += style.paragraph("  ", *finding.detail);
  }
  return text + render_fix(finding.fix, style);
}

std::string render_with_consequences(const Problem& problem, const TextStyle& style) {
  auto text = render_root(*problem.root, style);
  for (const auto* consequence : problem.consequences) {
    text += style.paragraph("  so:     ", fmt::format("{} [{}]", qualified_title(*consequence), consequence->id));
  }
  return text;
}

std::string render_unchecked(const std::vector<Unchecked>& unchecked, const TextStyle& style) {
  constexpr std::size_t most_shown = 8;
  std::string text;
  for (std::size_t i = 0; i < std::min(unchecked.size(), most_shown); ++i) {
    const auto& entry = unchecked[i];
    text += style.paragraph("    ", fmt::format("unchecked[{}]: {}: {}", entry.id, entry.what, entry.why)).substr(4);
  }
  if (unchecked.size() > most_shown) {
    text += fmt::format("and {} more unchecked, which --json lists\n", unchecked.size() - most_shown);
  }
  return text;
}

std::string render_closing(const Report& report, const TextStyle& style) {
  auto line = count_findings(report.findings);
  if (!report.ignored.empty()) {
    line += fmt::format(", {} ignored", report.ignored.size());
  }
  line += ".";
  if (!report.findings.empty()) {
    line += " More on it: rocmcheck rules " + report.findings.front().id;
  }
  return style.paragraph("", line);
}

}  // namespace

std::string render_fix(const Fix& fix, const TextStyle& style) {
  std::string text;
  if (!fix.summary.empty()) {
    text = style.paragraph(continued, fix.summary);
  }
  if (fix.edit) {
    text += style.paragraph(continued, fmt::format("Add to {}:", style.short_path(fix.edit->file)));
    for (const auto& line : fix.edit->lines) {
      text += line.empty() ? "\n" : fmt::format("{}  {}\n", continued, printable(line));
    }
  }
  for (const auto& command : fix.commands) {
    text += style.command(continued, command);
  }
  if (!text.empty()) {
    text.replace(0, continued.size(), style.paint(Colour::green, "  fix:    "));
  }
  if (fix.verify) {
    text += style.command("  verify: ", *fix.verify);
  }
  return text;
}

std::string count_findings(const std::vector<Finding>& findings) {
  const auto problems = problems_of(findings);
  Strings counts;
  for (const auto severity : {Severity::error, Severity::warning, Severity::note}) {
    if (const auto count = std::ranges::count(problems, severity, &Problem::severity); count > 0) {
      counts.push_back(counted(static_cast<std::size_t>(count), name_of(severity)));
    }
  }
  return counts.empty() ? "No problem found" : join(counts, ", ");
}

std::string render_text(const Report& report, const TextStyle& style, const TextParts& parts) {
  const auto problems = problems_of(report.findings);
  // The answer should fit on a screen.
  const bool is_brief =
      !style.full && report.command != "report" && !problems.empty() && problems.front().severity != Severity::note;
  const auto machine =
      is_brief ? render_brief_machine_summary(report.facts, style) : render_machine_summary(report.facts, style);
  Strings blocks{machine + render_python_summary(report.facts, style), parts.before_findings};
  std::string one_liners;
  for (const auto& problem : problems) {
    if (is_brief && problem.severity == Severity::note) {
      one_liners += render_title(*problem.root, style);
    } else {
      blocks.push_back(render_with_consequences(problem, style));
    }
  }
  append(blocks, Strings{one_liners + render_unchecked(report.unchecked, style), parts.after_findings,
                         render_closing(report, style)});
  std::erase(blocks, "");
  return join(blocks, "\n");
}

}  // namespace rocmcheck
