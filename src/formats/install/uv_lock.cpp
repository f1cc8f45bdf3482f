#include "formats/install/uv_lock.hpp"

#include <map>
#include <set>

#include "model/package_name.hpp"

namespace rocmcheck {
namespace {

// uv writes URL?subdirectory=S&branch=B#COMMIT.
std::string git_url(std::string_view locked) {
  const auto hash = std::min(locked.rfind('#'), locked.size());
  const auto query = std::min(locked.find('?'), hash);
  auto url = "git+" + std::string(locked.substr(0, query));
  if (hash < locked.size()) {
    url += "@" + std::string(locked.substr(hash + 1));
  }
  for (const auto part : split_any(locked.substr(query, hash - query), "?&")) {
    if (part.starts_with("subdirectory=")) {
      url += "#" + std::string(part);
    }
  }
  return url;
}

LockEntry entry_of(const Value& package) {
  const auto& source = package["source"];
  LockEntry entry;
  entry.name = normal_package_name(package["name"].string);
  entry.version = Version::try_parse(package["version"].string);
  entry.index = source["registry"].string;
  entry.url = source["git"].is_null() ? source["url"].string : git_url(source["git"].string);
  entry.editable = !source["editable"].is_null();
  entry.path = source["editable"].string + source["directory"].string + source["path"].string;
  entry.has_wheels = !package["wheels"].items.empty();
  entry.line = package["name"].line;
  return entry;
}

// An edge gives the version and source only where the name alone would be ambiguous.
bool leads_to(const Value& edge, const Value& package) {
  const auto& source = edge["source"];
  const bool same_source =
      source.items.empty() || package["source"][source.keys.front()].string == source.items.front().string;
  return same_source && (edge["version"].is_null() || edge["version"].string == package["version"].string);
}

class LockWalk {
 public:
  LockWalk(const Value& lock, MarkerContext context) : context_(std::move(context)) {
    for (const auto& package : lock["package"].items) {
      by_name_.emplace(package["name"].string, &package);
    }
  }

  void start_from(const Value& root, const ProjectSelection& selection) {
    if (selection.main) {
      reach(root, "");
    }
    for (const auto& extra : root["optional-dependencies"].keys) {
      if (selection.extras.has(extra)) {
        reach(root, extra);
        note_conflict_marker(root, "extra", extra);
      }
    }
    for (const auto& group : root["dev-dependencies"].keys) {
      if (selection.has_group(group)) {
        pending_.push_back(&root["dev-dependencies"][group]);
        note_conflict_marker(root, "group", group);
      }
    }
  }

  std::vector<LockEntry> finish() {
    while (!pending_.empty()) {
      const auto* edges = pending_.back();
      pending_.pop_back();
      for (const auto& edge : edges->items) {
        if (marker_may_hold(edge["marker"].string, context_)) {
          follow(edge);
        }
      }
    }
    return std::move(entries_);
  }

 private:
  // Extras that exclude each other, such as cpu and rocm, appear in markers under names of this form.
  void note_conflict_marker(const Value& root, std::string_view kind, const std::string& name) {
    const auto& project = root["name"].string;
    context_.extras.push_back(fmt::format("{}-{}-{}-{}", kind, project.size(), project, name));
  }

  void follow(const Value& edge) {
    const auto [first, last] = by_name_.equal_range(edge["name"].string);
    for (auto candidate = first; candidate != last; ++candidate) {
      if (leads_to(edge, *candidate->second)) {
        reach(*candidate->second, "");
        for (const auto& extra : edge["extra"].strings()) {
          reach(*candidate->second, extra);
        }
      }
    }
  }

  void reach(const Value& package, const std::string& extra) {
    if (!reached_.emplace(&package, extra).second) {
      return;
    }
    pending_.push_back(extra.empty() ? &package["dependencies"] : &package["optional-dependencies"][extra]);
    if (extra.empty() && package["source"]["virtual"].is_null()) {
      entries_.push_back(entry_of(package));
    }
  }

  MarkerContext context_;
  std::multimap<std::string, const Value*> by_name_;
  std::set<std::pair<const Value*, std::string>> reached_;
  std::vector<const Value*> pending_;
  std::vector<LockEntry> entries_;
};

}  // namespace

std::vector<LockEntry> locked_for(const Value& lock, std::string_view project, const ProjectSelection& selection,
                                  const MarkerContext& context) {
  LockWalk walk(lock, context);
  const auto members = lock["manifest"]["members"].strings();
  for (const auto& package : lock["package"].items) {
    const auto& name = package["name"].string;
    if (project.empty() ? includes(members, name) : name == project) {
      walk.start_from(package, selection);
    }
  }
  return walk.finish();
}

}  // namespace rocmcheck
