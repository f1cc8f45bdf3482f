#include "cli/plan_runner.hpp"

#include "cli/conclude.hpp"
#include "cli/survey.hpp"
#include "formats/package_metadata.hpp"
#include "host/process.hpp"
#include "host/temporary_folder.hpp"
#include "knowledge/packages.hpp"
#include "plan/writer.hpp"
#include "probes/compile/jobs.hpp"
#include "probes/files.hpp"
#include "reports/redaction/secrets.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

bool changes_only_environment(const Step& step) {
  return !includes(std::array{StepKind::variable, StepKind::user, StepKind::system}, step.kind);
}

bool changes_torch(const Step& step) {
  return first_with(step.packages, "torch", &StepPackage::name) != nullptr;
}

// Runs commands as in the judged environment: with its programs first on PATH, and with nothing that sends pip
// elsewhere.
class Shell {
 public:
  Shell(const Session& session, const Facts& facts, RunLog& log) : log_(&log), variables_(session.settings.variables) {
    auto typed = session.arguments.operands;
    append(typed, session.arguments.command_words.value_or(Strings()));
    append(variables_, placeholder_values(facts, typed));
    lines_ = {"unset PIP_TARGET PIP_PREFIX PIP_ROOT",
              shell_export("PATH", parent_path(interpreter_of(facts.python))) + R"(:"$PATH")"};
  }

  void set(const Step& step) { lines_.push_back(step.command); }

  // The line that was shown is the line that runs. Standard output is kept for the report.
  Result<CommandEnd> run(const std::string& command, const Strings& first = {}) const {
    const auto script = fmt::format("{}\n{}\nexec env {} >&2", join(lines_, "\n"), join(first, "\n"), command);
    const Orphans orphans;
    auto end = log_->run("/bin/sh", {"sh", "-c", script}, variables_);
    if (end && end->status != 0) {
      orphans.stop();
    }
    return end;
  }

 private:
  RunLog* log_;
  Assignments variables_;
  Strings lines_;
};

// A dependency could make the installer replace the ROCm torch. Under this constraint it fails instead.
Result<CommandEnd> run_keeping_torch(const Shell& shell, const Facts& facts, const Step& step) {
  const auto* torch = facts.has_rocm_torch() ? find_package(facts.packages, "torch") : nullptr;
  if (torch == nullptr || !torch->version || changes_torch(step)) {
    return shell.run(step.command);
  }
  return TemporaryFolder::create().and_then([&](const TemporaryFolder& folder) {
    Strings lines;
    for (const auto* variable : {"PIP_CONSTRAINT", "UV_CONSTRAINT"}) {
      lines.push_back(fmt::format(R"({}"${{{}:+ ${}}}")", shell_export(variable, folder.path() + "/torch.txt"),
                                  variable, variable));
    }
    return folder.add_file("torch.txt", "torch==" + torch->version->text() + "\n").and_then([&] {
      return shell.run(step.command, lines);
    });
  });
}

// The step names rocmcheck, which has to be this program with these rules, whether or not it is on PATH.
Result<CommandEnd> run_own_program(const Session& session, const Shell& shell, const Step& step) {
  return TemporaryFolder::create().and_then([&](const TemporaryFolder& folder) {
    folder.add_link("rocmcheck", session.caller.real_path("/proc/self/exe").value_or(""));
    auto rules = session.arguments.all("--rules");
    rules.insert(rules.begin(), session.caller.variable("ROCMCHECK_RULES").value_or(""));
    return shell.run(step.command, {shell_export("PATH", folder.path()) + R"(:"$PATH")",
                                    shell_export("ROCMCHECK_RULES", join(rules, ":"))});
  });
}

Result<CommandEnd> run_step(const Session& session, const Shell& shell, const Facts& facts, const Step& step) {
  if (step.kind != StepKind::patch) {
    return run_keeping_torch(shell, facts, step);
  }
  auto end = run_own_program(session, shell, step);
  // The step's last words are the copy, which is in the work folder, and the original.
  const auto& original = step.words.back();
  compile::link_surroundings(session.host, original, *(step.words.end() - 2));
  return end;
}

// The state that a failed step goes back to.
class Checkpoint {
 public:
  explicit Checkpoint(Facts facts) : facts_(std::move(facts)) {}

  // No index need have the old torch and what was built for it, so their files are held on to. Installers replace a
  // file and never write into it, so a hard link keeps it as it is.
  void keep_files(const Host& host) {
    const auto* torch = find_package(facts_.packages, "torch");
    auto folder =
        TemporaryFolder::create_in(torch != nullptr ? torch->location : facts_.python.value_or(Python()).prefix);
    if (!folder) {
      return;
    }
    kept_.emplace(std::move(*folder));
    for (const auto& package : facts_.packages) {
      Strings files;
      bool is_whole = !package.shadowed;
      for (const auto& name : recorded_files(text_of(host, join_path(package.metadata, "RECORD")))) {
        const auto path = normal_path(join_path(package.location, name));
        if (const auto kept = kept_->keep(path)) {
          files.push_back(path);
        } else {
          is_whole = is_whole && kept.error().is_absent();
        }
      }
      if (is_whole && !files.empty()) {
        files_[package.name] = std::move(files);
      }
    }
    stamps_ = stamp_packages(facts_);
  }

  void go_back(const Session& session, const Shell& shell) const {
    const auto now = survey(session).value_or(facts_);
    const auto stamps = stamp_packages(now);
    const auto is_kept_copy_gone = [&](const std::string& name) {
      return files_.contains(name) && value_at(stamps, name) != value_at(stamps_, name);
    };
    Strings unwanted;
    Strings replaced{"--no-deps"};
    for (const auto& package : now.packages) {
      const auto* earlier = find_package(facts_.packages, package.name);
      if (earlier == nullptr || is_kept_copy_gone(package.name)) {
        add_once(unwanted, package.name);
      } else if (const auto& version = earlier->version; !package.shadowed && version && version != package.version &&
                                                         !earlier->origin && version->label().empty()) {
        replaced.push_back(package.name + "==" + version->text());
      }
    }
    if (!unwanted.empty()) {
      undo(session, shell, uninstall_step(unwanted));
    }
    for (const auto& [name, files] : files_) {
      put_back(name, files, is_kept_copy_gone(name));
    }
    if (replaced.size() > 1) {
      undo(session, shell, install_step(replaced));
    }
  }

 private:
  void undo(const Session& session, const Shell& shell, const Step& step) const {
    const auto command = command_of({facts_, session.knowledge}, step);
    say("undoing what was put in for it: " + command, "fix");
    if (const auto end = shell.run(command); !end || end->status != 0) {
      say("that failed too, so run it yourself", "fix");
    }
  }

  // Two packages can share files, as the tritons do, so those of an unchanged package go back too.
  void put_back(const std::string& name, const Strings& files, bool was_changed) const {
    std::string outcome = was_changed ? "the earlier " + name + " is back in place" : "";
    for (const auto& path : files) {
      if (const auto moved = kept_->put_back(path); !moved && !moved.error().is_absent()) {
        outcome = fmt::format("install {} again, since it cannot be put back: {}", name, moved.error().message);
      }
    }
    if (!outcome.empty()) {
      say(outcome, "fix");
    }
  }

  Facts facts_;
  std::optional<TemporaryFolder> kept_;
  std::map<std::string, Strings> files_;  // Of the packages that are kept whole.
  InstallStamps stamps_;
};

}  // namespace

DividedPlan divide_plan(const Knowledge& knowledge, const Report& report, bool is_one_install) {
  const auto is_edit = [](const Finding& finding) { return finding.fix.edit && finding.severity != Severity::note; };
  const auto is_users = [&](const Step& step) {
    // An index may have a stranger's package under a name that is known only from --require-hip.
    const bool is_guess = !is_one_install && includes(report.facts.request.require_hip, step.subject) &&
                          find_package(report.facts.packages, step.subject) == nullptr &&
                          find_profile(knowledge, step.subject) == nullptr;
    return is_guess || step.kind == StepKind::user || step.kind == StepKind::system;
  };
  const bool is_blocked =
      report.advice && std::ranges::count(report.advice->verdicts, Outlook::blocked, &Verdict::outlook) > 0;
  const bool has_edit = report.advice ? report.advice->edit.has_value() : std::ranges::any_of(report.findings, is_edit);
  if (has_edit || is_blocked ||
      ((is_one_install || report.facts.project) && std::ranges::any_of(report.plan, is_users))) {
    return {.users = report.plan};
  }
  DividedPlan divided;
  Strings waiting;
  for (const auto& step : report.plan) {
    if (is_users(step) && !step.subject.empty()) {
      waiting.push_back(step.subject);
    }
  }
  for (const auto& step : report.plan) {
    const bool waits = includes(waiting, step.subject) || (includes(waiting, "torch") && !step.subject.empty());
    // A variable that a build needs is set for the steps after it.
    const bool serves_build = step.kind == StepKind::variable && (is_one_install || !step.subject.empty());
    (!waits && (changes_only_environment(step) || serves_build) ? divided.ours : divided.users).push_back(step);
  }
  return divided;
}

Result<PlanEnd> take_steps(const Session& session, const Facts& facts, const Steps& steps, RunLog& log) {
  const InterruptGuard guard;
  Shell shell(session, facts, log);
  auto now = survey(session);
  std::optional<Checkpoint> checkpoint(now.value_or(facts));
  // What is built after a change of torch works only with the new one, so such a plan stands or falls as a whole.
  const bool is_whole = std::ranges::any_of(steps, changes_torch);
  if (is_whole) {
    checkpoint->keep_files(session.host);
  }
  for (std::size_t i = 0; now && i < steps.size(); ++i) {
    const auto& step = steps[i];
    const CommandEnd interrupted{.status = exit_findings, .interrupted = true};
    say(fmt::format("step {} of {}: {}", i + 1, steps.size(), step.command), "fix");
    if (step.kind == StepKind::variable) {
      shell.set(step);
      continue;
    }
    auto end = was_interrupted() ? interrupted : run_step(session, shell, *now, step);
    const bool is_last = i + 1 == steps.size();
    if (end && end->status == 0 && !step.subject.empty() && (is_last || steps[i + 1].subject != step.subject)) {
      now = survey(session);
      // Otherwise a package that has been mended stays so, whatever happens to the next.
      if (now && (!is_whole || is_last)) {
        checkpoint.emplace(*now);
      }
    }
    if (!end || end->status != 0 || end->interrupted) {
      say(fmt::format("step {} {}", i + 1, end && end->status == 0 ? "was interrupted" : "did not finish"), "fix");
      checkpoint->go_back(session, shell);
      return end.map([&](const CommandEnd& how) { return PlanEnd{how.status == 0 ? interrupted : how, step.kind}; });
    }
  }
  return now.map([](const Facts& /*facts*/) { return PlanEnd(); });
}

}  // namespace rocmcheck
