#include "cli/conclude.hpp"

#include "host/host.hpp"
#include "host/streams.hpp"
#include "host/writing.hpp"
#include "knowledge/packages.hpp"
#include "probes/install/build_machine.hpp"
#include "render/formats.hpp"
#include "render/inert.hpp"
#include "reports/redaction/redactor.hpp"
#include "reports/redaction/secrets.hpp"

namespace rocmcheck {
namespace {

Format format_of(const Session& session) {
  return session.settings.format.value_or(session.command == "report" ? Format::json : Format::text);
}

Gate gate_of(const Settings& settings) {
  if (settings.fail_on == FailLevel::never) {
    return {.level = std::nullopt, .strict = settings.strict};
  }
  return {.level = settings.fail_on == FailLevel::warning ? Severity::warning : Severity::error,
          .strict = settings.strict};
}

// Logs and paths on the command line are the caller's, whichever machine the facts describe.
void learn_caller(const Session& session, Redactor& redactor) {
  redactor.learn_machine({.host_name = own_host_name(), .working_folder = session.caller.working_folder()});
  for (const auto* host : {&session.host, &session.caller}) {
    for (const auto& [name, value] : host->variables()) {
      redactor.learn_variable(name, value);
    }
  }
}

void redact(const Session& session, Facts& facts, Strings& selectors) {
  Redactor redactor(session.knowledge);
  secrets_of(session).mask_strings(facts);
  redactor.learn_machine(facts.machine);
  learn_caller(session, redactor);
  redactor.redact_facts(facts);
  for (auto& selector : selectors) {
    selector = redactor.redact_selector(selector);
  }
}

// With no profile, only its own build files tell how to rebuild a package. They are read only when a finding needs
// that.
void probe_sources_to_rebuild(const Session& session, const Judge& judge, Facts& facts) {
  const auto is_from_folder = [&](const Package& package) {
    return package.origin && package.origin->folder && package.installer != "conda" &&
           find_profile(session.knowledge, package.name) == nullptr;
  };
  if (session.saved || facts.preflight || std::ranges::none_of(facts.packages, is_from_folder)) {
    return;
  }
  Judgement judgement;
  judge({facts, session.knowledge}, judgement);
  for (auto& package : facts.packages) {
    const auto needs_it = [&](const Finding& finding) {
      const auto* need = std::get_if<NeedPackage>(&finding.fix.need);
      return need != nullptr && need->package.name == package.name;
    };
    if (is_from_folder(package) && std::ranges::any_of(judgement.findings, needs_it)) {
      probe_source_of(session.host, session.knowledge, package, facts);
    }
  }
}

// Logs and targets that are named beside a redacted report enter the facts as they are.
bool only_repeats_redacted_facts(const Session& session) {
  const auto& arguments = session.arguments;
  const bool adds_facts = !arguments.operands.empty() || arguments.command_words || arguments.has("--log");
  return session.saved && session.saved->redacted && !adds_facts;
}

Checkout checkout_of(const Host& caller) {
  const auto& here = caller.working_folder();
  const auto workspace = caller.variable("GITHUB_WORKSPACE").value_or("");
  return {.top = caller.real_path(workspace.empty() ? here : workspace).value_or(here), .working_folder = here};
}

std::string render_report(const Session& session, const Report& report, const Describe& describe) {
  const auto parts = [&] { return describe ? describe(report, TextStyle()) : TextParts(); };
  switch (format_of(session)) {
    case Format::json:
      return render_json(report);
    case Format::markdown:
      return render_markdown(report, parts());
    case Format::github:
      return render_github(report, parts(), gate_of(session.settings), checkout_of(session.caller));
    case Format::junit:
      return render_junit(report, parts(), gate_of(session.settings));
    case Format::text:
      break;
  }
  return render_text(report, session.style, describe);
}

}  // namespace

Secrets secrets_of(const Session& session) {
  Secrets secrets;
  for (const auto* host : {&session.caller, &session.host}) {
    for (const auto& [name, value] : host->variables()) {
      secrets.learn_variable(name, value);
    }
  }
  secrets.learn_command(session.arguments.operands);
  secrets.learn_command(session.arguments.command_words.value_or(Strings()));
  return secrets;
}

bool is_redacting(const Session& session) {
  return session.settings.redact && (session.command == "report" || format_of(session) == Format::markdown);
}

Report make_report(const Session& session, Facts facts, const Judge& judge) {
  probe_sources_to_rebuild(session, judge, facts);
  Report report{.command = session.command, .facts = std::move(facts)};
  auto selectors = session.settings.ignored;
  if (is_redacting(session)) {
    redact(session, report.facts, selectors);
  }
  report.redacted = is_redacting(session) || only_repeats_redacted_facts(session);
  fill_report({report.facts, session.knowledge, selectors, session.work_folder, session.sources_failed}, judge, report);
  for_each_command(report, [&](Text& command) { command = with_credentials(report.facts, std::move(command)); });
  secrets_of(session).mask(report);
  return report;
}

Result<void> write_output(const Session& session, std::string_view text) {
  const auto& output = session.settings.output;
  return output && *output != "-" ? write_file(*output, text) : write_stream(Stream::output, text);
}

Result<void> write_report(const Session& session, const Report& report, const Describe& describe) {
  // A command's own probes can meet damage that the survey did not, and would take such a file for absent.
  return session.check_image().and_then(
      [&] { return write_output(session, render_report(session, report, describe)); });
}

int gate_status(const Settings& settings, const Report& report) {
  const auto gate = gate_of(settings);
  const bool failed =
      std::ranges::any_of(report.findings, [&](const Finding& one) { return gate.fails(one.severity); });
  return failed || (gate.fails_unchecked() && !report.unchecked.empty()) ? exit_findings : exit_passed;
}

Result<int> conclude_with_advice(const Session& session, const Report& report) {
  const auto shown = format_of(session) == Format::text ? without_repeated_commands(report) : report;
  return write_report(session, shown, describe_advice).map([&] { return gate_status(session.settings, report); });
}

Result<int> conclude(const Session& session, Facts facts, const Judge& judge, const Describe& describe) {
  const auto report = make_report(session, std::move(facts), judge);
  return write_report(session, report, describe).map([&] { return gate_status(session.settings, report); });
}

std::string without_secrets(std::string_view message) {
  static const auto secrets = [] {
    const auto caller = Host::live();
    Secrets learnt;
    for (const auto& [name, value] : caller.variables()) {
      learnt.learn_variable(name, value);
    }
    return learnt;
  }();
  return secrets.masked(without_credentials(message));
}

std::string message_line(std::string_view message, std::string_view speaker) {
  return inert_line(fmt::format("{}: {}", speaker, without_secrets(message))) + "\n";
}

void say(std::string_view message, std::string_view speaker) {
  std::ignore = write_stream(Stream::error, message_line(message, speaker));
}

}  // namespace rocmcheck
