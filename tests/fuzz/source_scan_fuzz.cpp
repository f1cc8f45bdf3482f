#include "formats/hipify_map.hpp"
#include "formats/python/interpreter.hpp"
#include "formats/setup_script.hpp"
#include "formats/source/preprocessor.hpp"
#include "formats/source/uses.hpp"

using namespace rocmcheck;

// The input is read as setup.py, as hipify's map, and as a source that can include itself.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string text(data, size);
  ProjectFiles tree([&](const std::string&) { return text; });
  tree.add_file("setup.py");
  tree.add_file("src/k.cu");
  read_setup_script(tree, {"2.8.0", "6.4.1", "/opt/rocm", {}, {}});

  const auto map = HipifyMap::parse(text, {6, 4}).value_or(HipifyMap());
  source::Words words(map, [](std::string_view name) { return name.starts_with("cu"); });
  source::Project project(tree, words);
  const source::Outside outside{
      [](std::string_view name) {
        return source::OutsideMacro{static_cast<source::OutsideMacro::Kind>(name.size() % 5), 1};
      },
      [](std::string_view) { return std::nullopt; },
      [](std::string_view) { return true; },
      [](std::string_view) { return false; },
  };
  const GpuExtension extension;
  source::Budget budget(20'000);
  source::find_uses(
      source::Preprocessor(project, extension, outside, budget).run(*project.open("src/k.cu", true), {}).code);
  return 0;
}
