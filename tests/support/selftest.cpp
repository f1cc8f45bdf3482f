#include "support/selftest.hpp"

#include <catch2/catch.hpp>

#include "support/inputs.hpp"
#include "util/paths.hpp"

namespace rocmcheck::test {

std::string cpu_runtime(int hip_major) {
  return built_path(fmt::format("tests/runtimes/cpu{0}/libamdhip64.so.{0}", hip_major));
}

CpuRocm::CpuRocm(int hip_major) {
  const auto runtime = cpu_runtime(hip_major);
  box_.copy(join_path("rocm/lib", file_name(runtime)), runtime);
  box_.write("rocm/.info/version", fmt::format("{}.2.0\n", hip_major));
  box_.folder("tmp");
}

void CpuRocm::add_hipcc(const std::string& script) const {
  box_.write_program("rocm/bin/hipcc", "#!/bin/sh\n" + script + "\n");
}

void CpuRocm::add_recorded_hipcc(const Strings& targets) const {
  for (const auto& target : targets) {
    box_.copy("recorded/" + target, compiled({.command = {"hipcc", "--genco", "--no-gpu-bundle-output", "-std=c++17",
                                                          "--offload-arch=" + target, "{source}", "-o", "{output}"},
                                              .source_name = "scatter.hip",
                                              .source = read_file(source_path("src/device/scatter.hip")),
                                              .output_name = "scatter.co"}));
  }
  add_hipcc(R"(for word; do
  case $word in --offload-arch=*) target=${word#*=} ;; esac
  [ "$previous" = -o ] && output=$word
  previous=$word
done
cp "$(dirname "$0")/../../recorded/$target" "$output")");
}

Outcome CpuRocm::selftest(const std::string& gpus, const Assignments& variables, const Strings& arguments) const {
  Strings words{"selftest", "--rocm", path()};
  if (!includes(arguments, "--elements") && !includes(arguments, "--compile-only")) {
    append(words, Strings{"--elements", "5000"});
  }
  append(words, arguments);
  RunOptions options{.variables = {{"TEST_HIP_DEVICES", gpus}, {"TMPDIR", box_.path("tmp")}}};
  append(options.variables, variables);
  return rocmcheck_json(words, options);
}

Strings stages_of(const Outcome& outcome) {
  Strings stages;
  for (const auto& stage : outcome.json["facts"]["selftest"]["stages"].items) {
    const auto device = stage["device"].is_null() ? "" : fmt::format(" {}", stage["device"].integer);
    stages.push_back(stage["name"].string + device + " " + stage["status"].string);
  }
  return stages;
}

const Value& stage_of(const Outcome& outcome, std::string_view name) {
  const auto& stages = outcome.json["facts"]["selftest"]["stages"].items;
  const auto found = std::ranges::find_if(stages, [&](const Value& stage) { return stage["name"].string == name; });
  REQUIRE(found != stages.end());
  return *found;
}

std::string evidence_text(const Value& finding) {
  Strings lines;
  for (const auto& evidence : finding["evidence"].items) {
    lines.push_back(evidence["text"].string);
  }
  return join(lines, "\n");
}

}  // namespace rocmcheck::test
