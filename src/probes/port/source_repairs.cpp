#include "formats/log/lines.hpp"
#include "formats/log/pattern.hpp"
#include "formats/source/cuda_branches.hpp"
#include "formats/source/definitions.hpp"
#include "formats/source/lanes.hpp"
#include "formats/source/launches.hpp"
#include "knowledge/owners.hpp"
#include "probes/port/repairer.hpp"
#include "util/paths.hpp"

namespace rocmcheck::port {
namespace {

using Files = std::set<std::string>;

bool repair_file(WorkingTree& tree, const std::string& file, const SourceRepair& repair,
                 std::optional<std::size_t> line = std::nullopt) {
  const auto* text = tree.bytes(file);
  return text != nullptr && tree.edit(file, repair.edits_to(*text, line), repair);
}

bool repair_each(WorkingTree& tree, const Files& files, const SourceRepair& repair) {
  return std::ranges::count_if(files, [&](const std::string& file) { return repair_file(tree, file, repair); }) > 0;
}

// The scan knows what this torch's hipify leaves, and what this ROCm calls it.
std::optional<SourceRepair> repair_for(const SourceIssue& issue) {
  if (issue.kind != SourceIssueKind::unmapped && issue.kind != SourceIssueKind::not_hipified && !issue.unused) {
    return std::nullopt;
  }
  const std::string name(trim(issue.name, "<>\""));
  const std::string hip_name(trim(issue.hip_name.value_or(""), "<>\""));
  SourceRepair repair{.cause = issue.kind == SourceIssueKind::not_hipified ? Cause::hipify_not_run
                                                                           : Cause::hipify_missing_mapping};
  if (!contains(name, ".") && !contains(name, "/")) {
    repair.id = "name-left-by-hipify";
    repair.summary = fmt::format("define {} as {} on ROCm", name, hip_name);
    repair.action = RepairAction::add;
    repair.find = fmt::format(R"(\b{}\b)", name);
    repair.text = fmt::format("#define {} {}", name, hip_name);
  } else {
    repair.id = "header-left-by-hipify";
    repair.summary = issue.unused ? fmt::format("leave {} out on ROCm, since nothing of it is needed", name)
                                  : fmt::format("include {} for {} on ROCm", hip_name, name);
    repair.action = issue.unused ? RepairAction::exclude : RepairAction::swap;
    repair.find = fmt::format(R"(#[ \t]*include[ \t]*[<"]\Q{}\E[>"])", name);
    repair.text = fmt::format("#include <{}>", hip_name);
  }
  return issue.unused || !hip_name.empty() ? std::optional(repair) : std::nullopt;
}

bool repair_lanes(WorkingTree& tree, const Files& files, bool mask_was_refused) {
  const SourceRepair repair{.id = "lanes",
                            .cause = Cause::warp_size_assumed,
                            .summary = "keep each shuffle and vote within 32 lanes, as on CUDA"};
  source::BuildCode build;
  for (const auto& file : files) {
    const auto* text = tree.bytes(file);
    if (text == nullptr) {
      return false;
    }
    build[file] = source::live_code(*text);
  }
  auto repairs = source::confine_to_32_lanes(build, mask_was_refused);
  for (auto& [file, confined] : repairs) {
    const auto opening = source::openings_of(*tree.bytes(file)).after_includes;
    confined.replacements.push_back({opening, opening, confined.macros});
    tree.edit(file, confined.replacements, repair);
  }
  return !repairs.empty();
}

Replacements take_cuda_branches(std::string_view text) {
  Replacements edits;
  for (const auto& skipped : source::find_skipped_branches(text)) {
    append(edits, skipped.repair);
  }
  return edits;
}

// The repairs that no single pattern can make.
struct CodedRepair {
  SourceRepair repair;
  Replacements (*edits_to)(std::string_view text);
};

std::vector<CodedRepair> coded_repairs() {
  return {{{.id = "cuda-branch",
            .cause = Cause::cuda_branch_skipped,
            .summary = "take CUDA's branch on ROCm too, since the other is not for a GPU"},
           take_cuda_branches},
          {{.id = "short-vector",
            .cause = Cause::hip_api_changed,
            .summary = "write out the zeros that CUDA adds to a vector's values, and HIP does not"},
           [](std::string_view text) { return source::fill_short_vectors(source::live_code(text)); }},
          {{.id = "spoilt-launch", .cause = Cause::hipify_not_run, .summary = "keep hipify from spoiling a launch"},
           source::repair_launches}};
}

bool leave_out(WorkingTree& tree, const std::string& file, const std::vector<source::Span>& spans,
               const std::string& what) {
  Replacements guards;
  for (const auto& span : spans) {
    append(guards, source::surround_lines(*tree.bytes(file), span, "#ifndef USE_ROCM\n", "#endif\n"));
  }
  return tree.edit(file, guards,
                   {.id = "defined-by-hip",
                    .cause = Cause::hip_api_changed,
                    .summary = fmt::format("use HIP's own {} on ROCm", what)});
}

bool repair_duplicate(const Bench& bench, const Files& files, const CompileError& error) {
  static const Pattern ambiguous(
      R"((?:use of overloaded operator '[-+*/]=?' is ambiguous|redefinition of 'operator[-+*/]).*)");
  static const Pattern again(
      R"((?:redefinition of|static declaration of|function) '(?P<name>\w+)'(?:$| follows| cannot overload))");
  auto& tree = bench.tree;
  const auto code_of = [&](const std::string& file) {
    return source::live_code(tree.bytes(file) != nullptr ? *tree.bytes(file) : "");
  };
  if (ambiguous.matches(error.message)) {
    return std::ranges::count_if(files, [&](const std::string& file) {
             return leave_out(tree, file, source::componentwise_operators(code_of(file)), "vector operators");
           }) > 0;
  }
  auto name = value_at(again.find(error.message).value_or(PatternMatch()).captures, "name");
  if (error.place && contains(error.message, "differ only in their return type")) {
    static const Pattern declared(R"((?P<name>\w+)\s*\()");
    name = value_at(declared.find(error.place->text).value_or(PatternMatch()).captures, "name");
  }
  if (!name || !error.place || find_provided(bench.knowledge, {.name = *name}, "hip") == nullptr) {
    return false;
  }
  const auto lines = source::definition_on_line(code_of(error.place->file), *name, error.place->line);
  return lines && leave_out(tree, error.place->file, {*lines}, *name);
}

bool repair_error(const Bench& bench, const Files& files, const CompileFailure& failure, const CompileError& error) {
  const auto file = error.place ? error.place->file : failure.source;
  return std::ranges::any_of(bench.repairs(), [&](const SourceRepair& row) {
    const auto repair = row.for_error(error.message);
    if (!repair || repair->scope == RepairScope::build) {
      return repair && repair_each(bench.tree, files, *repair);
    }
    // What has to come before every include belongs in the source that was compiled.
    if (repair->action == RepairAction::prepend) {
      return repair_file(bench.tree, failure.source, *repair);
    }
    const auto line =
        repair->scope == RepairScope::line && error.place ? std::optional(error.place->line) : std::nullopt;
    return (line || repair->scope == RepairScope::file) && repair_file(bench.tree, file, *repair, line);
  });
}

// hipify names x.cpp and x_cuda.cu alike, so the GPU source gets another name.
bool repair_name_clash(WorkingTree& tree, const std::string& first, const std::string& second) {
  const auto& file = first.ends_with(".cu") ? first : second;
  const auto name = file.substr(0, file.rfind('.')) + "_kernel.cu";
  const SourceRepair repair{
      .id = "name-clash",
      .cause = Cause::hipify_name_clash,
      .summary = fmt::format("rename it to {}, since hipify gives it another source's name", file_name(name))};
  if (!file.ends_with(".cu") || tree.view().has_file(name) || tree.bytes(file) == nullptr) {
    return false;
  }
  tree.rename(file, name, repair);
  const auto files = tree.view();
  for (const auto& other : files.files()) {
    const auto* text = other.ends_with(".py") ? tree.bytes(other) : nullptr;
    const auto mentions =
        source::find_matches(text != nullptr ? *text : "", fmt::format(R"(['"/](\Q{}\E)['"])", file_name(file)));
    tree.edit(other,
              collect<Replacement>(mentions,
                                   [&](const source::Groups& groups) {
                                     return Replacement{groups[1].begin, groups[1].end, std::string(file_name(name))};
                                   }),
              repair);
  }
  return true;
}

}  // namespace

bool repair_sources(const Bench& bench, const Files& files, const SourceScan& scan) {
  bool changed = false;
  for (const auto& [repair, edits_to] : coded_repairs()) {
    for (const auto& file : files) {
      const auto* text = bench.tree.bytes(file);
      changed = (text != nullptr && bench.tree.edit(file, edits_to(*text), repair)) || changed;
    }
  }
  for (const auto& repair : bench.repairs()) {
    changed = (repair.error.empty() && repair_each(bench.tree, files, repair)) || changed;
  }
  // The scan is of the files as they were, so it is used only once the rows have nothing left to do.
  if (changed) {
    return true;
  }
  for (const auto& issue : scan.issues) {
    const auto repair = issue.compiled ? repair_for(issue) : std::nullopt;
    changed = (repair && repair_each(bench.tree, files, *repair)) || changed;
  }
  return changed || repair_lanes(bench.tree, files, false);
}

bool repair_failure(const Bench& bench, const Files& files, const SourceScan& scan, const CompileFailure& failure) {
  if (failure.twin) {
    return repair_name_clash(bench.tree, failure.source, *failure.twin);
  }
  static const Pattern refused_mask(R"(mask must be a 64-bit|'__(?:shfl\w*|ballot|any|all)_sync')");
  // An edit moves the lines after it, so the errors are taken from the last line of a file to its first.
  auto errors = failure.errors;
  std::ranges::stable_sort(errors, std::greater(),
                           [](const CompileError& one) { return one.place ? one.place->line : 0; });
  bool changed = false;
  for (auto& error : errors) {
    // GCC prints curly quotes.
    std::string plain;
    error.message = std::string(clean_log_line(error.message, plain));
    const auto edits_before = bench.tree.edits().size();
    for (const auto& issue : scan.issues) {
      const auto repair =
          contains(error.message, fmt::format("'{}'", trim(issue.name, "<>\""))) ? repair_for(issue) : std::nullopt;
      std::ignore = repair && repair_each(bench.tree, files, *repair);
    }
    std::ignore = repair_duplicate(bench, files, error) || repair_error(bench, files, failure, error) ||
                  (refused_mask.matches(error.message) && repair_lanes(bench.tree, files, true));
    changed = changed || bench.tree.edits().size() > edits_before;
  }
  return changed;
}

}  // namespace rocmcheck::port
