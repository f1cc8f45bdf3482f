#include "probes/install/uv_project.hpp"

#include "formats/install/requirement.hpp"
#include "formats/json.hpp"
#include "formats/toml.hpp"
#include "model/package_name.hpp"
#include "probes/install/installer_settings.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

struct ProjectFiles {
  ProjectFolders folders;
  Value member;
  Value root;
  Value lock;  // Null before the first sync.

  std::string name() const { return normal_package_name(member["project"]["name"].string); }
  std::string lock_path() const { return join_path(folders.root, "uv.lock"); }
};

Result<Value> read_toml(const Host& host, const std::string& path) {
  constexpr std::size_t largest_file = std::size_t{32} << 20U;
  const auto text = host.read(path, largest_file);
  return text ? parse_toml(*text, path) : fail(text);
}

Result<ProjectFiles> read_project_files(const Host& host, const ProjectFolders& folders) {
  ProjectFiles files{folders};
  auto member = read_toml(host, join_path(folders.member, "pyproject.toml"));
  auto root = folders.root == folders.member ? member : read_toml(host, join_path(folders.root, "pyproject.toml"));
  auto lock = host.exists(files.lock_path()) ? read_toml(host, files.lock_path()) : Value();
  for (const auto* read : {&member, &root, &lock}) {
    if (!*read) {
      return fail(*read);
    }
  }
  return ProjectFiles{folders, std::move(*member), std::move(*root), std::move(*lock)};
}

std::map<std::string, Text> variables_in(const Value& table) {
  std::map<std::string, Text> variables;
  for (std::size_t i = 0; i < table.keys.size(); ++i) {
    if (!is_secret_name(table.keys[i])) {
      variables[table.keys[i]] = without_credentials(table.items[i].string);
    }
  }
  return variables;
}

void read_build_settings(const Value& uv, UvProject& project) {
  project.no_isolation.all = uv["no-build-isolation"].boolean;
  for (const auto& name : uv["no-build-isolation-package"].strings()) {
    project.no_isolation.names.push_back(normal_package_name(name));
  }
  for (const auto& name : uv["extra-build-variables"].keys) {
    project.build_variables[normal_package_name(name)] = variables_in(uv["extra-build-variables"][name]);
  }
  for (const auto& name : uv["extra-build-dependencies"].keys) {
    for (const auto& item : uv["extra-build-dependencies"][name].items) {
      if (item["requirement"].string == "torch" && item["match-runtime"].boolean) {
        project.runtime_torch_builds.push_back(normal_package_name(name));
      }
    }
  }
}

UvProject describe_project(const ProjectFiles& files, const std::vector<LockEntry>& locked) {
  const auto& uv = files.root["tool"]["uv"];
  UvProject project{.pyproject = join_path(files.folders.root, "pyproject.toml"), .settings = uv.keys};
  if (!files.lock.is_null()) {
    project.lock = files.lock_path();
  }
  for (const auto& entry : locked) {
    if (entry.name == "torch" && entry.version) {
      project.locked_torch = {*entry.version, without_credentials(entry.index + entry.url + entry.path), entry.line};
    }
  }
  for (const auto& text : project_requirements(files.member, {.extras = {.all = true}, .groups = {.all = true}})) {
    if (const auto requirement = Requirement::parse(text)) {
      add_once(project.dependencies, requirement->name);
    }
  }
  for (const auto& index : uv["index"].items) {
    project.indexes.push_back({index["name"].string, without_credentials(index["url"].string)});
  }
  read_build_settings(uv, project);
  return project;
}

// [tool.uv.sources] gives one source, or a list of them for different platforms and extras.
const Value& source_of(const ProjectFiles& files, const std::string& name, const ProjectSelection& selection,
                       const MarkerContext& context) {
  const auto& own = package_entry(files.member["tool"]["uv"]["sources"], name);
  const auto& sources = own.is_null() ? package_entry(files.root["tool"]["uv"]["sources"], name) : own;
  const auto applies = [&](const Value& source) {
    return marker_may_hold(source["marker"].string, context) &&
           (source["extra"].is_null() || selection.extras.has(source["extra"].string)) &&
           (source["group"].is_null() || selection.has_group(source["group"].string));
  };
  if (sources.kind != ValueKind::list) {
    return applies(sources) ? sources : sources[""];
  }
  const auto found = std::ranges::find_if(sources.items, applies);
  return found == sources.items.end() ? sources[""] : *found;
}

void apply_source(const Value& source, const std::string& name, const UvProject& project, RequestedItem& item) {
  if (const auto index = std::ranges::find(project.indexes, source["index"].string, &NamedIndex::name);
      !source["index"].is_null() && index != project.indexes.end()) {
    item.index = index->url;
  } else if (!source["git"].is_null()) {
    const auto revision = source["rev"].string + source["tag"].string + source["branch"].string;
    const auto& folder = source["subdirectory"].string;
    item.text = fmt::format("{} @ git+{}{}{}", name, source["git"].string, revision.empty() ? "" : "@" + revision,
                            folder.empty() ? "" : "#subdirectory=" + folder);
  } else if (!source["url"].is_null() || !source["path"].is_null()) {
    item.text = fmt::format("{} @ {}{}", name, source["url"].string, source["path"].string);
    item.editable = source["editable"].boolean;
  }
}

// uv keeps what is locked for as long as it still answers the requirement and its source.
bool is_answered(const LockEntry& entry, const Requirement& requirement, const RequestedItem& item) {
  const auto current = Requirement::parse(item.text);
  const auto url = current ? current->url : "";
  if (!url.empty()) {
    return !entry.path.empty() || SourceUrl::parse(url).location == SourceUrl::parse(entry.url).location;
  }
  const bool same_index = item.index.empty() || trim(item.index, "/") == trim(entry.index, "/");
  return same_index && (!entry.version || requirement.versions.contains(*entry.version));
}

RequestedItem item_of(const LockEntry& entry, const ProjectFiles& files) {
  const auto place = entry.url + entry.path;
  const auto pin = entry.version ? "==" + entry.version->text() : "";
  return {.text = place.empty() ? entry.name + pin : entry.name + " @ " + place,
          .editable = entry.editable,
          .folder = files.folders.root,
          .listed_in = files.lock_path(),
          .line = entry.line,
          .index = entry.index,
          .locked = entry};
}

}  // namespace

std::optional<ProjectFolders> find_project(const Host& host, const InstallerLine& line) {
  std::optional<ProjectFolders> found;
  auto folder = normal_path(join_path(command_folder(host, line), line.parsed.last("project").value_or(".")));
  for (; folder != "/"; folder = parent_path(folder)) {
    const auto path = join_path(folder, "pyproject.toml");
    if (!host.exists(path)) {
      continue;
    }
    if (found) {
      const bool is_workspace = !read_toml(host, path).value_or(Value())["tool"]["uv"]["workspace"].is_null();
      found->root = is_workspace ? folder : found->root;
      break;
    }
    found = {folder, folder};
    if (host.exists(join_path(folder, "uv.lock"))) {
      break;
    }
  }
  return found;
}

std::optional<std::string> project_environment(const Host& host, const InstallerLine& line) {
  const auto project = find_project(host, line);
  const auto name = host.variable("UV_PROJECT_ENVIRONMENT").value_or("");
  return project ? std::optional(join_path(project->root, name.empty() ? ".venv" : name)) : std::nullopt;
}

MarkerContext marker_context(const Facts& facts) {
  return {facts.python ? facts.python->version : std::nullopt, facts.machine.architecture.value_or("")};
}

void probe_uv_project(const Host& host, Facts& facts) {
  if (!facts.python || file_name(facts.python->prefix) != ".venv") {
    return;
  }
  const auto root = parent_path(facts.python->prefix);
  if (!host.exists(join_path(root, "uv.lock"))) {
    return;
  }
  const auto files = read_project_files(host, {root, root});
  if (!files) {
    facts.gaps.push_back({"uv-project", "what the next `uv run` installs", files.error().message});
    return;
  }
  const auto selection = synced_selection(files->member, {});
  facts.project = describe_project(*files, locked_for(files->lock, files->name(), selection, marker_context(facts)));
}

Result<std::vector<RequestedItem>> probe_synced_project(const Host& host, const InstallerLine& line,
                                                        std::vector<RequestedItem> added, Facts& facts) {
  const auto folders = find_project(host, line);
  if (!folders) {
    return fail(fmt::format("no pyproject.toml in {} or a folder above it", command_folder(host, line)));
  }
  const auto files = read_project_files(host, *folders);
  if (!files) {
    return fail(files);
  }
  const auto context = marker_context(facts);
  const auto selection = synced_selection(files->member, line.parsed);
  const auto name = line.parsed.last("all-packages") ? "" : line.parsed.last("package").value_or(files->name());
  auto locked = locked_for(files->lock, name, selection, context);
  facts.project = describe_project(*files, locked);

  auto declared = std::move(added);
  for (const auto& text : line.parsed.last("frozen") ? Strings() : project_requirements(files->member, selection)) {
    declared.push_back(
        {.text = text, .folder = folders->member, .listed_in = join_path(folders->member, "pyproject.toml")});
  }
  std::vector<RequestedItem> items;
  Strings seen;
  for (auto& item : declared) {
    const auto requirement = Requirement::parse(item.text);
    if (requirement && (includes(seen, requirement->name) || !marker_may_hold(requirement->marker, context))) {
      continue;
    }
    if (requirement) {
      seen.push_back(requirement->name);
      if (requirement->url.empty()) {
        apply_source(source_of(*files, requirement->name, selection, context), requirement->name, *facts.project, item);
      }
      const auto entry = std::ranges::find(locked, requirement->name, &LockEntry::name);
      if (entry != locked.end() && is_answered(*entry, *requirement, item)) {
        continue;
      }
      std::erase_if(locked, [&](const LockEntry& one) { return one.name == requirement->name; });
    }
    items.push_back(std::move(item));
  }
  for (const auto& entry : locked) {
    const bool is_left_out = includes(line.parsed.values_of("no-install-package"), entry.name) ||
                             (entry.name == name && line.parsed.last("no-install-project"));
    if (!is_left_out) {
      items.push_back(item_of(entry, *files));
    }
  }
  return items;
}

bool build_variables_changed(const Host& host, const UvProject& project, const Package& package) {
  const auto record = parse_json(host.read(join_path(package.metadata, "uv_build.json")).value_or("{}"));
  const auto used = variables_in(record.value_or(Value())["extra_build_variables"]);
  const auto wanted = project.build_variables.find(package.name);
  return wanted == project.build_variables.end() ? !used.empty() : used != wanted->second;
}

}  // namespace rocmcheck
