#include <deque>

#include "formats/log/pattern.hpp"
#include "formats/python/script_edits.hpp"
#include "formats/source/live_code.hpp"
#include "knowledge/cuda_libraries.hpp"
#include "probes/port/repairer.hpp"
#include "probes/source/build_files.hpp"
#include "util/paths.hpp"

namespace rocmcheck::port {
namespace {

std::string with_edits(const std::string& script, const Replacements& edits) {
  EditedText text(script);
  text.replace(edits);
  text.replace(python::import_torch(text.text()));
  return text.text();
}

bool edit_script(WorkingTree& tree, const std::string& file, const Replacements& edits, const SourceRepair& repair) {
  const bool changed = tree.edit(file, edits, repair);
  if (changed) {
    tree.edit(file, python::import_torch(*tree.bytes(file)),
              {.id = "import-torch", .cause = repair.cause, .summary = "import torch"});
  }
  return changed;
}

BuildPlan plan_with(const Bench& bench, const std::string& script, bool gpu_visible = false) {
  const auto files = bench.tree.view();
  ProjectFiles trial([&](const std::string& path) -> std::optional<std::string> {
    const auto* text = path == "setup.py" ? &script : files.read(path);
    return text != nullptr ? std::optional(*text) : std::nullopt;
  });
  std::ranges::for_each(files.files(), [&](const std::string& file) { trial.add_file(file); });
  auto setting = bench.setting;
  setting.gpu_visible = gpu_visible;
  return read_setup_script(trial, setting);
}

// A build script with some edits, and how far it then gets on ROCm.
struct Attempt {
  std::vector<Replacements> edits;
  std::string script;
  BuildPlan plan;

  // It counts the extensions, their sources, and the macros that turn GPU code on.
  std::size_t reach() const {
    static const Pattern gpu_switch(
        R"(^-D(?:(?:WITH|USE|HAVE|HAS|ENABLE)_\w*(?:CUDA|GPU)|\w*(?:CUDA|GPU)_(?:ENABLED|AVAILABLE|SUPPORT)))");
    const auto turns_gpu_on = [](const BuildWord& word) { return gpu_switch.matches(word.text); };
    std::size_t count = 1;
    for (const auto& extension : plan.extensions) {
      count += 1 + extension.sources.size() + copies_where(extension.device_flags.words, turns_gpu_on).size() +
               copies_where(extension.host_flags.words, turns_gpu_on).size();
    }
    return plan.stopping_line ? 0 : count;
  }

  std::vector<int> failing_lines() const {
    auto lines = plan.stopping_calls;
    append(lines, plan.stopping_line ? std::vector{*plan.stopping_line} : std::vector<int>());
    return lines;
  }

  // Edits move lines, so a place is known by its text and by that of the line after it.
  std::string outcome() const {
    auto text = std::to_string(reach());
    for (const int line : failing_lines()) {
      for (const std::size_t offset : {0U, 1U}) {
        text += trim(source::line_of(script, static_cast<std::size_t>(line) + offset).in(script));
      }
    }
    return text;
  }
};

// The fewest edits after which the script makes the most extensions. One edit often only leads to the next stop.
Attempt furthest_attempt(const Bench& bench, const std::string& script) {
  constexpr std::size_t most_attempts = 100;
  std::deque<Attempt> attempts{{{}, script, plan_with(bench, script)}};
  std::set outcomes{attempts.front().outcome()};
  std::size_t best = 0;
  // A script that knows ROCm, and builds something for it, leaves the rest out on purpose.
  const auto is_enough = [&] { return attempts[best].reach() > 1 && python::knows_rocm(script); };
  for (std::size_t at = 0; at < std::min(attempts.size(), most_attempts) && !is_enough(); ++at) {
    for (auto& way : python::ways_past_cuda(attempts[at].script, attempts[at].failing_lines())) {
      Attempt next{attempts[at].edits, with_edits(attempts[at].script, way)};
      next.plan = plan_with(bench, next.script);
      next.edits.push_back(std::move(way));
      if (outcomes.insert(next.outcome()).second) {
        best = next.reach() > attempts[best].reach() ? attempts.size() : best;
        attempts.push_back(std::move(next));
      }
    }
  }
  return attempts[best];
}

class WordChanger {
 public:
  WordChanger(const Bench& bench, Strings refused)
      : knowledge_(&bench.knowledge), repairs_(bench.repairs()), refused_(std::move(refused)) {}

  std::optional<Strings> operator()(const python::ScriptWord& word, const python::ScriptWord* previous) const {
    const auto takes_next = [&](std::string_view list) {
      return previous != nullptr && includes(scan_words(*knowledge_, list), previous->text);
    };
    if (takes_next("nvcc-flags-with-argument")) {
      return Strings();
    }
    if (takes_next("nvcc-flags-for-host") && word.whole && word.text.find_first_of(",'") != std::string::npos) {
      return collect(split_any(word.text, ",'"), std::identity());
    }
    for (const auto& repair : word.whole ? std::span(repairs_) : std::span<const SourceRepair>()) {
      if (auto words = repair.words_for(word.text)) {
        return words;
      }
    }
    const auto is_in = [&](std::string_view list) {
      return matches_any_glob(word.text, scan_words(*knowledge_, list));
    };
    if (is_in("nvcc-flags-to-keep")) {
      return std::nullopt;
    }
    const bool goes = is_nvcc_flag(*knowledge_, word.text) || is_in("nvcc-flags-refused-by-newer-clang") ||
                      is_in("nvcc-flags-with-argument") || is_in("nvcc-flags-for-host") ||
                      includes(refused_, word.text);
    return goes ? std::optional(Strings()) : std::nullopt;
  }

 private:
  const Knowledge* knowledge_;
  std::vector<SourceRepair> repairs_;
  Strings refused_;
};

// Whether the word reaches the compilers, or else the linker, on ROCm. One line can hold the words of both branches.
bool is_in_use(const BuildPlan& plan, const python::ScriptWord& word, bool as_library) {
  const auto is_it = [&](const BuildWord& used) {
    return std::cmp_equal(used.line, word.line) && (!word.whole || !used.whole || contains(word.text, used.text));
  };
  return std::ranges::any_of(plan.extensions, [&](const GpuExtension& extension) {
    return as_library ? std::ranges::any_of(extension.libraries, is_it)
                      : std::ranges::any_of(extension.device_flags.words, is_it) ||
                            std::ranges::any_of(extension.host_flags.words, is_it);
  });
}

Replacements newer_standard(std::string_view script, std::uint64_t oldest) {
  Replacements edits;
  for (const auto& match : source::find_matches(script, R"(['"]--?std=(?:c|gnu)\+\+(\d\d)['"])")) {
    const auto number = match[1];
    const bool is_comment =
        contains(source::Span{source::whole_lines(script, number).begin, number.begin}.in(script), "#");
    if (!is_comment && parse_unsigned(number.in(script)) < oldest) {
      edits.push_back({number.begin, number.end, std::to_string(oldest)});
    }
  }
  return edits;
}

}  // namespace

std::vector<SourceRepair> Bench::repairs() const {
  return copies_where(knowledge.all<SourceRepair>(), [&](const SourceRepair& repair) {
    return repair.torch.surely_contains(facts.torch ? std::optional(facts.torch->version) : std::nullopt) &&
           repair.hip.surely_contains(facts.rocm ? facts.rocm->hip_version : std::nullopt);
  });
}

bool repair_script_tests(const Bench& bench) {
  const SourceRepair repair{.id = "cuda-test",
                            .cause = Cause::package_no_rocm_support,
                            .summary = "let a ROCm torch past the test for CUDA or a GPU"};
  auto& tree = bench.tree;
  const auto* script = tree.bytes(tree.script());
  const auto edits = script != nullptr ? furthest_attempt(bench, *script).edits : std::vector<Replacements>();
  std::ranges::for_each(edits, [&](const Replacements& way) { edit_script(tree, tree.script(), way, repair); });
  return !edits.empty();
}

bool repair_unseen_headers(const Bench& bench, const BuildPlan& plan, const CompileFailure& failure) {
  auto& tree = bench.tree;
  const auto* script = tree.bytes(tree.script());
  if (script == nullptr) {
    return false;
  }
  for (const auto& extension : plan.extensions) {
    for (const auto& folder : collect(extension.include_folders, &BuildWord::text)) {
      const auto is_in_it = [&](const CompileError& error) {
        return error.place && is_inside(error.place->file, folder) && contains(to_lower(error.message), "cuda");
      };
      const bool is_unseen = !includes(extension.hipified_folders, folder) &&
                             !source::is_vendored(bench.knowledge, folder + "/x") &&
                             source::has_match(folder, R"(\A\w[\w./-]*\z)") &&
                             !source::has_match(*script, fmt::format(R"(\[['"]\Q{}\E['"]\])", folder));
      if (is_unseen && std::ranges::any_of(failure.errors, is_in_it)) {
        return tree.edit(
            tree.script(), python::add_include_folder(*script, folder),
            {.id = "folder-for-hipify",
             .cause = Cause::hipify_not_run,
             .summary = fmt::format("list {} in include_dirs, so that hipify converts its headers", folder)});
      }
    }
  }
  return false;
}

bool repair_script_words(const Bench& bench, const BuildPlan& plan, std::optional<std::uint64_t> oldest_standard,
                         const Strings& refused) {
  const SourceRepair options{.id = "nvcc-options",
                             .cause = Cause::nvcc_flags_to_hipcc,
                             .summary = "leave nvcc's options and CUDA's libraries out on ROCm"};
  const SourceRepair standard{.id = "cxx-standard",
                              .cause = Cause::package_version_mismatch,
                              .summary = "ask for the C++ standard that torch needs"};
  const WordChanger change(bench, refused);
  auto& tree = bench.tree;
  const auto files = tree.view();
  bool changed = false;
  for (const auto& file : files.files()) {
    const auto* text = file.ends_with(".py") ? files.read(file) : nullptr;
    const bool is_script = file == tree.script();
    if (text == nullptr || tree.bytes(file) == nullptr || (!is_script && !contains(*text, "extra_cuda_cflags"))) {
      continue;
    }
    // Only the build script is read, so another that already tests for ROCm is taken to know its business.
    const bool knows_rocm = python::knows_rocm(*text);
    const auto script = *tree.bytes(file);
    // A script may choose other options on a host that has a GPU.
    auto used = is_script ? plan_with(bench, script, true) : BuildPlan();
    append(used.extensions, plan.extensions);
    const auto change_in_use = [&](const python::ScriptWord& word, const python::ScriptWord* previous) {
      const bool is_option = word.text.starts_with('-') || (previous != nullptr && previous->text.starts_with('-'));
      const bool is_used =
          is_in_use(used, word, false) || (!word.whole && previous != nullptr && is_in_use(used, *previous, false));
      const bool counts =
          is_script ? (is_option && (is_used || !knows_rocm)) || is_in_use(used, word, true) : is_option && !knows_rocm;
      return counts && (!knows_rocm || is_used || !is_option) ? change(word, previous) : std::nullopt;
    };
    // The twin of a list has to have the newer standard too, and that edit moves no word to another line.
    changed = tree.edit(file, newer_standard(script, oldest_standard.value_or(0)), standard) || changed;
    changed =
        edit_script(tree, file, python::change_words_on_rocm(*tree.bytes(file), change_in_use), options) || changed;
  }
  return changed;
}

}  // namespace rocmcheck::port
