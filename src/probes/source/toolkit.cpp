#include "probes/source/toolkit.hpp"

#include "formats/python/lexer.hpp"
#include "knowledge/hip_api.hpp"
#include "util/paths.hpp"

namespace rocmcheck::source {

namespace {

// The strings of a top-level `NAME = [...]`.
Strings listed_strings(std::string_view script, std::string_view name) {
  const auto start = split_once(script, fmt::format("\n{} = [", name));
  Strings found;
  for (auto& token : python::tokenize(start ? start->second.substr(0, start->second.find(']')) : "")) {
    if (token.kind == python::TokenKind::string) {
      found.push_back(std::move(token.text));
    }
  }
  return found;
}

void append_variable(Strings& flags, const Variables& variables, std::string_view name) {
  if (const auto found = variables.find(name); found != variables.end()) {
    for (const auto flag : split_any(found->second)) {
      flags.emplace_back(flag);
    }
  }
}

void add_flags(Toolkit& toolkit, std::string_view builder_script, const Variables& variables) {
  toolkit.renames_flags = contains(builder_script, "_hipify_compile_flags");
  Strings common = {"-D__GNUC__=__unknown", "-D__cplusplus=__unknown", "-D__linux__", "-D__HIP_PLATFORM_AMD__"};
  append(common, listed_strings(builder_script, "COMMON_HIP_FLAGS"));

  toolkit.device_flags = {"-D__HIP__", "-D__HIPCC__", "-D__clang__"};
  append(toolkit.device_flags, common);
  append(toolkit.device_flags, listed_strings(builder_script, "COMMON_HIPCC_FLAGS"));
  append_variable(toolkit.device_flags, variables, "HIPCC_COMPILE_FLAGS_APPEND");

  toolkit.host_flags = {"-U__HIP__", "-U__HIPCC__"};
  append(toolkit.host_flags, common);
  for (const auto* name : {"CFLAGS", "CXXFLAGS", "CPPFLAGS"}) {
    append_variable(toolkit.host_flags, variables, name);
  }
}

// The patch level is taken as 0: conditions that depend on it are rare.
std::optional<std::uint64_t> version_macro(std::string_view name, const Version& hip) {
  constexpr std::uint64_t hundred = 100;
  const auto release = (hip.part(0) * hundred) + hip.part(1);
  const std::map<std::string_view, std::uint64_t> values = {
      {"HIP_VERSION_MAJOR", hip.part(0)}, {"HIP_VERSION_MINOR", hip.part(1)},  {"HIP_VERSION", release * 100'000},
      {"TORCH_HIP_VERSION", release},     {"ROCM_VERSION", release * hundred},
  };
  const auto found = values.find(name);
  return found != values.end() ? std::optional(found->second) : std::nullopt;
}

OutsideMacro outside_macro(const Toolkit& toolkit, std::string_view name) {
  using Kind = OutsideMacro::Kind;
  const auto& knowledge = *toolkit.knowledge;
  if (matches_any_glob(name, scan_words(knowledge, "undefined-macros"))) {
    return {Kind::undefined};
  }
  if (const auto& hip = toolkit.hip_version) {
    if (const auto value = version_macro(name, *hip)) {
      return {Kind::optional, static_cast<std::int64_t>(*value)};
    }
    const auto* change = find_api_change(knowledge, name);
    if (change != nullptr && change->kind == ApiChangeKind::macro && change->confirmed && change->is_gone_from(*hip)) {
      return {Kind::retired};
    }
  }
  if (library_of_cuda_name(knowledge, name) != nullptr) {
    return {toolkit.headers->torch_defines(name) ? Kind::unknown : Kind::ordinary};
  }
  return {matches_any_glob(name, scan_words(knowledge, "outside-macros")) ? Kind::unknown : Kind::ordinary};
}

bool is_system_header(const Knowledge& knowledge, std::string_view header) {
  const bool is_standard = header.find_first_of("./") == std::string_view::npos;
  return is_standard || matches_any_glob(header, scan_words(knowledge, "system-headers"));
}

bool is_gpu_header(const Knowledge& knowledge, std::string_view header) {
  return library_of_cuda_header(knowledge, header) != nullptr || library_of_hip_header(knowledge, header) != nullptr ||
         find_api_change(knowledge, header) != nullptr;
}

std::optional<bool> has_header(const Toolkit& toolkit, std::string_view header) {
  if (toolkit.headers->has_path(header)) {
    return true;
  }
  const bool can_tell = toolkit.headers->hip_version() && is_gpu_header(*toolkit.knowledge, header);
  return can_tell ? std::optional(false) : std::nullopt;
}

}  // namespace

Result<Toolkit> load_toolkit(const Host& host, const Knowledge& knowledge, const Facts& facts,
                             const Variables& variables, RocmHeaders& headers) {
  if (!facts.torch || facts.torch->path.empty()) {
    return fail("there is no torch whose hipify map could be read");
  }
  const auto hip_version = headers.hip_version() ? headers.hip_version() : facts.torch->hip_version;
  const auto map_path = join_path(facts.torch->path, "utils/hipify/cuda_to_hip_mappings.py");
  const auto map_text = host.read(map_path);
  if (!map_text) {
    return fail(map_text);
  }
  auto map = HipifyMap::parse(*map_text, hip_version.value_or(Version{6, 0}));
  if (!map) {
    return fail(fmt::format("{}: {}", map_path, map.error().message));
  }
  const auto builder = host.read(join_path(facts.torch->path, "utils/cpp_extension.py"));
  if (!builder) {
    return fail(builder);
  }
  Toolkit toolkit{&knowledge, &headers, std::move(*map), hip_version, {}, {}};
  add_flags(toolkit, *builder, variables);
  return toolkit;
}

CompileFlags flags_for(const Toolkit& toolkit, const GpuExtension& extension, std::string_view source) {
  const bool on_device = is_device_source(source);
  const auto& own = on_device ? extension.device_flags : extension.host_flags;
  CompileFlags flags{{}, own.complete};
  for (const auto& flag : on_device ? toolkit.device_flags : toolkit.host_flags) {
    flags.words.push_back({flag});
  }
  for (const auto& flag : own.words) {
    flags.words.push_back(flag);
    const auto cuda = flag.text.find("CUDA");
    if (on_device && toolkit.renames_flags && !flag.is_macro && cuda < flag.text.find('=')) {
      flags.words.back().text.replace(cuda, std::string_view("CUDA").size(), "HIP");
    }
  }
  return flags;
}

bool is_known_header(const Toolkit& toolkit, std::string_view header) {
  return is_system_header(*toolkit.knowledge, header) || is_gpu_header(*toolkit.knowledge, header);
}

Outside describe_outside(const Toolkit& toolkit) {
  Outside outside;
  outside.macro = [&toolkit,
                   known = std::map<std::string, OutsideMacro, std::less<>>()](std::string_view name) mutable {
    const auto found = known.find(name);
    return found != known.end() ? found->second : known.emplace(name, outside_macro(toolkit, name)).first->second;
  };
  outside.has_header = [&toolkit](std::string_view header) { return has_header(toolkit, header); };
  outside.is_known = [&toolkit](std::string_view header) { return is_known_header(toolkit, header); };
  outside.is_closed = [&toolkit](std::string_view header) {
    const auto* library = library_of_cuda_header(*toolkit.knowledge, header);
    return library != nullptr && library->closed;
  };
  return outside;
}

}  // namespace rocmcheck::source
