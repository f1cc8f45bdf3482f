#include "formats/configuration.hpp"

#include "formats/toml.hpp"
#include "util/encoding.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

std::string place_of(const Configuration& configuration, const Value& value, std::string_view key) {
  return fmt::format("{}:{}: {}", configuration.file, value.line, key);
}

// A list, or one string as the option would take it.
Result<void> read_list(const Configuration& configuration, const Value& value, const std::string& key,
                       std::vector<ConfiguredValue>& list, std::string_view separators) {
  for (const auto& item : value.kind == ValueKind::list ? value.items : std::vector{value}) {
    const auto place = place_of(configuration, item, key);
    if (item.kind != ValueKind::string) {
      return fail(fmt::format("{}: expected a list of strings, found {}", place, name_of(item.kind)));
    }
    for (const auto piece : split_any(item.string, separators)) {
      list.push_back({std::string(trim(piece)), place});
    }
  }
  return {};
}

Result<void> read_setting(const std::string& key, const Value& value, Configuration& configuration) {
  const auto name = replace_all(key, "_", "-");
  const auto place = place_of(configuration, value, key);
  if (name == "archs" || name == "arch") {
    return read_list(configuration, value, key, configuration.archs, ",; ");
  }
  if (name == "ignore") {
    return read_list(configuration, value, key, configuration.ignore, ",");
  }
  if (name == "require-hip") {
    return read_list(configuration, value, key, configuration.require_hip, ",; ");
  }
  if (name == "rules") {
    return read_list(configuration, value, key, configuration.rules, "");
  }
  if (name == "fail-on") {
    configuration.fail_on = {value.string, place};
    return value.kind == ValueKind::string ? Result<void>() : fail(place + ": expected error, warning or never");
  }
  if (name == "strict") {
    configuration.strict = value.boolean;
    return value.kind == ValueKind::boolean ? Result<void>() : fail(place + ": expected true or false");
  }
  const Strings known{"archs", "ignore", "fail-on", "strict", "require-hip", "rules"};
  return fail(fmt::format("{}:{}: unknown key '{}'{}; the keys are {}", configuration.file, value.line, key,
                          suggestion(name, known), join_in_prose(known)));
}

}  // namespace

Result<std::optional<Configuration>> parse_configuration(std::string_view text, const std::string& file) {
  const bool is_shared = file_name(file) == "pyproject.toml";
  // A fault in a file that says nothing to us is another tool's to report.
  if (is_shared && !contains(decode_text_file(text), "rocmcheck")) {
    return std::nullopt;
  }
  const auto document = parse_toml(text, file);
  if (!document) {
    return fail(document);
  }
  const Value& nested = (*document)["tool"]["rocmcheck"];
  if (is_shared && nested.is_null()) {
    return std::nullopt;
  }
  const Value& table = nested.is_null() ? *document : nested;
  if (table.kind != ValueKind::table) {
    return fail(fmt::format("{}:{}: tool.rocmcheck must be a table", file, table.line));
  }
  Configuration configuration{.file = file};
  for (std::size_t i = 0; i < table.keys.size(); ++i) {
    if (const auto read = read_setting(table.keys[i], table.items[i], configuration); !read) {
      return fail(read);
    }
  }
  return configuration;
}

}  // namespace rocmcheck
