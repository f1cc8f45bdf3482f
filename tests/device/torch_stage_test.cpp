#include <catch2/catch.hpp>

#include "support/inputs.hpp"
#include "support/selftest.hpp"
#include "support/torch.hpp"

namespace rocmcheck::test {
namespace {

// A real venv whose stand-in ROCm torch loads the CPU stand-in runtime.
class TorchMachine {
 public:
  TorchMachine() : rocm_(5) {
    rocm_.add_recorded_hipcc({"gfx1030"});
    venv_.add_torch({.archs = {"gfx1030"}});
  }

  // STAND-IN: the real torch computes on the CPU where the stage asks for a GPU. `more` runs at start-up too.
  void pretend_cpu_is_gpu(const std::string& more = "") const {
    venv_.box().write(venv_.site_name("sitecustomize.py"),
                      "import sys\nsys.argv[1:] = [word.replace('cuda', 'cpu') for word in sys.argv[1:]]\n" + more);
  }

  Outcome selftest(const std::string& gpus = "gfx1030") const {
    return rocm_.selftest(gpus, {{"LD_LIBRARY_PATH", rocm_.path() + "/lib"}}, {"--python", venv_.prefix()});
  }

  const Venv& venv() const { return venv_; }

 private:
  CpuRocm rocm_;
  Venv venv_;
};

TEST_CASE("the torch stage runs the real torch's and torch_scatter's scatter for each GPU", "[debian]") {
  const TorchMachine machine;
  machine.venv().add_real("torch_scatter");
  machine.pretend_cpu_is_gpu();
  must_run({"sh", "-c", R"(find "$0" -name __pycache__ -prune -exec rm -r {} +)", machine.venv().prefix()});

  const auto outcome = machine.selftest("gfx1030,gfx1030");
  CHECK(outcome.status == 0);
  CHECK(includes(stages_of(outcome), "torch 0 passed"));
  CHECK(includes(stages_of(outcome), "torch 1 passed"));
  CHECK(stage_of(outcome, "torch")["checks"].integer == 7);
  CHECK(must_run({"find", machine.venv().prefix(), "-name", "__pycache__"}).output.empty());
}

TEST_CASE("the scatter case ends in extension-cpu-only, with a rebuild", "[debian]") {
  const TorchMachine machine;
  machine.venv().add_real("torch_scatter");
  // What a CPU-only torch_scatter raises on a GPU tensor, which cannot be had here.
  machine.pretend_cpu_is_gpu(R"(import torch_scatter
def refuse(*args, **options):
    raise RuntimeError("Not compiled with CUDA support")
torch_scatter.scatter_max = refuse
)");
  const auto outcome = machine.selftest();
  CHECK(includes(stages_of(outcome), "torch 0 failed"));
  CHECK(outcome.problems() == Strings{"extension-cpu-only"});
  CHECK(contains(evidence_text(outcome.finding("extension-cpu-only")), "in torch_scatter.scatter_max"));
  CHECK(contains(outcome.fix("extension-cpu-only"), "--force-reinstall"));
}

TEST_CASE("a wrong result or a crash in torch is laid to its own GPU", "[debian]") {
  const TorchMachine machine;
  machine.pretend_cpu_is_gpu(R"(import os, torch
def zeros(*size, device, real=torch.zeros):
    if device == "cpu:1":
        os.abort()
    return real(*size) + (device == "cpu:0")
torch.zeros = zeros
)");
  const auto outcome = machine.selftest("gfx1030,gfx1030,gfx1030");
  const auto stages = stages_of(outcome);
  CHECK(Strings(stages.end() - 3, stages.end()) == Strings{"torch 0 failed", "torch 1 failed", "torch 2 passed"});
  const auto& findings = outcome.json["findings"].items;
  REQUIRE(findings.size() == 2);
  CHECK(findings[0]["title"].string == "Scatter in torch gave wrong results on GPU 0");
  CHECK(findings[1]["title"].string == "Scatter in torch crashed with SIGABRT on GPU 1");
}

TEST_CASE("a torch that cannot reach the GPU does not pass on the CPU", "[debian]") {
  const auto outcome = TorchMachine().selftest();
  CHECK(outcome.status == 1);
  CHECK(includes(stages_of(outcome), "torch 0 failed"));
}

TEST_CASE("a real CPU torch fails the torch stage as torch-not-rocm", "[debian]") {
  const CpuRocm rocm;
  rocm.add_recorded_hipcc({"gfx1030"});
  const auto outcome = rocm.selftest("gfx1030", {}, {"--python", real_input("torch-2.8")});
  CHECK(stages_of(outcome) == Strings{"compile passed", "load passed", "run 0 passed", "torch failed"});
  CHECK(outcome.problems() == Strings{"torch-not-rocm"});
}

}  // namespace
}  // namespace rocmcheck::test
