#include <set>

#include "formats/diagnostics.hpp"
#include "formats/log/pattern.hpp"
#include "host/process.hpp"
#include "knowledge/log_scanner.hpp"
#include "probes/compile/jobs.hpp"
#include "probes/source/build_files.hpp"
#include "probes/source/issues.hpp"
#include "util/paths.hpp"

namespace rocmcheck::compile {
namespace {

constexpr std::size_t most_errors = 20;
// A prelude takes as long as a source, and about 200 MB of the temporary folder.
constexpr std::ptrdiff_t fewest_users_of_prelude = 3;
constexpr std::size_t most_preludes = 4;

std::optional<SourcePlace> own_place(const Workshop& shop, const Diagnostic& diagnostic) {
  for (const auto& place : diagnostic.places) {
    if (const auto file = normal_path(place.file); shop.tree.has_file(file)) {
      return source::place_in(shop.tree, file, place.line);
    }
  }
  return std::nullopt;
}

// A project's macro can break a library's header that has the same name for something else. The message then says so.
std::string message_of(const Workshop& shop, const Diagnostic& diagnostic) {
  const auto is_own = [&](const std::string& file) { return shop.tree.has_file(normal_path(file)); };
  const auto& macro = diagnostic.macro;
  const bool is_clash =
      macro && is_own(macro->file) && !diagnostic.places.empty() && !is_own(diagnostic.places[0].file);
  return without_credentials(diagnostic.message) +
         (is_clash ? fmt::format(" (in a header, from the project's macro {})", macro->name) : "");
}

// setup.py may write a header before it builds, and then it names it.
bool lacks_generated_header(const Workshop& shop, const Log& log) {
  const auto* script = shop.tree.read("setup.py");
  return std::ranges::any_of(log.signals, [&](const Signal& signal) {
    const auto header = signal.values.find("header");
    return header != signal.values.end() && script != nullptr && contains(*script, file_name(header->second));
  });
}

std::vector<Diagnostic> errors_in(const Workshop& shop, const std::string& output) {
  return parse_diagnostics(output, most_errors, [&](const FileAndLine& place, std::string_view message) {
    const auto file = normal_path(place.file);
    return shop.tree.has_file(file) && !source::is_vendored(shop.knowledge, file) &&
           std::ranges::any_of(shop.fatal_warnings, [&](const auto& one) { return Pattern(one).matches(message); });
  });
}

CompileFailure failure_of(const Workshop& shop, const Job& job, const std::string& output) {
  CompileFailure failure{
      .source = job.source.empty() ? "setup.py" : job.source, .built = job.built, .exact = job.exact};
  failure.log = scan_failed_output(shop.knowledge, std::string(file_name(job.request.words.front())), output);
  failure.built = failure.built && !lacks_generated_header(shop, failure.log);
  for (const auto& diagnostic : errors_in(shop, output)) {
    failure.errors.push_back({diagnostic.output_line, message_of(shop, diagnostic), own_place(shop, diagnostic)});
  }
  return failure;
}

class JobRunner {
 public:
  JobRunner(const Workshop& shop, const Jobs& jobs, CompileCheck& check) : shop_(&shop), all_(&jobs), check_(&check) {}

  // The riskiest sources do not wait for the preludes, so that an error comes early.
  Result<void> run() {
    const auto& jobs = all_->jobs;
    const auto preludes = worthwhile_preludes();
    std::vector<Step> first;
    std::vector<std::size_t> later;
    bool has_source = false;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (!preludes.empty() && has_source) {
        later.push_back(i);
      } else {
        first.push_back({.job = i});
      }
      has_source = has_source || !jobs[i].source.empty();
      passes_left_[jobs[i].unit] += jobs[i].source.empty() ? 0U : 1U;
    }
    for (const auto prelude : preludes) {
      first.push_back({.prelude = prelude});
    }
    check_->sources = all_->units;
    if (jobs.empty()) {
      return {};
    }
    shop_->request.progress(fmt::format("compiling {} of {} for {}", counted(all_->units, "source"),
                                        shop_->request.build.package, join_in_prose(check_->targets)));
    run_steps(first);
    // A source that fails with a prelude is compiled again without, so that an error is never the prelude's doing.
    while (goes_on() && !later.empty()) {
      std::vector<Step> steps;
      for (const auto job : later) {
        const auto prelude = jobs[job].prelude;
        steps.push_back(
            {job, prelude && ready_.contains(*prelude) && !retried_.contains(job) ? prelude : std::nullopt});
      }
      run_steps(steps);
      std::erase_if(later, [this](std::size_t job) { return answered_.contains(job); });
    }
    return finished_;
  }

 private:
  // With both, the job starts from the prelude. With no job, the prelude is made.
  struct Step {
    std::optional<std::size_t> job;
    std::optional<std::size_t> prelude;
  };

  std::vector<std::size_t> worthwhile_preludes() const {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < all_->preludes.size() && chosen.size() < most_preludes; ++i) {
      if (std::ranges::count(all_->jobs, std::optional(i), &Job::prelude) >= fewest_users_of_prelude) {
        chosen.push_back(i);
      }
    }
    return chosen;
  }

  // A source that may not be part of the build does not end the check of those that are.
  bool goes_on() const { return finished_ && !was_interrupted() && !(check_->failure && check_->failure->built); }

  void run_steps(const std::vector<Step>& steps) {
    std::vector<ProcessRequest> requests;
    for (const auto& [job, prelude] : steps) {
      requests.push_back(job ? all_->jobs[*job].request : all_->preludes[prelude.value_or(0)].request);
      append(requests.back().words, job && prelude ? all_->preludes[*prelude].options : Strings());
    }
    const auto on_end = [&](std::size_t index, const ProcessResult& result) {
      return take_answer(steps[index], result);
    };
    if (auto started = run_processes(shop_->host, requests, shop_->request.jobs, on_end); !started) {
      finished_ = std::move(started);
    }
  }

  bool take_answer(const Step& step, const ProcessResult& result) {
    if (!step.job) {
      if (step.prelude && result.succeeded()) {
        ready_.insert(*step.prelude);
      }
      return true;
    }
    if (step.prelude && !result.succeeded()) {
      retried_.insert(*step.job);
      return false;
    }
    answered_.insert(*step.job);
    const auto& job = all_->jobs[*step.job];
    const auto output = result.output + result.errors;
    // Under -###, an old clang exits with 0 after an error.
    const bool may_fail = job.source.empty() || !result.succeeded() || !shop_->fatal_warnings.empty();
    if (may_fail && !errors_in(*shop_, output).empty()) {
      if (auto failure = failure_of(*shop_, job, output); failure.built || !check_->failure) {
        check_->failure = std::move(failure);
      }
    } else if (!job.source.empty() && !result.succeeded()) {
      finished_ = fail(
          fmt::format("the compiler {} on {}", result.timed_out ? "timed out" : "ended without an answer", job.source));
    } else if (!job.source.empty() && --passes_left_[job.unit] == 0) {
      shop_->request.progress(fmt::format("[{}/{}] {}", ++check_->passed, check_->sources, job.source));
      if (shop_->answered != nullptr) {
        shop_->answered->emplace(job.key, job.source);
      }
    }
    return goes_on();
  }

  const Workshop* shop_;
  const Jobs* all_;
  CompileCheck* check_;
  std::set<std::size_t> ready_;                     // These preludes were made.
  std::map<std::size_t, std::size_t> passes_left_;  // For each unit.
  std::set<std::size_t> retried_;
  std::set<std::size_t> answered_;
  Result<void> finished_;
};

}  // namespace

Result<void> run_jobs(const Workshop& shop, const Jobs& jobs, CompileCheck& check) {
  return JobRunner(shop, jobs, check).run();
}

}  // namespace rocmcheck::compile
