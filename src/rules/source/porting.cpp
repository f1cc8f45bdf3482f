#include "knowledge/repairs.hpp"
#include "plan/routes.hpp"
#include "plan/writer.hpp"
#include "rules/source/source_scan.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

// From gfx10 on, a processor's number has four digits, and its wavefront has 32 lanes.
bool has_64_lanes(const std::string& processor) {
  return processor.starts_with("gfx") && !processor.starts_with("gfx1");
}

Finding gate_finding(const SourceScan& scan, const ScriptGate& gate) {
  Finding finding{
      .id = Cause::package_no_rocm_support,
      .confidence = Confidence::likely,
      .subject = scan.package,
      .title = fmt::format("The build script of {} makes no GPU code without a GPU or CUDA", scan.package),
      .fix = {.summary = "Let its test pass when torch.version.hip is set, or build where a GPU is visible."}};
  if (gate.setting) {
    finding.severity = Severity::note;
    finding.title = fmt::format("{} makes its GPU code only with {}", scan.package, *gate.setting);
    finding.fix.summary = "Set that for the build.";
  }
  for (const auto& place : {gate.test, gate.stop}) {
    if (place) {
      finding.evidence.push_back(evidence_at(scan, *place));
    }
  }
  return finding;
}

void judge_lanes(const Context& context, const SourceScan& scan, Judgement& judgement) {
  const auto wide = copies_where(processors_of(context.facts.targets.archs), has_64_lanes);
  if (wide.empty() || scan.lane_sites.empty()) {
    return;
  }
  const auto evidence =
      collect<Evidence>(scan.lane_sites, [&](const LaneSite& site) { return evidence_at(scan, site.place); });
  judgement.add(
      {.id = Cause::warp_size_assumed,
       .severity = Severity::warning,
       .confidence = Confidence::likely,
       .subject = scan.package,
       .title = fmt::format("{} assumes 32 lanes, and {} has 64", scan.package, wide.front()),
       .detail = fmt::format("It has {}. Such code can compile and then compute wrongly.",
                             join_in_prose(collect_distinct(scan.lane_sites, &LaneSite::what))),
       .evidence = evidence,
       .fix = {.summary =
                   "Give each shuffle a width of 32, or use warpSize and 64-bit masks throughout. Put __syncthreads() "
                   "between the steps of a reduction. Then compare its results with the CPU's. If you have checked it, "
                   "`--ignore warp-size-assumed` lets a patched copy be built."}});
}

void judge_skipped_code(const SourceScan& scan, Judgement& judgement) {
  if (scan.skipped_code.empty()) {
    return;
  }
  judgement.add(
      {.id = Cause::cuda_branch_skipped,
       .severity = Severity::warning,
       .confidence = Confidence::likely,
       .subject = scan.package,
       .title = fmt::format("{} has GPU code under tests that only CUDA passes", scan.package),
       .detail = "ROCm compiles the other branch, which does nothing, aborts or is meant for the host.",
       .evidence = collect<Evidence>(scan.skipped_code, [&](const SourcePlace& one) { return evidence_at(scan, one); }),
       .fix = {.summary = "Let each test pass when __HIP_DEVICE_COMPILE__ is defined too."}});
}

// No repair can stand in for PTX, or for a library that only CUDA has.
bool needs_work_by_hand(const Knowledge& knowledge, const SourceIssue& issue) {
  return issue.compiled &&
         (issue.kind == SourceIssueKind::inline_ptx ||
          (issue.kind == SourceIssueKind::cuda_only && !issue.unused && !has_repair_for_name(knowledge, issue.name)));
}

}  // namespace

void judge_silent_faults(const Context& context, const SourceScan& scan, Judgement& judgement) {
  judge_skipped_code(scan, judgement);
  judge_lanes(context, scan, judgement);
}

bool is_cured_by_patch(const Context& context, const SourceScan& scan, const Finding& finding) {
  if (finding.id == Cause::warp_size_assumed) {
    return scan.lanes_have_repair;
  }
  if (finding.id == Cause::cuda_branch_skipped) {
    return !scan.skipped_code_has_ptx;
  }
  if (finding.id == Cause::cuda_only_code) {
    return finding.severity != Severity::note && std::ranges::none_of(scan.issues, [&](const SourceIssue& issue) {
             return needs_work_by_hand(context.knowledge, issue);
           });
  }
  // In a scan, a wrong version is an old -std option.
  return finding.severity != Severity::note &&
         (finding.id == Cause::package_version_mismatch || is_portable_cause(context.knowledge, finding.id));
}

bool needs_patch(const Context& context, const Forecast& asked) {
  if (!can_build_from_copy(context, asked) || asked.cpu_on_purpose) {
    return false;
  }
  const auto& scan = *asked.scan;
  const auto* gate = asked.script_gate();
  bool fails_as_it_is = (context.sources_failed && scan.builds_gpu_code == true) || (gate != nullptr && !gate->setting);
  bool goes_wrong_as_it_is = false;
  bool leaves_a_doubt = false;
  for (const auto& finding : faults_of_sources(context, scan)) {
    if (finding.severity == Severity::note || !finding.fix.steps.empty() || context.ignores(finding.id, scan.package)) {
      continue;
    }
    const bool is_cured = is_cured_by_patch(context, scan, finding);
    if (finding.is_sure_error() && !is_cured) {
      return false;
    }
    fails_as_it_is = fails_as_it_is || finding.is_sure_error();
    // Where the authors build for ROCm, a warning is no reason to change their code.
    goes_wrong_as_it_is = goes_wrong_as_it_is || (is_cured && !scan.knows_rocm);
    leaves_a_doubt = leaves_a_doubt || (!is_cured && finding.confidence != Confidence::possible);
  }
  // `port` makes no copy while a doubt is left. Its step is then planned only to keep wrong code from being built.
  return fails_as_it_is ? !leaves_a_doubt : goes_wrong_as_it_is;
}

void offer_port(const Context& context, const SourceScan& scan, Finding& finding) {
  const bool is_folder = !matches_any_glob(scan.path, {"*.tar*", "*.tgz", "*.zip"});
  if (!context.facts.port && is_folder && is_cured_by_patch(context, scan, finding)) {
    finding.fix.alternatives.push_back(
        fmt::format("`{}` writes edits of this kind as a patch.", verify_command(context.facts, {"port", scan.path})));
  }
}

void judge_port(const Context& context, Judgement& judgement) {
  judge_source_scans(context, judgement);
  for (const auto& scan : context.facts.source_scans) {
    if (scan.gate) {
      judgement.add(gate_finding(scan, *scan.gate));
    }
  }
  // The scan's findings have fixes for the sources as they were.
  for (auto& finding : judgement.findings) {
    finding.fix.verify.reset();
  }
}

}  // namespace rocmcheck
