#include "cli/conclude.hpp"

#include "host/streams.hpp"
#include "render/json.hpp"
#include "rules/ranking.hpp"

namespace rocmcheck {

Report make_report(const Session& session, Facts facts, const Judge& judge, const Advise& advise) {
  Report report{.command = session.command, .facts = std::move(facts)};
  Judgement judgement{.unchecked = report.facts.gaps};
  judge({report.facts, session.knowledge}, judgement);
  report.findings = rank_findings(std::move(judgement.findings));
  append(report.ignored, remove_selected(report.findings, session.settings.ignored));
  if (advise) {
    report.advice = advise({report.facts, session.knowledge}, report.findings);
  }
  for (auto& entry : judgement.unchecked) {
    const auto is_same = [&](const Unchecked& other) { return other.fields() == std::as_const(entry).fields(); };
    if (includes(session.settings.ignored, entry.id)) {
      add_once(report.ignored, entry.id);
    } else if (std::ranges::none_of(report.unchecked, is_same)) {
      report.unchecked.push_back(std::move(entry));
    }
  }
  return report;
}

Result<void> write_report(const Session& session, const Report& report, const Describe& describe) {
  const auto format = session.settings.format.value_or(Format::text);
  if (format != Format::text && format != Format::json) {
    return fail(fmt::format("the {} format is not built yet", name_of(format)));
  }
  const auto text = format == Format::json
                        ? render_json(report)
                        : render_text(report, session.style, describe ? describe(report, session.style) : TextParts());
  const auto& output = session.settings.output;
  return output && *output != "-" ? write_file(*output, text) : write_stream(Stream::output, text);
}

int gate_status(const Settings& settings, const Report& report) {
  if (settings.fail_on == FailLevel::never) {
    return exit_passed;
  }
  const auto level = settings.fail_on == FailLevel::error ? Severity::error : Severity::warning;
  const bool failed = std::ranges::any_of(report.findings, [&](const Finding& one) { return one.severity <= level; });
  return failed || (settings.strict && !report.unchecked.empty()) ? exit_findings : exit_passed;
}

Result<int> conclude(const Session& session, Facts facts, const Judge& judge, const Describe& describe) {
  const auto report = make_report(session, std::move(facts), judge);
  return write_report(session, report, describe).map([&] { return gate_status(session.settings, report); });
}

}  // namespace rocmcheck
