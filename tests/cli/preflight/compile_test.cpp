// `preflight --compile` with Debian's real hipcc, the real g++ and a real torch's hipify.

#include <catch2/catch.hpp>

#include <random>

#include "formats/json.hpp"
#include "host/host.hpp"
#include "support/build_host.hpp"
#include "support/inputs.hpp"
#include "support/scan.hpp"

namespace rocmcheck::test {
namespace {

constexpr auto good_kernel = "#include <cuda_runtime.h>\n__global__ void fill(float* out) { *out = 1; }\n";

// Writes the folder `name`, whose setup.py has one CUDAExtension with these arguments.
std::string project_with(const BuildHost& host, const std::string& arguments, const Assignments& files,
                         const std::string& name = "demo") {
  host.work.write(name + "/setup.py", setup_script(arguments));
  for (const auto& [file, text] : files) {
    host.work.write(name + "/" + file, text);
  }
  return host.work.path(name);
}

std::string verdict_summary(const Outcome& outcome) {
  return outcome.json["advice"]["verdicts"].items.at(0)["summary"].string;
}

std::string first_place(const Outcome& outcome) {
  const auto& evidence = outcome.json["findings"].items.at(0)["evidence"].items.at(0);
  return fmt::format("{}:{}", evidence["source"].string, evidence["line"].integer);
}

std::string listing_of(const std::string& folder) {
  return must_run({"find", folder, "-printf", "%p %s %T@\n"}).output;
}

TEST_CASE("only a source build that the compilers passed is said to compile", "[debian]") {
  BuildHost host;
  host.options.variables.emplace_back("TMPDIR", host.work.folder("scratch"));
  const auto project = project_with(host, "['cuda/k.cu', 'bind.cpp'], include_dirs=['include']",
                                    {{"cuda/k.cu", std::string("#include \"stream.h\"\n") + good_kernel},
                                     {"include/stream.h", "#include <cuda_runtime_api.h>\ncudaStream_t stream();\n"},
                                     {"bind.cpp", "#include <Python.h>\n#include \"stream.h\"\n"}},
                                    "it's a $(project)");
  host.work.write("it's a $(project)/setup.py",
                  "open('/" + host.work.path("ran") + "', 'w')\n" + read_file(project + "/setup.py"));
  const auto before = listing_of(project);

  CHECK(verdict_summary(host.preflight({project})) ==
        "a source build for gfx90a; its sources were scanned, and --compile would check them with hipcc; it has no "
        "profile");
  const auto compiled = host.preflight({"--compile", project});
  CHECK(outlook_of(compiled, "demo") == "ready");
  CHECK(verdict_summary(compiled) ==
        "the compilers passed its 2 sources for gfx90a; no code was generated, linked or run; it has no profile");
  CHECK(contains(compiled.errors, "[2/2] "));
  CHECK(listing_of(project) == before);
  CHECK_FALSE(Host::live().exists(host.work.path("ran")));
  CHECK(Host::live().list(host.work.path("scratch")).value().empty());
}

TEST_CASE("an error that needs types blocks the install, and names the project's own line", "[debian]") {
  const BuildHost host;
  const std::string wrong = "int* pointer = 1.5f;";
  std::mt19937 random(13);
  for (const std::string file : {"k.cu", "cuda/inner.cuh", "bind.cpp"}) {
    const auto blank_lines = std::uniform_int_distribution<std::size_t>(0, 40)(random);
    const std::string newline = random() % 2 == 0 ? "\n" : "\r\n";
    std::map<std::string, std::string> texts{{"k.cu", std::string(good_kernel) + "#include \"cuda/inner.cuh\"\n"},
                                             {"cuda/inner.cuh", "#include <cuda_runtime.h>\n"},
                                             {"bind.cpp", "#include <cuda_runtime_api.h>\n"}};
    const auto line = split_lines(texts[file]).size() + blank_lines + 1;
    texts[file] = replace_all(texts[file] + std::string(blank_lines, '\n') + wrong + "\n", "\n", newline);
    const auto project = project_with(host, "['k.cu', 'bind.cpp']", {texts.begin(), texts.end()});

    CHECK(outlook_of(host.preflight({project}), "demo") == "ready");
    const auto outcome = host.preflight({"--compile", project});
    CHECK(outcome.problems() == Strings{"unexplained-failure"});
    CHECK(first_place(outcome) == fmt::format("{}/{}:{}", project, file, line));
    CHECK(outlook_of(outcome, "demo") == "blocked");
    CHECK(advised_command(outcome).empty());
  }
}

TEST_CASE("an sdist is compiled as its folder is, and a saved report gives the same findings", "[debian]") {
  const BuildHost host;
  project_with(host, "['k.cu']",
               {{"k.cu", "#include <cuda_fp16.h>\n__device__ float f(__half h) { return h * h; }\n"}});
  must_run({"tar", "czf", "demo-1.0.tar.gz", "demo"}, host.options);
  const auto outcome = host.preflight({"--compile", "demo-1.0.tar.gz"});
  CHECK(outcome.problems() == Strings{"half-conversions-disabled"});
  CHECK(first_place(outcome).ends_with("demo-1.0.tar.gz/k.cu:2"));
  CHECK(host.preflight({"--from", host.work.write("saved.json", outcome.output)}).problems() == outcome.problems());
}

TEST_CASE("setup.py's flags reach the compiler as text, and none can run a program or write a file", "[debian]") {
  const BuildHost host;
  const auto mark = host.work.path("mark");
  const auto flags =
      fmt::format("['-DWORDS=\"$(touch {0}) a; b\"', '-MD', '-MF{0}', '-fplugin={0}.so', '-o{0}']", mark);
  const auto project = project_with(host, "['k.cu', 'h.cpp'], extra_compile_args=" + flags,
                                    {{"k.cu", "static_assert(WORDS[0] == '$');\n"}, {"h.cpp", "auto text = WORDS;\n"}});
  const auto outcome = host.preflight({"--compile", project});
  CHECK(contains(outcome.errors, "[2/2] "));
  CHECK(outlook_of(outcome, "demo") == "unknown");
  project_with(host, "['k.cu', 'h.cpp'], extra_compile_args={'cxx': ['--specs=specs', '-Xlinker', '/opt/lib']}",
               {{"specs", fmt::format("*cc1plus:\n\ntouch {}\n", mark)}, {"k.cu", ""}, {"h.cpp", ""}});
  CHECK(contains(host.preflight({"--compile", project}).errors, "[2/2] "));
  CHECK_FALSE(Host::live().exists(mark));
}

TEST_CASE("a build is ready only if every source passes with every flag", "[debian]") {
  const BuildHost host;
  const std::string host_error =
      "#include <cuda_runtime.h>\n__device__ int lane();\n"
      "template <class T> __host__ __device__ T either() { return lane(); }\nint f() { return either<int>(); }\n";
  const auto [arguments, kernel, outlook] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"extra_compile_args=['--an-option-of-no-compiler']", good_kernel, "blocked"},
      {"extra_compile_args=['-gencode', 'arch=compute_80,code=sm_80']", good_kernel, "prepare-first"},
      {"extra_compile_args=['-ccbin=/usr/bin/gcc']", good_kernel, "prepare-first"},
      {"libraries=['cublas']", good_kernel, "prepare-first"},
      {"extra_compile_args=['--use_fast_math'] if mystery() else []", good_kernel, "unknown"},
      {"extra_compile_args=['-Xarch_device', '-DN=1']", "int n = N;\n", "unknown"},
      {"extra_compile_args=['-Werror', '-g', '-mllvm', '-amdgpu-early-inline-all=true']", "int n;\n", "ready"},
      {"", "// !!! This is a file automatically generated by hipify!!!\nint* wrong = 1.5;\n", "blocked"},
      {"", host_error, "blocked"},
  }));
  INFO(arguments << kernel);
  const auto project = project_with(host, "['k.cu'], " + arguments, {{"k.cu", kernel}});
  const auto outcome = host.preflight({"--compile", project});
  INFO(write_json(outcome.json["findings"]));
  CHECK(outlook_of(outcome, "demo") == outlook);
}

TEST_CASE("what cannot be read from setup.py is neither ready nor an error", "[debian]") {
  const BuildHost host;
  const auto project = project_with(host, "['k.cu'] + mystery()", {{"k.cu", good_kernel}});
  const auto more_sources = host.preflight({"--compile", project});
  CHECK(outlook_of(more_sources, "demo") == "unknown");
  CHECK(includes(more_sources.unchecked_ids(), "compile-check"));

  for (const auto* arguments : {"['k.cu'], define_macros=mystery()", "['k.cu'] if mystery() else []"}) {
    project_with(host, arguments, {{"k.cu", "int width = WIDTH;\n"}});
    const auto outcome = host.preflight({"--compile", project});
    CHECK(outcome.status == 0);
    CHECK(outcome.problems() == Strings{"unexplained-failure"});
    CHECK(outlook_of(outcome, "demo") == "unknown");
  }
}

TEST_CASE("headers beside the project and behind links are found, and are not written to", "[debian]") {
  const BuildHost host;
  host.work.write("outer/common/beside.h", "constexpr int beside = 1;\n");
  host.work.write("outer/elsewhere/linked.cuh", "#include <cuda_runtime.h>\nconstexpr int linked = 2;\n");
  host.work.link("outer/demo/vendor", "../elsewhere");
  host.work.link("outer/demo/loop", ".");
  const auto project = project_with(
      host, "['k.cu']",
      {{"k.cu", "#include \"../common/beside.h\"\n#include \"vendor/linked.cuh\"\nint n = beside + linked;\n"}},
      "outer/demo");
  const auto before = listing_of(host.work.path("outer"));
  CHECK(outlook_of(host.preflight({"--compile", project}), "demo") == "ready");
  CHECK(listing_of(host.work.path("outer")) == before);
}

TEST_CASE("the compilers check the build that the advice leads to", "[debian]") {
  const BuildHost host;
  const auto project = project_with(host, "['k.cu']", {{"k.cu", "__global__ void stop() { __trap(); }\n"}});
  const auto cured = host.preflight({"--compile", project});
  CHECK(cured.problems() == Strings{"hipify-missing-mapping"});
  CHECK(outlook_of(cured, "demo") == "prepare-first");
  CHECK(contains(first_steps(cured), "-D__trap=__builtin_trap"));

  host.work.write("demo/k.cu", "__global__ void stop() { __trap(); }\nint* wrong = 1.5;\n");
  CHECK(outlook_of(host.preflight({"--compile", project}), "demo") == "blocked");
}

TEST_CASE("sources that start with the same header of torch's share its parsing", "[debian]") {
  const BuildHost host;
  // STAND-IN: the include folder holds a small header under that name, so that the test is quick.
  host.work.write("outside/torch/extension.h", "#pragma once\nconstexpr int from_header = 1;\n");
  const std::string start = "#include <torch/extension.h>\n";
  const auto project = project_with(
      host, fmt::format("['a.cu', 'b.cu', 'c.cu', 'd.cu'], include_dirs=['{}']", host.work.path("outside")),
      {{"a.cu", start + "int a = from_header;\n"},
       {"b.cu", start + "int b = from_header;\n"},
       {"c.cu", start},
       {"d.cu", "#define from_header renamed\n" + start + "int d = renamed;\n"}});
  const auto clean = host.preflight({"--compile", "--verbose", project});
  CHECK(outlook_of(clean, "demo") == "ready");
  CHECK(split(replace_all(clean.errors, "-include-pch", "\1"), '\1').size() == 3);

  host.work.write("demo/c.cu", start + "int* c = from_header;\n");
  CHECK(first_place(host.preflight({"--compile", project})) == project + "/c.cu:2");
}

TEST_CASE("Ctrl-C ends the compilers and leaves no temporary file", "[debian]") {
  BuildHost host;
  host.options.variables.emplace_back("TMPDIR", host.work.folder("scratch"));
  // STAND-IN: this compiler interrupts rocmcheck and then hangs.
  host.options.variables.emplace_back(
      "CXX",
      host.work.write_program("tools/hang", "#!/bin/sh\necho $$ >\"$HOME/pid\"\nkill -INT $PPID\nexec sleep 600\n"));
  const auto project = project_with(host, "['k.cu', 'h.cpp']", {{"k.cu", good_kernel}, {"h.cpp", ""}});
  const auto outcome = run(
      {"env", "--default-signal=INT", built_path("rocmcheck"), "preflight", "--arch", "gfx90a", "--compile", project},
      host.options);
  CHECK(outcome.status == 130);
  CHECK(Host::live().list(host.work.path("scratch")).value().empty());
  CHECK_FALSE(Host::live().exists("/proc/" + std::string(trim(read_file(host.work.path("pid"))))));
}

TEST_CASE("--compile says when it has nothing to compile, or nothing to compile with", "[debian]") {
  BuildHost host;
  expect_refusal({"preflight", "--compile", "torch-scatter"}, "needs a source folder or an sdist", host.options);
  expect_refusal({"preflight", "--compile", "--root", "/", "."}, "neither --root nor --from", host.options);
  const auto project = project_with(host, "['k.cu']", {{"k.cu", good_kernel}});
  host.venv.box().remove(host.venv.site_name("torch/utils"));
  const auto outcome = host.preflight({"--compile", project});
  CHECK(includes(outcome.unchecked_ids(), "compile-check"));
  CHECK(outlook_of(outcome, "demo") == "unknown");
}

}  // namespace
}  // namespace rocmcheck::test
