#include "probes/port/port.hpp"

#include "formats/python/script_edits.hpp"
#include "host/process.hpp"
#include "knowledge/cuda_libraries.hpp"
#include "probes/compile/jobs.hpp"
#include "probes/install/build_machine.hpp"
#include "probes/install/target.hpp"
#include "probes/port/repairer.hpp"
#include "probes/source/build_files.hpp"
#include "probes/source/issues.hpp"
#include "probes/source/scan_sources.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace port {
namespace {

constexpr int most_rounds = 60;
// Each costs a run of the compiler, and more of them would only repeat that the project needs work by hand.
constexpr std::size_t most_failed_sources = 4;

using source::is_vendored;

bool holds(const ProjectFiles& files, const std::string& file, std::string_view text) {
  return files.read(file) != nullptr && contains(*files.read(file), text);
}

// The build script of each folder that has one, but for folders inside such a folder. With none, the whole folder is
// one project that compiles on first use.
std::map<std::string, std::string> find_projects(const Knowledge& knowledge, const ProjectFiles& files) {
  auto scripts = copies_where(Strings(files.files().begin(), files.files().end()), [&](const std::string& file) {
    return matches_glob(file_name(file), "setup*.py") && !is_vendored(knowledge, file) &&
           holds(files, file, "CUDAExtension");
  });
  std::ranges::stable_sort(scripts, {}, [](const auto& file) { return std::ranges::count(file, '/'); });
  std::map<std::string, std::string> projects;
  for (const auto& script : scripts) {
    const auto holds_it = [&](const auto& project) { return project.first == "." || is_inside(script, project.first); };
    if (std::ranges::none_of(projects, holds_it)) {
      projects[parent_path(script)] = file_name(script);
    }
  }
  const auto loads = [&](const std::string& file) {
    return file.ends_with(".py") && holds(files, file, "cpp_extension");
  };
  if (projects.empty() && std::ranges::any_of(files.files(), [](auto& file) { return file.ends_with(".cu"); }) &&
      std::ranges::any_of(files.files(), loads)) {
    projects["."] = "";
  }
  return projects;
}

// Where no script can be read, every GPU source and every file of bindings is compiled by itself, with torch's own
// flags.
BuildPlan plan_of_all_sources(const Knowledge& knowledge, const ProjectFiles& files) {
  std::vector<BuildWord> folders;
  for (const auto& file : files.files()) {
    if (const auto at = ("/" + file).find("/include/"); at != std::string::npos && !is_vendored(knowledge, file)) {
      const auto folder = file.substr(0, at) + "include";
      if (first_with(folders, folder, &BuildWord::text) == nullptr) {
        folders.push_back({folder});
      }
    }
  }
  BuildPlan plan;
  for (const auto& file : files.files()) {
    const bool is_host_source = matches_any_glob(file, {"*.cpp", "*.cc"}) && !contains(file, "_hip.") &&
                                (holds(files, file, "torch/") || holds(files, file, "ATen/"));
    if ((file.ends_with(".cu") || is_host_source) && !is_vendored(knowledge, file)) {
      plan.extensions.push_back(
          {.sources = {{file}}, .include_folders = folders, .hipified_folders = collect(folders, &BuildWord::text)});
    }
  }
  return plan;
}

// Ports one project. The compilers see a copy of it, into which each edit is written.
class Porter {
 public:
  Porter(const Bench& bench, const Host& host, const CompileRequest& request, const source::Toolkit& toolkit,
         const TemporaryFolder& folder, std::string copy)
      : bench_(&bench),
        host_(&host),
        request_(&request),
        toolkit_(&toolkit),
        folder_(&folder),
        copy_(std::move(copy)),
        compiler_(bench.facts, folder, {{"LANGUAGE", "en"}}, copy_) {}

  Result<SourceScan> run() {
    repair_script_tests(*bench_);
    for (int round = 0; round < most_rounds && !was_interrupted(); ++round) {
      const auto files = bench_->tree.view();
      read_project(files);
      const auto included = source::included_files(files, plan_);
      const auto own = source::own_files(bench_->knowledge, included);
      if (repair_script_words(*bench_, plan_, toolkit_->oldest_standard) || repair_sources(*bench_, own, scan_)) {
        continue;
      }
      const auto goes_on = update_copy(included).and_then([&] { return compile_and_repair(files, own); });
      if (!goes_on || !*goes_on) {
        return goes_on.map([&](bool /*no*/) { return remaining(files); });
      }
    }
    return fail(fmt::format("the repairs did not come to an end in {} rounds", most_rounds));
  }

  bool knows_build() const { return knows_build_; }

 private:
  void read_project(const ProjectFiles& files) {
    auto reading = source::read_build_script(files, bench_->setting);
    const auto has_source = [&](const GpuExtension& extension) {
      return std::ranges::any_of(extension.sources,
                                 [&](const BuildWord& source) { return files.has_file(source.text); });
    };
    knows_build_ = std::ranges::any_of(reading.plan.extensions, has_source);
    stopping_line_ = reading.gate ? std::nullopt : reading.plan.stopping_line;
    plan_ = knows_build_ ? std::move(reading.plan) : plan_of_all_sources(bench_->knowledge, files);
    scan_ = {.path = bench_->tree.path(),
             .package = request_->build.package,
             .builds_gpu_code = reading.builds_gpu_code,
             .gate = reading.gate};
    source::scan_sources(files, plan_, *toolkit_, scan_);
  }

  // A source that has its answer is compiled again only if a file that it includes has changed.
  Result<void> update_copy(const source::IncludedFiles& included) {
    for (const auto& file : bench_->tree.take_changed()) {
      if (auto written = folder_->add_file(join_path(copy_, file), *bench_->tree.bytes(file)); !written) {
        return written;
      }
      const auto reaches = [&](const std::string& source) {
        return value_at(included, source).value_or(std::set{source}).contains(file);
      };
      std::erase_if(answered_, [&](const auto& unit) { return reaches(unit.second); });
      std::erase_if(failures_, [&](const CompileFailure& failure) { return reaches(failure.source); });
    }
    return {};
  }

  // Returns whether there is more to do.
  Result<bool> compile_and_repair(const ProjectFiles& files, const std::set<std::string>& own) {
    const auto& bench = *bench_;
    compile::Workshop shop{*host_,        bench.knowledge, bench.facts, *request_, files,
                           bench.setting, *toolkit_,       *folder_,    copy_};
    shop.answered = &answered_;
    shop.fatal_warnings = collect(copies_where(bench.repairs(), &SourceRepair::on_warning), &SourceRepair::error);
    if (auto checked = compile::check_plan(shop, compiler_, plan_, scan_); !checked) {
      return fail(checked);
    }
    const auto failure = scan_.compile.value_or(CompileCheck()).failure;
    if (!failure) {
      return false;
    }
    Strings refused;
    for (const auto& signal : failure->log.signals) {
      if (const auto option = value_at(signal.values, "option")) {
        refused.push_back(*option);
      }
    }
    const auto edits_before = bench.tree.edits().size();
    if (repair_script_words(bench, plan_, std::nullopt, refused) || repair_unseen_headers(bench, plan_, *failure) ||
        repair_failure(bench, own, scan_, *failure)) {
      request_->progress(fmt::format("{} fails; {}", failure->source, bench.tree.edits()[edits_before].summary));
      return true;
    }
    request_->progress(fmt::format("{} fails, and no repair is known", failure->source));
    failures_.push_back(*failure);
    answered_.emplace(failure->source, failure->source);
    return failure->source != "setup.py" && !failure->twin && failures_.size() < most_failed_sources;
  }

  // A script that stops builds nothing, however well its sources compile.
  void add_script_failures(const ProjectFiles& files) {
    const auto add = [&](int line, const char* message) {
      failures_.push_back(
          {.source = "setup.py", .errors = {{.message = message, .place = source::place_in(files, "setup.py", line)}}});
    };
    const auto* script = files.read("setup.py");
    if (stopping_line_) {
      add(*stopping_line_, "it stops here with an error");
    } else if (const auto line = python::line_of_builder_that_needs_cuda(script != nullptr ? *script : "")) {
      add(static_cast<int>(*line),
          "its builder class needs CUDA's toolkit here; skip that when torch.version.hip is set");
    }
  }

  SourceScan remaining(const ProjectFiles& files) {
    auto scan = scan_;
    auto& check = scan.compile.emplace(scan_.compile.value_or(CompileCheck()));
    check.passed = answered_.size() - failures_.size();
    check.sources = std::max<std::uint64_t>(check.sources, answered_.size());
    add_script_failures(files);
    check.failure = failures_.empty() ? std::nullopt : std::optional(failures_.front());
    check.more_failures.assign(failures_.begin() + (failures_.empty() ? 0 : 1), failures_.end());
    // The scan's doubts are settled by the compiler, even where some flags of the build are not known.
    knows_build_ = knows_build_ && (check.whole || check.failure);
    check.whole = true;
    source::find_silent_faults(bench_->knowledge, files, plan_, scan);
    scan.is_git_checkout = host_->exists(join_path(scan.path, ".git"));
    scan.empty_submodules =
        failures_.empty() ? std::vector<EmptySubmodule>() : source::find_empty_submodules(files, {});
    return scan;
  }

  const Bench* bench_;
  const Host* host_;
  const CompileRequest* request_;
  const source::Toolkit* toolkit_;
  const TemporaryFolder* folder_;
  std::string copy_;
  Compiler compiler_;
  BuildPlan plan_;
  SourceScan scan_;
  bool knows_build_ = false;
  std::optional<int> stopping_line_;
  compile::Answered answered_;
  std::vector<CompileFailure> failures_;
};

// The patch has to work on any build host, so it is made for one with no GPU and no CUDA toolkit.
BuildSetting setting_for(const Host& host, const ScanRequest& request, const Facts& facts) {
  auto setting = source::describe_build(host, request, facts);
  setting.gpu_visible = false;
  setting.has_nvcc = false;
  setting.cuda_home.reset();
  std::erase_if(setting.variables, [](const auto& variable) { return contains(variable.first, "CUDA"); });
  return setting;
}

Result<void> port_project(const Host& host, const Knowledge& knowledge, CompileRequest request, WorkingTree& tree,
                          Facts& facts) {
  InstallTarget target{.kind = TargetKind::folder, .path = tree.path()};
  std::ignore = read_source_folder(host, knowledge, tree.path(), target);
  request.build = scan_request_for(knowledge, target, {}, facts);
  request.build.package = target.name.empty() ? std::string(file_name(tree.path())) : target.name;
  const auto setting = setting_for(host, request.build, facts);
  source::RocmHeaders headers(host, knowledge, facts, setting.variables);
  const auto toolkit = source::load_toolkit(host, knowledge, facts, setting.variables, headers);
  const auto folder = toolkit ? TemporaryFolder::create() : fail(toolkit);
  const auto copy = folder ? compile::copy_sources(host, knowledge, tree.path(), *folder) : fail(folder);
  if (!copy) {
    return fail(copy);
  }
  const Bench bench{knowledge, facts, setting, tree};
  Porter porter(bench, host, request, *toolkit, *folder, *copy);
  return porter.run().map([&](SourceScan scan) {
    if (!porter.knows_build()) {
      facts.gaps.push_back({"compile-check", fmt::format("whether {} builds with its own options", scan.package),
                            "not all of its sources and options could be read from a setup.py", scan.package});
    }
    facts.source_scans.push_back(std::move(scan));
  });
}

Result<void> check_machine(const Facts& facts) {
  if (!facts.rocm || !facts.rocm->hipcc) {
    return fail("there is no hipcc to check the sources with; install ROCm's HIP SDK, or name it with --rocm");
  }
  if (!facts.has_rocm_torch()) {
    return fail("this Python has no ROCm torch, whose hipify and headers the sources need; name another with --python");
  }
  return facts.targets.archs.empty() ? fail("no GPU is known to compile for; give --arch") : Result<void>();
}

}  // namespace
}  // namespace port

Result<PortedFolder> port_folder(const Host& host, const Knowledge& knowledge, const std::string& folder,
                                 const std::function<void(std::string_view)>& progress, Facts& facts) {
  const auto top = host.real_path(folder);
  if (!top || !host.is_folder(*top)) {
    return top ? fail(folder + " is not a folder; unpack it first") : fail(top);
  }
  const auto files = source::load_tree(host, *top);
  const auto projects = files ? port::find_projects(knowledge, *files) : std::map<std::string, std::string>();
  if (projects.empty()) {
    return files ? fail(folder +
                        " has no extension: no setup.py builds a CUDAExtension, and nothing compiles a .cu file with "
                        "torch")
                 : fail(files);
  }
  if (const auto ready = port::check_machine(facts); !ready) {
    return fail(ready);
  }
  Port made{.folder = *top, .targets = processors_of(facts.targets.archs), .compiles = true};
  // A source takes up to 2 GiB to check.
  constexpr unsigned job_memory_bits = 31;
  const auto jobs =
      std::min(facts.machine.cpu_count.value_or(1), facts.machine.build_memory().value_or(0) >> job_memory_bits);
  const CompileRequest request{.targets = made.targets, .jobs = std::max<std::size_t>(jobs, 1), .progress = progress};
  facts.preflight = Preflight{.toolchain = probe_toolchain(host, made.targets, facts)};
  const InterruptGuard guard;
  PortedFolder ported;
  for (const auto& [project, script] : projects) {
    port::WorkingTree tree(host, *files, *top, project, script);
    if (const auto done = port::port_project(host, knowledge, request, tree, facts); !done) {
      return fail(done);
    }
    ported.patch += tree.patch();
    ported.files.merge(tree.patched_files());
    append(made.edits, tree.edits());
    made.compiles = made.compiles && !facts.source_scans.back().compile.value_or(CompileCheck()).failure;
  }
  facts.preflight.reset();
  facts.port = std::move(made);
  return ported;
}

}  // namespace rocmcheck
