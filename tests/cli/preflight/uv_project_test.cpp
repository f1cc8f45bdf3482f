#include <catch2/catch.hpp>

#include "support/build_host.hpp"
#include "support/inputs.hpp"

namespace rocmcheck::test {
namespace {

constexpr std::string_view project_head = "[project]\nname = 'p'\nversion = '0'\nrequires-python = '>=3.10'\n";

void apply_edit(const BuildHost& host, const Value& edit) {
  const auto lines = join(edit["lines"].strings(), "\n");
  host.work.write("pyproject.toml", read_file(edit["file"].string) + "\n" + lines + "\n");
}

// STAND-IN: a wheel called torch that holds only version.py, and one of the real setuptools, for uv to lock offline.
void make_wheels(const BuildHost& host) {
  host.work.write("t/torch/__init__.py");
  host.work.write("t/torch/version.py", "__version__ = '2.8.0+rocm5.2'\nhip = '5.2.21153-0'\n");
  host.work.write("t/setup.py",
                  "from setuptools import setup\nsetup(name='torch', version='2.8.0+rocm5.2', packages=['torch'])\n");
  host.paste("cd t; python setup.py -q bdist_wheel -d ../wheels");
  host.paste(fmt::format(
      "for name in setuptools wheel packaging; do mkdir $name; cp -rL {0}/$name {0}/$name-*-info $name; done\n"
      "cp -rL {0}/_distutils_hack {0}/distutils-precedence.pth setuptools\n"
      "for name in setuptools wheel packaging; do\n"
      "  for egg in $name/*.egg-info; do [ -d $egg ] || continue\n"
      "    mv $egg/PKG-INFO $egg/METADATA; mv $egg ${{egg%-py3*}}.dist-info; done\n"
      "  printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > $(echo $name/*.dist-info)/WHEEL\n"
      "  python -m wheel pack -d wheels $name\ndone",
      host.venv.site()));
}

TEST_CASE("in a uv project the fix is lines for pyproject.toml, and it survives the next sync", "[debian]") {
  BuildHost host;
  const auto url = host.scatter_repository();
  make_wheels(host);
  host.work.write("pyproject.toml", std::string(project_head) + "dependencies = ['torch', 'setuptools', 'wheel']\n");
  append(host.options.variables, Assignments{{"VIRTUAL_ENV", ""},
                                             {"UV_FIND_LINKS", host.work.path("wheels")},
                                             {"UV_CACHE_DIR", host.work.path("cache")}});
  host.paste("uv sync; uv add --no-index " + url);

  const auto outcome = host.preflight_command({"uv", "sync"});
  CHECK(includes(outcome.problems(), "pip-skipped-rebuild"));
  const auto& edit = outcome.json["advice"]["edit"];
  CHECK(includes(edit["lines"].strings(), "no-build-isolation-package = [\"torch-scatter\"]"));
  apply_edit(host, edit);
  host.paste(first_steps(outcome));
  const auto rebuilt = host.pasted_into({"run"}, advised_command(outcome));
  INFO(advised_command(outcome) << "\n" << rebuilt.errors);
  CHECK(rebuilt.status == 0);

  host.paste("rm -r .venv; uv sync");
  const auto after = rocmcheck_json({"--arch", "gfx90a", "--require-hip", "torch-scatter"}, host.options);
  CHECK(after.problems().empty());
  CHECK(host.preflight_command({"uv", "sync"}).problems().empty());
}

TEST_CASE("a lock file that holds PyPI's torch undoes a ROCm one", "[debian]") {
  BuildHost host({.version = "2.8.0+rocm6.4"});
  host.work.link(".venv", host.venv.prefix());
  host.options.variables.emplace_back("VIRTUAL_ENV", host.work.path(".venv"));
  host.work.write("pyproject.toml", std::string(project_head) + "dependencies = ['torch']\n");
  host.work.write(
      "uv.lock",
      "version = 1\n[[package]]\nname = 'p'\nsource = { virtual = '.' }\ndependencies = [{ name = 'torch' }]\n"
      "[[package]]\nname = 'torch'\nversion = '2.8.0'\nsource = { registry = 'https://pypi.org/simple' }\nwheels = [{ "
      "url = 'x' }]\n");
  const auto sync = host.preflight_command({"uv", "sync"});
  CHECK(sync.problems() == Strings{"torch-not-rocm"});
  CHECK(sync.finding("torch-not-rocm")["evidence"].items.front()["line"].integer == 7);
  CHECK(includes(sync.json["advice"]["edit"]["lines"].strings(), "url = \"https://download.pytorch.org/whl/rocm6.4\""));
  CHECK(contains(advised_command(sync), "pytorch-triton-rocm"));

  const auto by_pip =
      host.preflight_command({"FORCE_CUDA=1", "uv", "pip", "install", "--no-build-isolation", "torch-scatter"});
  CHECK(by_pip.finding("torch-not-rocm")["subject"].string == "uv.lock");

  apply_edit(host, sync.json["advice"]["edit"]);
  CHECK(host.pasted_into({"preflight", "--fail-on", "warning"}, advised_command(sync)).status == 0);
}

TEST_CASE("only the extra that is synced counts") {
  const Sandbox box;
  box.write("pyproject.toml", std::string(project_head));
  const auto torch = [](std::string_view build, std::string_view key) {
    return fmt::format("version = '2.8.0+{0}'{1}source = {{ registry = 'https://download.pytorch.org/whl/{0}' }}",
                       build, key);
  };
  box.write("uv.lock",
            fmt::format("[[package]]\nname = 'p'\nsource = {{ virtual = '.' }}\n[package.optional-dependencies]\n"
                        "amd = [{{ name = 'torch', {} }}]\nnvidia = [{{ name = 'torch', {} }}]\n"
                        "[[package]]\nname = 'torch'\n{}\n[[package]]\nname = 'torch'\n{}\n",
                        torch("rocm6.4", ", "), torch("cu128", ", "), torch("rocm6.4", "\n"), torch("cu128", "\n")));
  CHECK(rocmcheck_json({"preflight", "--", "uv", "sync", "--extra", "amd"}, {.folder = box.path()}).problems().empty());
  CHECK(rocmcheck_json({"preflight", "--", "uv", "sync", "--extra", "nvidia"}, {.folder = box.path()}).problems() ==
        Strings{"torch-not-rocm"});
}

}  // namespace
}  // namespace rocmcheck::test
