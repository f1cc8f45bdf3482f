#include "probes/source/build_files.hpp"

#include "formats/python/script_edits.hpp"
#include "formats/source/cuda_branches.hpp"
#include "formats/source/lanes.hpp"
#include "knowledge/cuda_libraries.hpp"
#include "probes/source/issues.hpp"
#include "util/paths.hpp"

namespace rocmcheck::source {
namespace {

class IncludeFollower {
 public:
  explicit IncludeFollower(const ProjectFiles& tree) : tree_(&tree) {}

  std::set<std::string> follow(const std::string& source, const GpuExtension& extension) {
    std::set<std::string> reached;
    Strings pending{source};
    while (!pending.empty()) {
      const auto file = std::move(pending.back());
      pending.pop_back();
      if (!tree_->has_file(file) || !reached.insert(file).second) {
        continue;
      }
      for (const auto& header : headers_of(file)) {
        auto folders = collect(extension.include_folders, &BuildWord::text);
        folders.insert(folders.begin(), parent_path(file));
        const auto paths = collect(folders, [&](const std::string& folder) { return tree_path(folder, header); });
        if (const auto* found = first_where(paths, [&](const auto& path) { return tree_->has_file(path); })) {
          pending.push_back(*found);
        }
      }
    }
    return reached;
  }

 private:
  const Strings& headers_of(const std::string& file) {
    const auto [known, is_new] = headers_.try_emplace(file);
    if (const auto* text = is_new ? tree_->read(file) : nullptr) {
      const auto code = live_code(*text);
      known->second = collect(find_matches(code, R"(^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+))"),
                              [&](const Groups& groups) { return groups[1].in(*text); });
    }
    return known->second;
  }

  const ProjectFiles* tree_;
  std::map<std::string, Strings> headers_;
};

}  // namespace

IncludedFiles included_files(const ProjectFiles& tree, const BuildPlan& plan) {
  IncludeFollower follower(tree);
  IncludedFiles included;
  for (const auto* extensions : {&plan.extensions, &plan.host_extensions}) {
    for (const auto& extension : *extensions) {
      for (const auto& source : extension.sources) {
        included[source.text].merge(follower.follow(source.text, extension));
      }
    }
  }
  return included;
}

bool is_vendored(const Knowledge& knowledge, std::string_view file) {
  return std::ranges::any_of(split(file, '/'), [&](std::string_view part) {
    return matches_any_glob(to_lower(part), scan_words(knowledge, "vendored-folders"));
  });
}

std::set<std::string> own_files(const Knowledge& knowledge, const IncludedFiles& included) {
  std::set<std::string> files;
  for (const auto& [source, reached] : included) {
    std::ranges::copy_if(reached, std::inserter(files, files.end()), [&, own = source](const std::string& file) {
      return file == own || !is_vendored(knowledge, file);
    });
  }
  return files;
}

void find_silent_faults(const Knowledge& knowledge, const ProjectFiles& tree, const BuildPlan& plan, SourceScan& scan) {
  constexpr std::size_t most_sites = 100;
  const auto text_of = [&](const std::string& file) {
    return tree.read(file) != nullptr ? std::string_view(*tree.read(file)) : "";
  };
  const auto place_at = [&](const std::string& file, std::size_t position) {
    return place_in(tree, file, static_cast<int>(line_number_at(text_of(file), position)));
  };
  scan.knows_rocm = python::knows_rocm(text_of("setup.py"));
  const auto files = own_files(knowledge, included_files(tree, plan));
  for (const auto& file : files) {
    for (const auto& skipped : find_skipped_branches(text_of(file))) {
      scan.skipped_code_has_ptx = scan.skipped_code_has_ptx || skipped.has_ptx;
      if (scan.skipped_code.size() < most_sites) {
        scan.skipped_code.push_back(place_at(file, skipped.position));
      }
    }
  }
  if (std::ranges::none_of(files, [&](const std::string& file) { return may_depend_on_lanes(text_of(file)); })) {
    return;
  }
  BuildCode build;
  for (const auto& file : files) {
    build[file] = live_code(text_of(file));
  }
  auto found = find_lane_assumptions(build);
  found.resize(std::min(found.size(), most_sites));
  scan.lane_sites = collect<LaneSite>(
      found, [&](const LaneAssumption& one) { return LaneSite{one.what, place_at(one.file, one.position)}; });
  for (const auto& [file, repair] :
       found.empty() ? std::map<std::string, LaneRepair>() : confine_to_32_lanes(build, false)) {
    EditedText confined(build[file]);
    confined.replace(repair.replacements);
    build[file] = confined.text();
  }
  scan.lanes_have_repair = !found.empty() && find_lane_assumptions(build).empty();
}

}  // namespace rocmcheck::source
