#include "cli/command.hpp"
#include "cli/conclude.hpp"
#include "cli/survey.hpp"
#include "probes/port/port.hpp"
#include "render/formats.hpp"
#include "rules/source/source_scan.hpp"
#include "util/encoding.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

TextParts describe_port(const Report& report, const TextStyle& style) {
  const auto port = report.facts.port.value_or(Port());
  TextParts parts;
  for (const auto& edit : port.edits) {
    parts.before_findings +=
        style.hanging("  ", fmt::format("{}:{}: {}", printable(edit.file), edit.line, printable(edit.summary)));
  }
  const auto* state = port.compiles ? "compiles" : "does not yet compile";
  parts.before_findings =
      style.heading("Port",
                    fmt::format("{}, {}. The {} {} for {}. Nothing was linked or run.", style.short_path(port.folder),
                                counted(port.edits.size(), "repair"), port.edits.empty() ? "source" : "patched source",
                                state, join_in_prose(port.targets))) +
      parts.before_findings;
  return parts;
}

// A warning is something left to review, so it fails too.
int port_status(const Session& session, const Report& report) {
  auto settings = session.settings;
  settings.fail_on = FailLevel::warning;
  return gate_status(settings, report);
}

Result<int> run_port(const Session& session) {
  const auto& operands = session.arguments.operands;
  if (operands.size() != 1) {
    return fail("name one folder, as in: rocmcheck port ./my-extension");
  }
  const auto copy = session.arguments.last("--into");
  if (const auto free = copy ? check_place_of_copy(session.host, operands.front(), *copy) : Result<void>(); !free) {
    return fail(free);
  }
  auto facts = survey(session);
  const auto ported = facts.and_then([&](Facts& known) {
    return port_folder(session.host, session.knowledge, operands.front(), [](auto line) { say(line, "port"); }, known);
  });
  if (!ported) {
    return fail(ported);
  }
  auto report = make_report(session, std::move(*facts), judge_port);
  report.patch = ported->patch;
  const int status = port_status(session, report);
  // Without a copy, the build that follows cannot make code that is still wrong.
  const auto write_copy = [&] {
    if (!copy) {
      return Result<void>();
    }
    if (status != exit_passed) {
      say("no copy was made, since something remains; --ignore sets aside a warning that you have checked", "port");
      return Result<void>();
    }
    return write_patched_copy(session.host, operands.front(), *ported, *copy).map([&] {
      say("the patched copy is " + printable(*copy), "port");
    });
  };
  if (session.settings.format == Format::json) {
    return write_report(session, report).and_then(write_copy).map([&] { return status; });
  }
  const auto style = text_style(session.arguments, session.caller, Stream::error);
  std::ignore = write_stream(Stream::error, render_text(report, style, describe_port));
  return write_output(session, ported->patch).and_then(write_copy).map([&] { return status; });
}

}  // namespace

Command port_command() {
  return {
      .name = "port",
      .question = "Which edits make this CUDA extension build on ROCm?",
      .description =
          "Prints a patch for `git apply` or `patch -p1` inside FOLDER, and never writes there. In a temporary copy, "
          "it repairs the sources and the build script, and has the real compilers check them, until they compile for "
          "every target or nothing more is known. It runs no setup.py and needs no GPU.\n"
          "The exit status is 0 if the patched sources compile and nothing is left to review. It is 1 if something "
          "remains, which is listed on standard error; the patch so far is still printed.",
      .operands = "FOLDER",
      .shared_options = {"--python", "--rocm", "--arch", "--env", "--ignore", "--strict", "--json", "--full",
                         "--output"},
      .options = {{.name = "--into",
                   .value = "DIR",
                   .help = "If nothing remains, also make this new folder a patched copy of FOLDER."}},
      .examples = {{"Port a checkout in place:", "rocmcheck port --arch gfx90a . | git apply"},
                   {"Save the patch, to read it first:", "rocmcheck port -o rocm.patch ./simple-knn"}},
      .run = run_port,
  };
}

}  // namespace rocmcheck
