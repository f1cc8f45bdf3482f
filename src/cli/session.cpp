#include "cli/session.hpp"

#include "host/streams.hpp"
#include "knowledge/causes.hpp"
#include "knowledge/gpus.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

Result<void> read_rule_folder(const Host& host, const std::string& folder, int depth, std::vector<RuleFile>& files) {
  constexpr int deepest = 4;
  const auto entries = host.list(folder);
  if (!entries) {
    return fail(entries);
  }
  for (const auto& entry : *entries) {
    const auto path = join_path(folder, entry.name);
    if (entry.name.starts_with('.')) {
      continue;
    }
    if (to_lower(entry.name).ends_with(".toml")) {
      auto text = host.read(path);
      if (!text) {
        return fail(text);
      }
      files.push_back({path, std::move(*text)});
    } else if (depth < deepest && host.is_folder(path)) {
      if (auto read = read_rule_folder(host, path, depth + 1, files); !read) {
        return read;
      }
    }
  }
  return {};
}

Result<Knowledge> load_knowledge(const Host& caller, const Strings& folders) {
  std::vector<RuleFile> files;
  for (const auto& folder : folders) {
    if (const auto read = read_rule_folder(caller, folder, 0, files); !read) {
      return fail("--rules: " + read.error().message);
    }
  }
  return Knowledge::load(files);
}

Result<void> check_archs(const std::vector<TargetId>& archs, const Knowledge& knowledge) {
  for (const auto& arch : archs) {
    if (knowledge.find<GpuArch>(arch.processor) == nullptr) {
      return fail(fmt::format("--arch: unknown GPU '{}'{}", arch.processor,
                              suggestion(arch.processor, knowledge.ids<GpuArch>())));
    }
  }
  return {};
}

Result<void> check_ignored(const Strings& selectors, const Knowledge& knowledge) {
  for (const auto& selector : selectors) {
    const auto id = selector.substr(0, selector.find(':'));
    if (knowledge.find<Cause>(id) == nullptr && knowledge.find<UncheckedKind>(id) == nullptr) {
      return fail("--ignore: " + unknown_id_message(knowledge, id));
    }
  }
  return {};
}

}  // namespace

TextStyle text_style(const Arguments& arguments, const Host& caller) {
  constexpr std::size_t narrowest = 60;
  TextStyle style;
  const bool on_terminal = !arguments.has("--output") && is_terminal(Stream::output);
  const bool wants_colour = caller.variable("NO_COLOR").value_or("").empty() && caller.variable("TERM") != "dumb";
  const auto when = arguments.last("--color").value_or("auto");
  style.coloured = when == "always" || (when == "auto" && on_terminal && wants_colour);
  if (const auto width = on_terminal ? terminal_width() : 0; width > 0) {
    style.width = std::clamp(width, narrowest, style.width);
  }
  if (!arguments.has("--root") && !arguments.has("--from")) {
    style.home = caller.variable("HOME").value_or("");
  }
  return style;
}

Result<Session> open_session(const std::string& command, const Arguments& arguments) {
  const Host caller = Host::live();
  auto settings = read_settings(arguments);
  if (!settings) {
    return fail(settings);
  }
  auto knowledge = load_knowledge(caller, settings->rule_folders);
  if (!knowledge) {
    return fail(knowledge);
  }
  auto host = settings->root ? Host::rooted(*settings->root, settings->variables) : Host::live(settings->variables);
  if (!host) {
    return fail("--root: " + host.error().message);
  }
  const auto checked =
      check_archs(settings->archs, *knowledge).and_then([&] { return check_ignored(settings->ignored, *knowledge); });
  if (!checked) {
    return fail(checked);
  }
  return Session{command,          arguments, std::move(*settings),         std::move(*knowledge),
                 std::move(*host), caller,    text_style(arguments, caller)};
}

}  // namespace rocmcheck
