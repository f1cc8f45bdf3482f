#include "probes/extensions.hpp"

#include "host/mapped_file.hpp"
#include "knowledge/libraries.hpp"
#include "knowledge/packages.hpp"
#include "model/package_name.hpp"
#include "probes/binary.hpp"
#include "probes/loader/torch_imports.hpp"
#include "probes/python/distributions.hpp"
#include "probes/python/package_files.hpp"

namespace rocmcheck {
namespace {

struct PackageLibraries {
  Strings paths;
  std::vector<Binary> read;
  Strings failures;
};

PackageLibraries read_libraries(const Host& host, const Package& package, Search search) {
  const auto paths = package_libraries(host, package, search);
  if (!paths) {
    return {.failures = {paths.error().message}};
  }
  PackageLibraries libraries;
  for (const auto& path : *paths) {
    auto binary = probe_shared_library(host, path);
    if (!binary) {
      libraries.failures.push_back(binary.error().message);
    } else if (auto& library = *binary) {
      libraries.read.push_back(std::move(*library));
    } else {
      continue;
    }
    libraries.paths.push_back(path);
  }
  return libraries;
}

std::optional<Text> find_cpu_only_message(const Host& host, const Knowledge& knowledge, const Binary& library) {
  constexpr std::size_t largest_searched = std::size_t{16} << 20U;
  const auto file = host.open(library.path);
  const auto mapped = file && file->size <= largest_searched ? MappedFile::map(*file) : host_error(library.path, 0);
  const auto bytes = mapped ? mapped->bytes() : "";
  for (const auto& message : library_set(knowledge, "cpu-only-messages")) {
    if (const auto at = bytes.find(message); at != std::string_view::npos && at > 0) {
      return bytes.substr(at - 1, message.size() + 1);
    }
  }
  return std::nullopt;
}

class ExtensionProbe {
 public:
  ExtensionProbe(const Host& host, const Knowledge& knowledge, Facts& facts)
      : host_(host), knowledge_(knowledge), facts_(facts) {}

  void probe(Package& package) {
    if (package.name == "torch" || is_triton(package.name)) {
      read_package_details(host_, package);
      return;
    }
    if (is_in_set(knowledge_, "toolkit-packages", package.name)) {
      return;
    }
    const bool has_profile = find_profile(knowledge_, package.name) != nullptr;
    const bool is_expected = has_profile || includes(facts_.request.require_hip, package.name) ||
                             is_in_set(knowledge_, "torch-companions", package.name);
    auto libraries = read_libraries(host_, package, is_expected ? Search::whole_package : Search::top_folders);
    for (const auto& failure : libraries.failures) {
      facts_.gaps.push_back({"gpu-code", "a file of " + package.name, failure});
    }
    const bool links_gpu_stack =
        std::ranges::any_of(libraries.read, [&](const Binary& one) { return is_relevant(one); });
    if (!is_expected && !links_gpu_stack && !imports_torch_symbols(host_, knowledge_, libraries.read)) {
      return;
    }
    read_package_details(host_, package);
    package.all_libraries_read = libraries.failures.empty();
    append(package.libraries, libraries.paths);
    if (!has_profile) {
      note_cpu_only_message(libraries.read, package);
    }
    append(facts_.binaries, libraries.read);
  }

 private:
  bool is_relevant(const Binary& library) const {
    return library.kind == BinaryKind::hip || is_any_in_set(knowledge_, "torch", library.needed) ||
           is_any_in_set(knowledge_, "hip-runtime", library.needed);
  }

  void note_cpu_only_message(const std::vector<Binary>& libraries, Package& package) const {
    if (std::ranges::any_of(libraries, [](const Binary& one) { return one.kind != BinaryKind::host; })) {
      return;
    }
    for (const auto& library : libraries) {
      if (!package.cpu_only_message && is_relevant(library)) {
        package.cpu_only_message = find_cpu_only_message(host_, knowledge_, library);
      }
    }
  }

  const Host& host_;
  const Knowledge& knowledge_;
  Facts& facts_;
};

}  // namespace

void probe_extensions(const Host& host, const Knowledge& knowledge, Facts& facts) {
  ExtensionProbe extensions(host, knowledge, facts);
  for (auto& package : facts.packages) {
    if (!package.shadowed) {
      extensions.probe(package);
    }
  }
  if (facts.python) {
    facts.observed.binaries = Presence::present;
  }
}

}  // namespace rocmcheck
