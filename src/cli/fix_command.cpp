#include "cli/command.hpp"
#include "cli/conclude.hpp"
#include "cli/plan_runner.hpp"
#include "cli/resolve.hpp"
#include "cli/survey.hpp"
#include "formats/log/pattern.hpp"
#include "host/streams.hpp"
#include "host/temporary_folder.hpp"
#include "knowledge/repairs.hpp"
#include "rules/build/preflight.hpp"
#include "rules/judge.hpp"
#include "util/encoding.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

void list_steps(const Session& session, std::string_view heading, const Steps& steps) {
  const auto style = text_style(session.arguments, session.caller, Stream::error);
  auto text = style.paint(Colour::bold, heading) + "\n";
  for (const auto& step : steps) {
    text += style.command("  ", step.command);
  }
  std::ignore = write_stream(Stream::error, steps.empty() ? "" : text + "\n");
}

bool patches(const Steps& steps) {
  return first_with(steps, StepKind::patch, &Step::kind) != nullptr;
}

bool blames_sources(const Knowledge& knowledge, const Report& failed_build) {
  static const Pattern in_source(R"(\.(?:hip|cuh?|cpp|cc|h|hpp):\d+.*error)");
  const auto is_compile_error = [](const Evidence& one) { return in_source.matches(one.text); };
  return std::ranges::any_of(failed_build.findings, [&](const Finding& finding) {
    return finding.is_sure_error() &&
           (is_portable_cause(knowledge, finding.id) || std::ranges::any_of(finding.evidence, is_compile_error));
  });
}

// The steps that have just failed are no advice.
Report without_patch(Report report) {
  report.advice.reset();
  report.plan.clear();
  for (auto& finding : report.findings) {
    if (patches(finding.fix.steps)) {
      finding.fix = {.summary = "`rocmcheck port` repairs this, and lists what is left to do by hand."};
    }
  }
  return report;
}

// One run of `fix`: for the targets of a line or, if it names none, for what `check` finds.
class Repair {
 public:
  Repair(Session session, InstallerLine line) : session_(std::move(session)), line_(std::move(line)) {}

  Result<int> run() {
    auto facts = has_targets() ? survey_resolved(session_, line_, ResolveFor::plan) : survey(session_);
    if (!facts) {
      return fail(facts);
    }
    const auto options = facts->preflight.value_or(Preflight()).command.options;
    if (options.elsewhere || options.dry_run) {
      return fail(
          "'fix' installs into the judged environment, so it takes no dry run and no other folder; 'preflight' and "
          "'run' do");
    }
    // A project can have an environment of its own, and every later look has to be at that one.
    if (facts->python && facts->python->kind == PythonKind::conda) {
      session_.settings.python = session_.settings.python.value_or(facts->python->prefix);
    }
    const auto report = report_with_plan(*facts);
    if (failed_build_ && !patches(report.plan)) {
      return finish(*failed_build_, exit_findings);
    }
    const bool is_done = has_targets() && is_installed_already({*facts, session_.knowledge, session_.settings.ignored});
    const auto plan = is_done ? DividedPlan() : divide_plan(session_.knowledge, report, has_targets());
    if (std::ranges::count(plan.ours, StepKind::variable, &Step::kind) == std::ssize(plan.ours)) {
      return leave_to_user(*facts, plan);
    }
    if (!facts->python || !facts->python->executable) {
      return fail("'fix' needs the environment's interpreter; activate the environment, or name it with --python");
    }
    list_steps(session_, "These steps change " + environment_name(*facts), plan.ours);
    list_steps(session_, "These are left to you", plan.users);
    if (!session_.arguments.has("--yes")) {
      if (!is_terminal(Stream::input)) {
        return fail("nothing was changed, since there is no terminal to ask on; --yes takes the steps without asking");
      }
      if (!user_agrees("Take the steps?")) {
        say("nothing was changed", "fix");
        return exit_findings;
      }
    }
    return carry_out(*facts, plan.ours);
  }

 private:
  bool has_targets() const { return names_targets(line_); }

  static std::string environment_name(const Facts& facts) { return printable(facts.python.value_or(Python()).prefix); }

  // pip keeps its own checkouts under src too. A package that is installed in place goes on needing its clone.
  static std::string work_folder_of(const Facts& facts) {
    return join_path(facts.python.value_or(Python()).prefix, fmt::format("src/rocmcheck-{}", seconds_since_epoch()));
  }

  Report judged(const Session& session, Facts facts) const {
    return has_targets() ? make_report(session, std::move(facts), judge_preflight)
                         : make_report(session, std::move(facts), judge_everything);
  }

  // Its commands are to be run, so it is never redacted.
  Report report_with_plan(const Facts& facts) {
    auto planning = session_;
    planning.settings.redact = false;
    planning.work_folder = work_folder_ = work_folder_of(facts);
    return judged(planning, facts);
  }

  Result<int> finish(const Report& report, int least_status) const {
    return conclude_with_advice(session_, report).map([&](int status) { return std::max(least_status, status); });
  }

  Result<int> leave_to_user(const Facts& facts, const DividedPlan& plan) const {
    auto report = judged(session_, facts);
    const bool passes = gate_status(session_.settings, report) == exit_passed;
    if (!plan.users.empty()) {
      say("nothing was changed: the steps need root, your own files or your decision, so they are left to you", "fix");
    } else if (passes) {
      say("there is nothing to do", "fix");
      report.advice.reset();
      report.plan.clear();
    } else {
      say("nothing was changed, since no command cures this", "fix");
    }
    return finish(report, has_targets() && !plan.users.empty() ? exit_findings : exit_passed);
  }

  Result<int> carry_out(const Facts& before, const Steps& steps) {
    auto log = RunLog::open(session_, before);
    if (!log) {
      return fail(log);
    }
    const auto end = take_steps(session_, before, steps, *log);
    if (!end || end->status != 0 || std::ranges::count(steps, StepKind::source, &Step::kind) == 0) {
      remove_folder(work_folder_);
      remove_if_empty(parent_path(work_folder_));
    }
    say(log->whereabouts(), "fix");
    if (end && end->interrupted) {
      end_as_command_did(*end);
      return end->status;
    }
    if (end && end->status != 0 && end->kind == StepKind::patch) {
      say("nothing was built, for the reason that `port` gives above", "fix");
      return finish(without_patch(failed_build_ ? *failed_build_ : judged(session_, before)), exit_findings);
    }
    auto after = end.and_then(
        [&](const CommandEnd& /*end*/) { return has_targets() ? survey_for(session_, line_) : survey(session_); });
    if (!after) {
      return fail(after);
    }
    if (has_targets()) {
      log->record_outcome(session_, end->status, *after);
    } else if (end->status != 0) {
      after->logs.push_back(log->scanned_failure());
    }
    const auto report = judged(session_, std::move(*after));
    // Only the compiler finds some of the faults that a patch cures.
    if (end->status != 0 && has_targets() && !patches(steps) && blames_sources(session_.knowledge, report)) {
      failed_build_ = report;
      session_.sources_failed = true;
      return run();
    }
    return finish(report, end->status == 0 ? exit_passed : exit_findings);
  }

  Session session_;
  InstallerLine line_;
  std::string work_folder_;
  std::optional<Report> failed_build_;  // Set while the build is tried again from a patched copy.
};

Result<int> run_fix(const Session& session) {
  return asked_line(session).and_then([&](const InstallerLine& line) {
    return session_for(session, line).and_then([&](const Session& adjusted) { return Repair(adjusted, line).run(); });
  });
}

}  // namespace

Command fix_command() {
  auto options = target_options();
  options.insert(options.begin(), {.name = "--yes", .help = "Take the steps without asking.", .short_name = "-y"});
  options.push_back(log_option());
  options.push_back(resolve_timeout_option());
  return {
      .name = "fix",
      .question = "Carry out the advice, and see that it worked.",
      .description =
          "With no target, it repairs what `check` finds. With targets or a command, it installs them as `preflight` "
          "advises. It shows the steps, asks, takes them and judges again.\n"
          "It changes only the judged Python environment, and a build that fails leaves the installed copy and torch "
          "in place. "
          "Steps that need root, or that change your own files, are printed and left to you. With no terminal and no "
          "--yes, it changes nothing and the exit status is 2.",
      .operands = "[TARGET...] [-- COMMAND...]",
      .takes_command_words = true,
      .shared_options = live_machine_options(),
      .options = options,
      .examples = {{"Repair the active environment:", "rocmcheck fix --arch gfx90a"},
                   {"Install a package in an image build:", "rocmcheck fix --yes --arch gfx942 torch-scatter"}},
      .run = run_fix,
  };
}

}  // namespace rocmcheck
