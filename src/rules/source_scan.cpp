#include "rules/source_scan.hpp"

#include "knowledge/hip_api.hpp"
#include "rules/installer.hpp"
#include "rules/source_fixes.hpp"
#include "util/paths.hpp"

namespace rocmcheck {

namespace {

constexpr std::size_t most_evidence = 12;
constexpr std::size_t names_in_title = 3;

std::string_view cause_of_issue(const Knowledge& knowledge, const SourceScan& scan, const SourceIssue& issue) {
  switch (issue.kind) {
    case SourceIssueKind::unmapped:
      return "hipify-missing-mapping";
    case SourceIssueKind::not_hipified:
      return "hipify-not-run";
    case SourceIssueKind::cuda_only:
    case SourceIssueKind::inline_ptx:
      return "cuda-only-code";
    case SourceIssueKind::nvcc_flag:
      return "nvcc-flags-to-hipcc";
    case SourceIssueKind::not_in_rocm: {
      const auto* change = find_api_change(knowledge, compiled_name(issue));
      const bool too_old = change != nullptr && scan.hip_version &&
                           (change->is_too_new_for(*scan.hip_version) || scan.hip_version < change->enabled_until);
      return too_old ? "rocm-too-old" : "hip-api-changed";
    }
    default:
      return "hip-api-changed";
  }
}

// What is wrong with the names, to follow "PACKAGE uses NAMES, ".
std::string complaint(const Facts& facts, const SourceScan& scan, std::string_view cause) {
  const auto hip = scan.hip_version ? "HIP " + scan.hip_version->first(2).text() : "this HIP";
  if (cause == "hipify-missing-mapping") {
    return fmt::format("which {} cannot hipify",
                       facts.torch ? "torch " + facts.torch->version.public_text() : "this torch");
  }
  if (cause == "hipify-not-run") {
    return "where hipify does not reach";
  }
  if (cause == "cuda-only-code") {
    return "which only CUDA has";
  }
  if (cause == "nvcc-flags-to-hipcc") {
    return "which only nvcc takes";
  }
  return fmt::format("which {} {}", hip,
                     cause == "rocm-too-old" ? "does not have yet" : "lacks or defines differently");
}

std::string names_of(const SourceIssues& issues) {
  Strings names;
  for (const auto* issue : issues) {
    add_once(names, issue->kind == SourceIssueKind::inline_ptx ? "inline PTX" : std::string(issue->name));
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

Evidence evidence_at(const SourceScan& scan, const SourcePlace& place) {
  return {join_path(scan.path, place.file), place.line > 0 ? std::optional(place.line) : std::nullopt, place.text};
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

Finding finding_about(const SourceScan& scan, std::string_view cause) {
  Finding finding;
  finding.id = cause;
  finding.subject = scan.package;
  finding.follows = {"package-no-rocm-support:" + scan.package, "package-version-mismatch:" + scan.package};
  return finding;
}

Finding compiled_finding(const Context& context, const SourceScan& scan, std::string_view cause,
                         const SourceIssues& issues) {
  auto finding = finding_about(scan, cause);
  finding.confidence = Confidence::likely;
  finding.title = fmt::format("{} uses {}, {}", scan.package, names_of(issues), complaint(context.facts, scan, cause));
  finding.evidence = evidence_for(scan, issues, most_evidence);
  finding.detail = fmt::format("The build will fail on {}.", counted(use_count(issues), "use"));
  finding.fix = source_fix(context, scan, cause, issues);
  const auto is_retired = [](const SourceIssue* issue) { return issue->kind == SourceIssueKind::retired_macro; };
  if (std::all_of(issues.begin(), issues.end(), is_retired)) {
    finding.severity = Severity::warning;
    finding.detail = "The macro is no longer defined, so the code that it guards is silently passed over.";
  }
  return finding;
}

Finding possible_finding(const Context& context, const SourceScan& scan, std::string_view cause,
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

void judge_issues(const Context& context, const SourceScan& scan, Judgement& judgement) {
  std::map<std::string_view, SourceIssues> compiled;
  std::map<std::string_view, SourceIssues> possible;
  for (const auto& issue : scan.issues) {
    (issue.compiled ? compiled : possible)[cause_of_issue(context.knowledge, scan, issue)].push_back(&issue);
  }
  for (const auto& [cause, issues] : compiled) {
    judgement.add(compiled_finding(context, scan, cause, issues));
  }
  for (const auto& [cause, issues] : possible) {
    judgement.add(possible_finding(context, scan, cause, issues));
  }
}

void judge_submodules(const Context& context, const SourceScan& scan, Judgement& judgement) {
  const auto& empty = scan.empty_submodules;
  const bool any_needed =
      std::any_of(empty.begin(), empty.end(), [](const auto& submodule) { return submodule.needed; });
  auto finding = finding_about(scan, "submodule-missing");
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
        "Fetch the submodules.", {shell_command(command)}, verify_command(context.facts, {"preflight", scan.path})};
  }
  judgement.add(std::move(finding));
}

}  // namespace

void judge_source_scans(const Context& context, Judgement& judgement) {
  for (const auto& scan : context.facts.source_scans) {
    judge_submodules(context, scan, judgement);
    judge_issues(context, scan, judgement);
  }
}

}  // namespace rocmcheck
