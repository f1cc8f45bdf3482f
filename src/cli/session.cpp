#include "cli/session.hpp"

#include "formats/report_file.hpp"
#include "host/streams.hpp"
#include "host/text_input.hpp"
#include "host/writing.hpp"
#include "probes/image/image.hpp"
#include "util/paths.hpp"
#include "util/trace.hpp"

namespace rocmcheck {
namespace {

Result<void> check_options(const Session& session) {
  for (const auto& arch : session.settings.archs) {
    if (const auto checked = check_arch(arch, session.knowledge); !checked) {
      return fail("--arch: " + checked.error().message);
    }
  }
  for (const auto& selector : session.settings.ignored) {
    if (const auto checked = check_selector(selector, session.knowledge); !checked) {
      return fail("--ignore: " + checked.error().message);
    }
  }
  return {};
}

std::string with_host_name(std::string_view pattern) {
  std::string path;
  while (!pattern.empty()) {
    const bool is_code = pattern.starts_with("%h") || pattern.starts_with("%%");
    path += pattern.starts_with("%h") ? own_host_name() : std::string(1, pattern.front());
    pattern.remove_prefix(is_code ? 2 : 1);
  }
  return path;
}

Result<void> check_not_an_input(const Session& session, const std::string& output) {
  const auto written = session.caller.info(output);
  if (!written || written->type != FileType::regular) {
    return {};
  }
  Strings inputs = session.arguments.operands;
  for (const auto* option : {"--log", "--from", "--config", "--root"}) {
    append(inputs, session.arguments.all(option));
  }
  for (const auto& input : inputs) {
    const auto read = session.caller.info(input);
    if (read && read->device == written->device && read->inode == written->inode) {
      return fail(fmt::format("-o would overwrite the input {}", input));
    }
  }
  return {};
}

Result<void> prepare_output(Session& session) {
  auto& output = session.settings.output;
  if (!output || *output == "-") {
    return {};
  }
  output = with_host_name(*output);
  return check_not_an_input(session, *output).and_then([&] { return check_writable(*output); });
}

// The reports of `inspect` and `explain` hold less than a whole machine.
void note_missing_sections(const std::string& command, Report& report) {
  if (report.command == command ||
      includes(Strings{"check", "report", "selftest", "preflight", "run", "fix"}, report.command)) {
    return;
  }
  const auto& observed = report.facts.observed;
  Strings missing;
  for (const auto& [presence, what] :
       {std::pair{observed.rocm, "ROCm"}, {observed.gpus, "the GPUs"}, {observed.python, "Python and its packages"}}) {
    if (presence == Presence::not_probed) {
      missing.emplace_back(what);
    }
  }
  if (!missing.empty() && std::ranges::count(report.facts.gaps, "not-in-report", &Unchecked::id) == 0) {
    report.facts.gaps.push_back({"not-in-report", join_in_prose(missing),
                                 "the saved report does not hold them; ask for one from `rocmcheck report`"});
  }
}

Result<void> load_saved_report(Session& session) {
  const auto& path = session.settings.from;
  if (!path) {
    return {};
  }
  const auto text = read_input(*path, largest_report);
  if (!text) {
    return fail(text);
  }
  return parse_report(*text, *path == "-" ? "standard input" : *path).and_then([&](Report&& report) -> Result<void> {
    if (!session.settings.root) {
      note_missing_sections(session.command, report);
      session.saved = std::move(report);
      return {};
    }
    if (report.facts.observed.gpus == Presence::not_probed) {
      return fail("--from: that report does not show a node's GPUs; make one there with `rocmcheck report`");
    }
    session.node = std::move(report.facts);
    session.settings.from.reset();
    return {};
  });
}

constexpr auto site_folder = "/etc/rocmcheck/rules.d";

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

std::vector<ConfiguredValue> rule_folders(const Host& caller, const Configuration& configuration,
                                          const Strings& option_folders) {
  std::vector<ConfiguredValue> folders;
  if (const auto site = caller.info(site_folder); site || !site.error().is_absent()) {
    folders.push_back({site_folder, "the site's rules"});
  }
  const auto listed = caller.variable("ROCMCHECK_RULES").value_or("");
  for (const auto folder : split_any(listed, ":")) {
    folders.push_back({std::string(folder), "ROCMCHECK_RULES"});
  }
  for (const auto& folder : configuration.rules) {
    folders.push_back({join_path(parent_path(configuration.file), folder.text), folder.place});
  }
  for (const auto& folder : option_folders) {
    folders.push_back({folder, "--rules"});
  }
  return folders;
}

// The built-in rules, and over them in turn: /etc/rocmcheck/rules.d, ROCMCHECK_RULES, the project's folders, --rules.
Result<Knowledge> load_knowledge(const Host& caller, const Configuration& configuration,
                                 const Strings& option_folders) {
  std::vector<RuleFile> files;
  for (const auto& folder : rule_folders(caller, configuration, option_folders)) {
    trace("rules: {}, from {}", folder.text, folder.place);
    if (const auto read = read_rule_folder(caller, folder.text, 0, files); !read) {
      return fail(folder.place + ": " + read.error().message);
    }
  }
  return Knowledge::load(files);
}

}  // namespace

TextStyle text_style(const Arguments& arguments, const Host& caller, Stream stream) {
  constexpr std::size_t narrowest = 60;
  TextStyle style{.detail = arguments.has("--full") ? Detail::full : Detail::usual};
  const bool on_terminal = (stream == Stream::error || !arguments.has("--output")) && is_terminal(stream);
  const bool wants_colour = caller.variable("NO_COLOR").value_or("").empty() && caller.variable("TERM") != "dumb";
  const auto when = arguments.last("--color").value_or("auto");
  style.coloured = when == "always" || (when == "auto" && on_terminal && wants_colour);
  if (const auto size = on_terminal ? terminal_size(stream) : TerminalSize(); size.columns > 0) {
    style.width = std::clamp(size.columns, narrowest, style.width);
    // A CI job's terminal is a log, which nobody can rerun with --full.
    style.height = caller.variable("CI").value_or("").empty() ? size.rows : 0;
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
  const auto configuration = find_configuration(command, arguments, caller);
  if (!configuration) {
    return fail(configuration);
  }
  auto knowledge = load_knowledge(caller, *configuration, settings->rule_folders);
  if (!knowledge) {
    return fail(knowledge);
  }
  auto host = caller.with(settings->variables);
  Session session{command,         arguments, std::move(*settings),         std::move(*knowledge),
                  std::move(host), caller,    text_style(arguments, caller)};
  const auto root = session.settings.root;
  const auto in_root = [&](const Error& error) { return Error{"--root: " + error.message}; };
  return check_options(session)
      .and_then([&] { return apply_configuration(*configuration, session); })
      .and_then([&] { return prepare_output(session); })
      .and_then([&] { return load_saved_report(session); })
      .and_then([&] { return root ? with_root(std::move(session), *root).map_error(in_root) : std::move(session); });
}

Result<void> Session::check_image() const {
  return image ? image->check() : Result<void>();
}

Result<Session> with_root(Session session, const std::string& root) {
  const auto name = session.arguments.last("--image");
  session.settings.root = root;
  session.style.home.clear();
  if (session.caller.is_folder(root) && !is_image(session.caller, root)) {
    const auto host =
        name ? fail(root + " is no OCI layout; leave --image out") : Host::rooted(root, session.settings.variables);
    return host.map([&](const Host& rooted) {
      session.host = rooted;
      return std::move(session);
    });
  }
  return open_image(session.caller, root, name).map([&](OpenImage&& image) {
    image.facts.chosen_as = name;
    session.host = image.host.with(session.settings.variables);
    session.image = std::make_shared<const OpenImage>(std::move(image));
    return std::move(session);
  });
}

}  // namespace rocmcheck
