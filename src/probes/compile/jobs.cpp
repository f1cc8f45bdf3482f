#include "probes/compile/jobs.hpp"

#include <set>
#include <span>

#include "formats/torch_builder.hpp"
#include "knowledge/cuda_libraries.hpp"
#include "probes/compile/source_outline.hpp"
#include "util/paths.hpp"

namespace rocmcheck::compile {
namespace {

// The driver runs nothing under -###, but some options have it read a file of commands or choose another compiler.
bool is_safe_to_ask_about(const Knowledge& knowledge, const std::string& word) {
  return is_safe_for_hipcc(replace_all(word, ",", "")) && !contains(word, "/") &&
         !matches_any_glob(word, scan_words(knowledge, "unsafe-flags"));
}

std::string as_directive(std::string_view flag) {
  const auto definition = split_once(flag.substr(2), "=").value_or(std::pair(flag.substr(2), "1"));
  return fmt::format("#define {} {}\n", definition.first, definition.second);
}

// `words` is an option, with its argument if that is a word of its own.
void sort_option(const Knowledge& knowledge, std::span<const BuildWord> words, SortedFlags& sorted) {
  const auto& text = words.front().text;
  const auto is_in = [&](std::string_view list) { return matches_any_glob(text, scan_words(knowledge, list)); };
  const bool is_known = std::ranges::all_of(words, [](const BuildWord& word) { return word.sure && word.whole; });
  const auto is_safe = [&](const BuildWord& word) { return is_safe_to_ask_about(knowledge, word.text); };
  if (is_in("idle-flags") || (text.starts_with("-I") && words.size() == 1)) {
    return;
  }
  if (!is_known) {
    sorted.exact = false;
    return;
  }
  if (words.size() == 1 && is_in("parsing-flags") && is_safe_for_hipcc(text)) {
    (contains(text, "-arch=") || contains(text, "-target=") ? sorted.targets : sorted.parsing).push_back(text);
  } else if (words.size() == 1 && text.starts_with("-D")) {
    sorted.macros += as_directive(text);
  } else if (std::ranges::all_of(words, is_safe)) {
    std::ranges::transform(words, std::back_inserter(sorted.others), &BuildWord::text);
    sorted.exact = sorted.exact && (words.size() == 1 || text == "-mllvm");
  } else {
    sorted.exact = false;
  }
}

constexpr std::chrono::minutes job_time_limit{15};

// The check asks for -fsyntax-only beside -c, of which a project's -Werror must not complain.
constexpr auto no_complaint = "-Wno-unused-command-line-argument";

// On the host, HIP's min and max take int, and hipify puts them in place of std::min and std::max too. These overloads
// have the compiler warn of each call that would be cut short.
constexpr auto extremes_header = "rocmcheck-extremes.h";
constexpr auto wide_extremes = R"(#pragma clang system_header
#include <type_traits>
#include <utility>
#define ROCMCHECK_WIDE(name)                                                                               \
  template <class... A, class R = decltype((std::declval<A>() + ...)),                                     \
            std::enable_if_t<sizeof...(A) == 2 && std::is_arithmetic<R>::value && !std::is_same<R, int>::value>* = nullptr> \
  [[deprecated("HIP cuts its values to int on the host")]] R name(A...);
ROCMCHECK_WIDE(min)
ROCMCHECK_WIDE(max)
)";

class JobMaker {
 public:
  JobMaker(const Workshop& shop, Compiler& compiler, const SourceScan& scan)
      : shop_(&shop), compiler_(&compiler), scan_(&scan), outliner_(shop.tree, shop.toolkit) {}

  void add_extension(const GpuExtension& extension, bool is_converted) {
    for (const auto& source : extension.sources) {
      const auto converted = shop_->converted.find(source.text);
      const auto file = is_converted && converted != shop_->converted.end() ? converted->second : source.text;
      if (shop_->has_copy_of(file)) {
        add_source(extension, source, file);
      } else {
        made_.exact = false;
      }
    }
  }

  Jobs take() {
    std::ranges::stable_sort(jobs_, std::greater(), [](const auto& one) { return one.first; });
    for (auto& [risk, job] : jobs_) {
      made_.jobs.push_back(std::move(job));
    }
    return std::move(made_);
  }

 private:
  std::size_t risk_of(const std::string& source) const {
    constexpr std::size_t weight_of_scan = 100;
    const auto is_here = [&](const SourceIssue& issue) {
      return std::ranges::count(issue.places, source, &SourcePlace::file) > 0;
    };
    return (std::ranges::any_of(scan_->issues, is_here) ? weight_of_scan : 0) +
           outliner_.count_words(source, "risky-words") + (source::is_device_source(source) ? 1 : 0);
  }

  Strings variable_words(std::initializer_list<const char*> names) const {
    Strings words;
    for (const auto* name : names) {
      if (const auto found = shop_->setting.variables.find(name); found != shop_->setting.variables.end()) {
        std::ranges::for_each(split_any(found->second), [&](auto word) { words.emplace_back(word); });
      }
    }
    return words;
  }

  // Returns false if one lies outside the project and is not there, which means that setup.py was misread.
  bool add_include_folders(const GpuExtension& extension, Strings& arguments) const {
    bool all_found = extension.knows_include_folders;
    for (const auto& folder : extension.include_folders) {
      all_found = all_found && (!folder.text.starts_with('/') || shop_->host.is_folder(folder.text));
      arguments.push_back("-I" + compiler_->safe_path(folder.text));
    }
    return all_found;
  }

  void add_python_folders(Strings& arguments) const {
    const auto& preflight = shop_->facts.preflight;
    if (!preflight || !preflight->toolchain || preflight->toolchain->python_header.empty()) {
      return;
    }
    const auto folder = parent_path(preflight->toolchain->python_header);
    for (const auto* kind : {"", "t", "d"}) {
      if (shop_->host.is_folder(folder + kind)) {
        arguments.push_back("-I" + compiler_->safe_path(folder + kind));
      }
    }
    // conda's Python gives the compiler its environment's include folder.
    if (shop_->facts.python && shop_->facts.python->kind == PythonKind::conda) {
      append(arguments, Strings{"-idirafter", compiler_->safe_path(parent_path(folder))});
    }
  }

  // A setup.py that names targets itself gets none from torch.
  Strings target_options(const SortedFlags& flags) const {
    auto options = flags.targets;
    for (const auto& target : options.empty() ? shop_->request.targets : Strings()) {
      options.push_back("--offload-arch=" + target);
    }
    return options;
  }

  ProcessRequest request_for(bool on_device, const Strings& arguments) const {
    if (on_device) {
      return compiler_->hipcc(arguments, job_time_limit);
    }
    auto words = variable_words({"CXX"});
    append(words, words.empty() ? Strings{"c++"} : Strings());
    words.emplace_back("-DNDEBUG");
    append(words, variable_words({"CFLAGS", "CXXFLAGS", "CPPFLAGS"}));
    append(words, arguments);
    return compiler_->other_tool(std::move(words), job_time_limit);
  }

  void ask_about_flags(bool on_device, const SortedFlags& flags, bool built) {
    if (flags.others.empty() || !seen_.insert(fmt::format("{} {}", on_device, join(flags.others, " "))).second) {
      return;
    }
    // -### comes first, so that no option of the project's can take it for its argument.
    Strings arguments{"-###", "-fsyntax-only", "-c", "-x", on_device ? "hip" : "c++", "/dev/null"};
    append(arguments, on_device ? target_options(flags) : Strings());
    append(arguments, flags.others);
    jobs_.emplace_back(SIZE_MAX, Job{.built = built, .request = request_for(on_device, arguments)});
  }

  void add_source(const GpuExtension& extension, const BuildWord& source, const std::string& file) {
    const bool on_device = source::is_device_source(source.text);
    const auto& builder = shop_->toolkit.builder;
    const auto flags = sort_flags(shop_->knowledge, source::own_flags_for(builder, extension, source.text));
    Job job{.source = source.text, .unit = made_.units, .built = extension.sure && source.sure};
    ask_about_flags(on_device, flags, job.built);

    Strings arguments{"-fsyntax-only", "-c", "-DTORCH_API_INCLUDE_EXTENSION_H", builder.standard};
    job.exact = add_include_folders(extension, arguments) && flags.exact;
    made_.exact = made_.exact && job.exact;
    append(arguments, compiler_->torch_flags(builder, on_device));
    add_python_folders(arguments);
    append(arguments, flags.parsing);
    job.key = join(arguments, " ") + flags.macros + file;
    const auto* answered = shop_->answered;
    if (!seen_.insert(job.key).second ||
        (answered != nullptr && (answered->contains(job.key) || answered->contains(source.text)))) {
      return;
    }
    ++made_.units;
    const auto module = extension.name.substr(extension.name.rfind('.') + 1);
    const bool is_name = !module.empty() && std::ranges::all_of(module, is_word_character);
    const Strings own{"-DTORCH_EXTENSION_NAME=" + (is_name ? module : "_C"), entry_file(file, flags.macros, on_device)};
    const auto outline = on_device ? outliner_.outline(extension, source.text) : SourceOutline();
    auto risk = risk_of(source.text);
    for (const auto& pass : on_device ? passes_of(flags, outline) : std::vector<Strings>(1)) {
      auto words = arguments;
      append(words, pass);
      job.prelude = flags.macros.empty() ? prelude_for(outline.leading_header, words) : std::nullopt;
      append(words, own);
      job.request = request_for(on_device, words);
      // A source that passes once seldom fails in a later pass.
      jobs_.emplace_back(std::exchange(risk, 0), job);
    }
  }

  // Each pass is a job of its own, since a precompiled header serves only one.
  std::vector<Strings> passes_of(const SortedFlags& flags, const SourceOutline& outline) const {
    const auto targets = target_options(flags);
    std::vector<Strings> passes;
    for (const auto& target : targets) {
      passes.push_back({no_complaint, "--cuda-device-only", target, "-x", "hip"});
    }
    const bool watches_extremes = outline.has_host_extremes && !shop_->fatal_warnings.empty();
    if (outline.needs_host_pass || watches_extremes) {
      passes.push_back({no_complaint, "--cuda-host-only", targets.front(), "-x", "hip"});
    }
    if (watches_extremes && shop_->folder.add_file(join_path(shop_->copy, extremes_header), wide_extremes)) {
      append(passes.back(), Strings{"-Wdeprecated-declarations", "-include", extremes_header});
    }
    return passes;
  }

  std::optional<std::size_t> prelude_for(const std::string& header, Strings arguments) {
    if (header.empty()) {
      return std::nullopt;
    }
    const auto [number, is_new] = prelude_numbers_.try_emplace(header + join(arguments, " "), made_.preludes.size());
    if (is_new) {
      const auto name = fmt::format("rocmcheck-prelude-{}", number->second);
      std::ignore = shop_->folder.add_file(join_path(shop_->copy, name + ".hip"), "#include <" + header + ">\n");
      append(arguments, Strings{"-fpch-instantiate-templates", "-Xclang", "-emit-pch", "-Xclang", "-o", "-Xclang",
                                name + ".pch", name + ".hip"});
      made_.preludes.push_back({request_for(true, arguments), {"-Xclang", "-include-pch", "-Xclang", name + ".pch"}});
    }
    return number->second;
  }

  // The source itself, or a file that defines the macros and includes it.
  std::string entry_file(const std::string& file, const std::string& macros, bool on_device) const {
    if (macros.empty() && is_safe_for_hipcc(file)) {
      return compiler_->safe_path(file);
    }
    const auto entry = fmt::format("rocmcheck-source-{}.{}", jobs_.size(), on_device ? "hip" : "cpp");
    std::ignore =
        shop_->folder.add_file(join_path(shop_->copy, entry), fmt::format("{}#include \"{}\"\n", macros, file));
    return entry;
  }

  const Workshop* shop_;
  Compiler* compiler_;
  const SourceScan* scan_;
  Outliner outliner_;
  Jobs made_;
  std::map<std::string, std::size_t> prelude_numbers_;
  std::set<std::string> seen_;
  std::vector<std::pair<std::size_t, Job>> jobs_;  // Each follows its risk.
};

}  // namespace

SortedFlags sort_flags(const Knowledge& knowledge, const CompileFlags& flags) {
  SortedFlags sorted{.exact = flags.complete};
  for (std::span rest(flags.words); !rest.empty();) {
    const bool has_argument = matches_any_glob(rest.front().text, scan_words(knowledge, "flags-with-argument"));
    const auto option = rest.first(std::min<std::size_t>(rest.size(), has_argument ? 2 : 1));
    sort_option(knowledge, option, sorted);
    rest = rest.subspan(option.size());
  }
  return sorted;
}

Jobs list_jobs(const Workshop& shop, Compiler& compiler, const BuildPlan& plan, const SourceScan& scan) {
  JobMaker maker(shop, compiler, scan);
  for (const auto& extension : plan.extensions) {
    maker.add_extension(extension, true);
  }
  for (const auto& extension : plan.host_extensions) {
    maker.add_extension(extension, false);
  }
  return maker.take();
}

}  // namespace rocmcheck::compile
