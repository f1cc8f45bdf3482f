#include "support/build_host.hpp"

#include <catch2/catch.hpp>

#include "formats/json.hpp"
#include "knowledge/components.hpp"
#include "knowledge/packages.hpp"
#include "support/inputs.hpp"

namespace rocmcheck::test {
namespace {

const Knowledge& built_in() {
  static const auto knowledge = Knowledge::load().value();
  return knowledge;
}

void add_component(const Sandbox& box, const Component& component) {
  if (!component.headers.empty() && !component.headers.front().starts_with("hip/")) {
    box.write("rocm/include/" + component.headers.front());
  }
  if (!component.cmake.empty()) {
    box.write(fmt::format("rocm/lib/cmake/{0}/{0}-config.cmake", component.cmake.front()));
  }
  if (!component.programs.empty()) {
    box.write_program(
        "rocm/bin/" + component.programs.front(),
        fmt::format("#!/bin/sh\nunset ROCM_PATH HIP_PATH\nexec /usr/bin/{} \"$@\"\n", component.programs.front()));
  }
}

}  // namespace

BuildHost::BuildHost(const StandInTorch& torch, const Strings& missing_components) : venv(torch.input) {
  venv.add_torch(torch);
  venv.box().write_program("venv/bin/pip", "#!" + venv.python() + "\nimport pip\nraise SystemExit(pip.main())\n");
  for (const auto& component : built_in().all<Component>()) {
    if (!includes(missing_components, component.id)) {
      add_component(work, component);
    }
  }
  work.link("rocm/include/hip", "/usr/include/hip");
  work.link("rocm/share/hip/version", "/usr/share/hip/version");
  work.link("rocm/amdgcn", "/usr/lib/x86_64-linux-gnu/amdgcn");
  work.link("tools/uv", real_input("torch-2.8") + "/bin/uv");
  work.link("tools/ninja", real_input("torch-2.8") + "/bin/ninja");
  options = {.variables = {{"PYTHONDONTWRITEBYTECODE", "1"},
                           {"HOME", work.path()},
                           {"ROCM_PATH", rocm()},
                           {"VIRTUAL_ENV", venv.prefix()},
                           {"PATH", fmt::format("{}/bin:{}:/usr/bin:/bin", venv.prefix(), work.path("tools"))},
                           {"PIP_CONFIG_FILE", "/dev/null"},
                           {"PIP_INDEX_URL", ""},
                           {"PIP_FIND_LINKS", ""},
                           {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
                           {"UV_OFFLINE", "1"}},
             .folder = work.path()};
}

Outcome BuildHost::preflight(const Strings& arguments) const {
  Strings words{"preflight", "--json", "--arch", "gfx90a"};
  append(words, arguments);
  auto outcome = rocmcheck(words, options);
  INFO(outcome.errors);
  REQUIRE(outcome.status < 2);
  outcome.json = parse_json(outcome.output).value();
  return outcome;
}

Outcome BuildHost::preflight_command(const Strings& words) const {
  Strings arguments{"--"};
  append(arguments, words);
  return preflight(arguments);
}

Outcome BuildHost::pasted_into(const Strings& subcommand, const std::string& command) const {
  Strings words{built_path("rocmcheck")};
  append(words, subcommand);
  return run({"sh", "-c", shell_command(words) + " --arch gfx90a -- " + command}, options);
}

Outcome BuildHost::paste(const std::string& command) const {
  return must_run({"sh", "-ec", command}, options);
}

std::string BuildHost::scatter_repository() const {
  const auto folder = work.path("pytorch_scatter");
  must_run({"cp", "-r", source_path("tests/fixtures/scatter"), folder});
  must_run({"sh", "-ec",
            "git init -q; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm start"},
           {.folder = folder});
  return "git+file://" + folder;
}

std::string BuildHost::source_tree(const std::string& profile, const Assignments& files) const {
  for (const auto& marker : find_profile(built_in(), profile)->markers) {
    work.write(profile + "/" + marker);
  }
  work.write(profile + "/setup.py");
  for (const auto& [name, content] : files) {
    work.write(profile + "/" + name, content);
  }
  return work.path(profile);
}

std::string advised_command(const Outcome& outcome) {
  return outcome.json["advice"]["command"].string;
}

std::string first_steps(const Outcome& outcome) {
  return join(outcome.json["advice"]["first"].strings(), "\n");
}

std::string outlook_of(const Outcome& outcome, std::string_view target) {
  for (const auto& verdict : outcome.json["advice"]["verdicts"].items) {
    if (verdict["target"].string == target) {
      return verdict["outlook"].string;
    }
  }
  return "no verdict";
}

}  // namespace rocmcheck::test
