#include "support/torch.hpp"

#include "host/host.hpp"
#include "support/command.hpp"
#include "support/inputs.hpp"
#include "util/paths.hpp"

namespace rocmcheck::test {
namespace {

Strings names_in(const std::string& folder) {
  Strings names;
  for (const auto& entry : Host::live().list(folder).value_or(std::vector<FolderEntry>())) {
    names.push_back(entry.name);
  }
  return names;
}

}  // namespace

Venv::Venv(const std::string& input) : real_site_(site_packages_of(real_input(input))) {
  must_run({real_input(input) + "/bin/python", "-m", "venv", "--without-pip", prefix()});
  // What torch and pip import, but no package with GPU code.
  for (const auto& name : names_in(real_site_)) {
    const bool is_torch = contains(name, "torch") && name != "torchgen";
    if (!is_torch && name != "__pycache__") {
      box_.link(site_name(name), join_path(real_site_, name));
    }
  }
}

std::string Venv::site_name(std::string_view relative) const {
  return join_path(fmt::format("venv/lib/{}/site-packages", file_name(parent_path(real_site_))), relative);
}

void Venv::add_torch(const StandInTorch& torch) const {
  const auto real = site_packages_of(real_input(torch.input)) + "/torch";
  for (const auto& name : names_in(real)) {
    if (name != "lib" && name != "__pycache__") {
      box_.link(site_name("torch/" + name), join_path(real, name));
    }
  }
  for (const auto& name : names_in(real + "/lib")) {
    box_.link(site_name("torch/lib/" + name), fmt::format("{}/lib/{}", real, name));
  }
  box_.write(site_name("torch/version.py"), fmt::format("{}\n__version__ = '{}'\nhip: str = '{}'\n",
                                                        read_file(real + "/version.py"), torch.version, torch.hip));
  add_package("torch", torch.version, {{"torch/lib/libtorch_hip.so", hip_library(torch.archs)}}, torch.requirements);
}

void Venv::add_real(const std::string& module) const {
  for (const auto& name : names_in(real_site_)) {
    if (name == module || name.starts_with(module + "-")) {
      box_.copy(site_name(name), join_path(real_site_, name));
    }
  }
}

void Venv::add_package(const std::string& name, const std::string& version, const Assignments& files,
                       const Strings& requirements) const {
  const auto info = fmt::format("{}-{}.dist-info", replace_all(name, "-", "_"), version);
  auto metadata = fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: {}\n", name, version);
  for (const auto& requirement : requirements) {
    metadata += "Requires-Dist: " + requirement + "\n";
  }
  auto record = fmt::format("{0}/METADATA,,\n{0}/INSTALLER,,\n{0}/RECORD,,\n", info);
  for (const auto& [path, from] : files) {
    box_.copy(site_name(path), from);
    record += path + ",,\n";
  }
  box_.write(site_name(info + "/METADATA"), metadata);
  box_.write(site_name(info + "/INSTALLER"), "pip\n");
  box_.write(site_name(info + "/RECORD"), record);
}

}  // namespace rocmcheck::test
