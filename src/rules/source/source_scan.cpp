#include "rules/source/source_scan.hpp"

#include <span>

#include "knowledge/hip_api.hpp"
#include "plan/writer.hpp"
#include "rules/logs/logs.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

Evidence evidence_of(const SourceScan& scan, const CompileFailure& failure, const CompileError& error) {
  if (error.place) {
    return {join_path(scan.path, error.place->file), error.place->line, error.message};
  }
  return {join_path(scan.path, failure.source), std::nullopt, error.message};
}

// A finding quotes lines of the compiler's output, which the user has not seen.
std::vector<Evidence> in_own_files(const SourceScan& scan, const CompileFailure& failure, const Finding& finding) {
  std::vector<Evidence> evidence;
  for (const auto& error : failure.errors) {
    if (std::ranges::count(finding.evidence, error.log_line, &Evidence::line) > 0) {
      evidence.push_back(evidence_of(scan, failure, error));
    }
  }
  return evidence.empty() ? std::vector{evidence_of(scan, failure, failure.errors.front())} : evidence;
}

Finding unexplained_error(const SourceScan& scan, const CompileFailure& failure) {
  constexpr std::size_t most_quoted = 3;
  Finding finding{.id = Cause::unexplained_failure,
                  .confidence = failure.exact ? Confidence::certain : Confidence::possible,
                  .title = fmt::format("{} of {} does not compile", failure.source, scan.package),
                  .fix = {.summary = "No known cause explains it. Start from the first of these errors."}};
  if (!failure.exact) {
    finding.detail = "Not all of its flags and include folders could be read from setup.py, which may be the reason.";
  }
  for (const auto& error : std::span(failure.errors).first(std::min(failure.errors.size(), most_quoted))) {
    finding.evidence.push_back(evidence_of(scan, failure, error));
  }
  return finding;
}

Finding name_clash(const SourceScan& scan, const Path& source, const Path& twin) {
  return {.id = Cause::hipify_name_clash,
          .title = fmt::format("hipify gives {} and {} the same name", source, twin),
          .detail = "Both are then compiled to one object file, and the build fails.",
          .evidence = {{join_path(scan.path, source), {}, "is renamed to end in _hip"}},
          .fix = {.summary = fmt::format("Rename {}, for example by adding _kernel to its name, and do the same in "
                                         "setup.py if that lists it.",
                                         twin)}};
}

std::vector<Finding> explain_failure(const Context& context, const SourceScan& scan, const CompileFailure& failure) {
  if (failure.twin) {
    return {name_clash(scan, failure.source, *failure.twin)};
  }
  if (failure.errors.empty()) {
    return {};
  }
  auto findings = causes_in_log(context, failure.log);
  std::erase_if(findings, [](const Finding& one) { return one.id == Cause::unexplained_failure; });
  for (auto& finding : findings) {
    finding.evidence = in_own_files(scan, failure, finding);
  }
  return findings.empty() ? std::vector{unexplained_error(scan, failure)} : findings;
}

constexpr std::size_t most_evidence = 12;
constexpr std::size_t names_in_title = 3;

Cause cause_of_issue(const Knowledge& knowledge, const SourceScan& scan, const SourceIssue& issue) {
  switch (issue.kind) {
    case SourceIssueKind::unmapped:
      return Cause::hipify_missing_mapping;
    case SourceIssueKind::cuda_link:
      return Cause::package_no_rocm_support;
    case SourceIssueKind::old_standard:
      return Cause::package_version_mismatch;
    case SourceIssueKind::spaced_launch:
    case SourceIssueKind::not_hipified:
      return Cause::hipify_not_run;
    case SourceIssueKind::cuda_only:
    case SourceIssueKind::inline_ptx:
      return Cause::cuda_only_code;
    case SourceIssueKind::nvcc_flag:
      return Cause::nvcc_flags_to_hipcc;
    case SourceIssueKind::not_in_rocm: {
      const auto* change = find_api_change(knowledge, compiled_name(issue));
      const bool too_old = change != nullptr && scan.hip_version &&
                           (change->is_too_new_for(*scan.hip_version) || scan.hip_version < change->enabled_until);
      return too_old ? Cause::rocm_too_old : Cause::hip_api_changed;
    }
    default:
      return Cause::hip_api_changed;
  }
}

// What is wrong with the names, to follow "PACKAGE uses NAMES, ".
std::string complaint(const Facts& facts, const SourceScan& scan, const CauseId& cause) {
  const auto hip = scan.hip_version ? "HIP " + scan.hip_version->first(2).text() : "this HIP";
  if (cause == Cause::hipify_missing_mapping) {
    return fmt::format("which {} cannot hipify",
                       facts.torch ? "torch " + facts.torch->version.public_text() : "this torch");
  }
  if (cause == Cause::hipify_not_run) {
    return "where hipify does not reach";
  }
  if (cause == Cause::package_version_mismatch) {
    return "which is too old for this torch's headers";
  }
  if (cause == Cause::cuda_only_code || cause == Cause::package_no_rocm_support) {
    return "which only CUDA has";
  }
  if (cause == Cause::nvcc_flags_to_hipcc) {
    return "which only nvcc takes";
  }
  return fmt::format("which {} {}", hip,
                     cause == Cause::rocm_too_old ? "does not have yet" : "lacks or defines differently");
}

std::string names_of(const SourceIssues& issues) {
  Strings names;
  for (const auto* issue : issues) {
    const auto* kind = issue->kind == SourceIssueKind::spaced_launch ? "a kernel launch with " : "";
    add_once(names, issue->kind == SourceIssueKind::inline_ptx ? "inline PTX" : kind + issue->name);
  }
  return join_in_prose(names, names_in_title);
}

std::uint64_t use_count(const SourceIssues& issues) {
  std::uint64_t count = 0;
  for (const auto* issue : issues) {
    count += issue->count;
  }
  return count;
}

// Each name's first use comes before any name's second.
std::vector<Evidence> evidence_for(const SourceScan& scan, const SourceIssues& issues, std::size_t limit) {
  std::vector<Evidence> evidence;
  for (std::size_t round = 0; round < limit; ++round) {
    for (const auto* issue : issues) {
      if (round >= issue->places.size() || evidence.size() == limit) {
        continue;
      }
      evidence.push_back(evidence_at(scan, issue->places[round]));
      if (compiled_name(*issue) != issue->name) {
        evidence.back().text += fmt::format(" (hipified to {})", compiled_name(*issue));
      }
    }
  }
  const auto place = [](const Evidence& item) { return std::tie(item.source, item.line); };
  std::stable_sort(evidence.begin(), evidence.end(), [&](const auto& a, const auto& b) { return place(a) < place(b); });
  evidence.erase(
      std::unique(evidence.begin(), evidence.end(), [&](const auto& a, const auto& b) { return place(a) == place(b); }),
      evidence.end());
  return evidence;
}

Finding finding_about(const SourceScan& scan, const CauseId& cause) {
  Finding finding;
  finding.id = cause;
  finding.subject = scan.package;
  finding.follows = {{Cause::package_no_rocm_support, scan.package}};
  // Another branch would cure the other faults too, but a newer standard does not.
  if (std::ranges::count(scan.issues, SourceIssueKind::old_standard, &SourceIssue::kind) == 0) {
    finding.follows.push_back({Cause::package_version_mismatch, scan.package});
  }
  return finding;
}

bool are_only_warnings(const SourceIssues& issues) {
  return std::ranges::all_of(issues,
                             [](const SourceIssue* one) { return one->kind == SourceIssueKind::retired_macro; });
}

Finding compiled_finding(const Context& context, const SourceScan& scan, const CauseId& cause,
                         const SourceIssues& issues) {
  auto finding = finding_about(scan, cause);
  finding.confidence = Confidence::likely;
  finding.title = fmt::format("{} uses {}, {}", scan.package, names_of(issues), complaint(context.facts, scan, cause));
  finding.evidence = evidence_for(scan, issues, most_evidence);
  finding.detail = fmt::format("{} will fail on {}.", scan.gate ? "A build of its GPU code" : "The build",
                               counted(use_count(issues), "use"));
  finding.fix = source_fix(context, scan, cause, issues);
  if (are_only_warnings(issues)) {
    finding.severity = Severity::warning;
    finding.detail = "The macro is no longer defined, so the code that it guards is silently passed over.";
  }
  return finding;
}

Finding possible_finding(const Context& context, const SourceScan& scan, const CauseId& cause,
                         const SourceIssues& issues) {
  auto finding = finding_about(scan, cause);
  finding.severity = Severity::note;
  finding.confidence = Confidence::possible;
  finding.title =
      fmt::format("{} may use {}, {}", scan.package, names_of(issues), complaint(context.facts, scan, cause));
  finding.evidence = evidence_for(scan, issues, 1);
  finding.detail =
      fmt::format("{} in all, in code that this build may not compile.", counted(use_count(issues), "use"));
  finding.fix.summary = "Nothing, unless the build fails there.";
  return finding;
}

using IssuesByCause = std::map<CauseId, SourceIssues>;

// A compiler that passed every source has the last word, but it assembles and links nothing, and passes a dead #if.
bool is_refuted(const SourceScan& scan, const SourceIssue& issue) {
  return scan.compile && scan.compile->is_clean() && !(issue.compiled && scan.compile->with_cures) &&
         issue.kind != SourceIssueKind::inline_ptx && issue.kind != SourceIssueKind::cuda_link &&
         issue.kind != SourceIssueKind::retired_macro;
}

IssuesByCause issues_by_cause(const Knowledge& knowledge, const SourceScan& scan, bool compiled) {
  IssuesByCause issues;
  for (const auto& issue : scan.issues) {
    if (issue.compiled == compiled && !is_refuted(scan, issue)) {
      issues[cause_of_issue(knowledge, scan, issue)].push_back(&issue);
    }
  }
  return issues;
}

// What the log rules make of the errors that `preflight --compile` met, with the project's own lines as evidence.
std::vector<Finding> compile_findings(const Context& context, const SourceScan& scan) {
  if (!scan.compile || !scan.compile->failure) {
    return {};
  }
  auto failures = scan.compile->more_failures;
  failures.insert(failures.begin(), *scan.compile->failure);
  std::vector<Finding> findings;
  for (const auto& failure : failures) {
    for (auto& finding : explain_failure(context, scan, failure)) {
      finding.subject = scan.package;
      finding.fix.verify = verify_command(context.facts, {"preflight", "--compile", scan.path});
      if (!failure.built) {
        finding.confidence = Confidence::possible;
        finding.detail =
            "It cannot be told, without running setup.py, that the build compiles this source in this way.";
      }
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

// The scan knows every use of a name and the better fix, so where the compiler agrees, its finding is only made
// certain.
void judge_issues(const Context& context, const SourceScan& scan, Judgement& judgement) {
  auto refused = compile_findings(context, scan);
  std::vector<Finding> predicted;
  for (const auto& [cause, issues] : issues_by_cause(context.knowledge, scan, true)) {
    auto& finding = predicted.emplace_back(compiled_finding(context, scan, cause, issues));
    const auto is_its_place = [&finding](const Evidence& seen) {
      return std::ranges::any_of(finding.evidence, [&](const Evidence& one) {
        return seen.line && one.line == seen.line && one.source == seen.source;
      });
    };
    const auto confirms = [&](const Finding& one) {
      return finding.severity == Severity::error &&
             ((one.id == finding.id && !scan.compile->with_cures) || std::ranges::all_of(one.evidence, is_its_place));
    };
    if (std::erase_if(refused, confirms) > 0) {
      finding.confidence = Confidence::certain;
    }
  }
  for (auto& finding : refused) {
    finding.follows = finding_about(scan, finding.id).follows;
  }
  append(judgement.findings, predicted);
  append(judgement.findings, refused);
  for (const auto& [cause, issues] : issues_by_cause(context.knowledge, scan, false)) {
    if (std::ranges::count(refused, cause, &Finding::id) == 0) {
      judgement.add(possible_finding(context, scan, cause, issues));
    }
  }
}

void judge_submodules(const Context& context, const SourceScan& scan, Judgement& judgement) {
  const auto& empty = scan.empty_submodules;
  const bool any_needed =
      std::any_of(empty.begin(), empty.end(), [](const auto& submodule) { return submodule.needed; });
  auto finding = finding_about(scan, Cause::submodule_missing);
  Strings paths;
  for (const auto& submodule : empty) {
    if (submodule.needed == any_needed) {
      paths.push_back(submodule.path);
    }
    if (submodule.needed) {
      finding.evidence.push_back({join_path(scan.path, submodule.path), std::nullopt, "holds no files"});
    }
    if (submodule.included_at) {
      finding.evidence.push_back(evidence_at(scan, *submodule.included_at));
    }
  }
  if (paths.empty()) {
    return;
  }
  finding.severity = any_needed ? Severity::error : Severity::note;
  finding.confidence = any_needed ? Confidence::likely : Confidence::possible;
  finding.title = fmt::format("{} {} {}, which git has not fetched", scan.package, any_needed ? "needs" : "may need",
                              join_in_prose(paths, names_in_title));
  finding.fix.summary = "Build from a `git clone --recursive`: archives of a repository leave its submodules out.";
  if (scan.is_git_checkout) {
    Strings command = {"git", "-C", scan.path, "submodule", "update", "--init", "--recursive", "--"};
    append(command, paths);
    finding.fix = {
        "Fetch the submodules.", {user_step(command)}, verify_command(context.facts, {"preflight", scan.path})};
  }
  judgement.add(std::move(finding));
}

}  // namespace

Evidence evidence_at(const SourceScan& scan, const SourcePlace& place) {
  return {join_path(scan.path, place.file), place.line > 0 ? std::optional(place.line) : std::nullopt, place.text};
}

Strings curing_flags(const Context& context, const SourceScan& scan) {
  Strings flags;
  for (const auto& [cause, issues] : issues_by_cause(context.knowledge, scan, true)) {
    append(flags, are_only_warnings(issues) ? Strings() : flags_that_cure(context, scan, cause, issues));
  }
  return flags;
}

std::vector<Finding> faults_of_sources(const Context& context, const SourceScan& scan) {
  Judgement judgement;
  judge_issues(context, scan, judgement);
  judge_silent_faults(context, scan, judgement);
  return std::move(judgement.findings);
}

void judge_source_scans(const Context& context, Judgement& judgement) {
  for (const auto& scan : context.facts.source_scans) {
    judge_submodules(context, scan, judgement);
    for (auto& finding : faults_of_sources(context, scan)) {
      offer_port(context, scan, finding);
      judgement.add(std::move(finding));
    }
  }
}

}  // namespace rocmcheck
