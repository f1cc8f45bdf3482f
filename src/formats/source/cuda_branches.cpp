#include "formats/source/cuda_branches.hpp"

#include <algorithm>

#include "formats/source/known_conditions.hpp"
#include "util/strings.hpp"

namespace rocmcheck::source {
namespace {

// The number of the branch that is taken, which is past the last if none is.
std::optional<std::size_t> branch_taken(const Conditional& conditional, Compilation compilation) {
  std::size_t number = 0;
  for (const auto& branch : conditional.branches) {
    const auto truth = truth_of(branch.condition, compilation);
    if (truth != false) {
      return truth ? std::optional(number) : std::nullopt;
    }
    ++number;
  }
  return number;
}

std::string code_in(const Conditional& conditional, std::size_t branch) {
  return branch < conditional.branches.size() ? conditional.branches[branch].code : "";
}

constexpr auto idle_statements =
    R"((?:\s*(?:return\b[\s\w.{}]*;|printf\s*\([^;]*;|if\s*\([^;{]*?\)|[{}]|\(void\)[^;]*;|\w*UNUSED\w*\([^;]*;))*\s*)";

bool only_refuses(std::string_view code) {
  constexpr auto refusal =
      R"((?:#\s*error\b.*|\w*(?i:assert)\w*\s*\(\s*(?:false|0)\b[^;]*;|__trap\s*\(\s*\)\s*;|\w*(?:NOT_IMPLEMENTED|NO_DEVICE_CODE|UNSUPPORTED)\w*(?:\([^;]*\))?;?))";
  return has_match(code, fmt::format(R"(\A{0}{1}{0}\z)", idle_statements, refusal));
}

bool is_in_function(std::string_view code, std::size_t position) {
  int depth = 0;
  for (auto at = position; at-- > 0;) {
    depth += static_cast<int>(code[at] == '}') - static_cast<int>(code[at] == '{');
    if (depth < 0) {
      const auto heading = trim(code.substr(0, at));
      if (heading.ends_with(')') || heading.ends_with("const") || heading.ends_with("noexcept")) {
        return true;
      }
      depth = 0;
    }
  }
  return false;
}

// Code that only fills variables of its own, or calls what gives a hint to the GPU, is such that ROCm can do without
// it.
bool has_a_result(std::string_view code) {
  const auto is_work = [&](const Groups& call) {
    return !has_match(call[1].in(code), R"(\A(?:if|for|while|switch|printf|(?:__)?asm\w*|__nanosleep|__syncwarp)\z)"
                                        R"(|(?i:prefetch|assert|assume|unused|dependen|trigger|pdl))");
  };
  const auto declarations = find_matches(code, R"((?:\A|[;{}])\s*(?:const\s+)?([\w:<>]+)[\s*&]+\w+\s*=[^=])");
  const auto own_values = std::ranges::count_if(declarations, [&](auto& one) { return one[1].in(code) != "else"; });
  return std::ssize(find_matches(code, "[^=!<>]=[^=]")) > own_values ||
         has_match(code, R"(<<<|\+\+|\breturn\s+[^;]|[aA]tomic[A-Z]|asm\b[^;:]*:[^;:]*\(|\bst\.)") ||
         std::ranges::any_of(find_matches(code, R"((?:\A|[;{})]|\belse)\s*([\w:.]+)\s*(?:<[^;()]*>)?\s*\()"), is_work);
}

// The branch returns early, and what follows it does the same work in another way.
bool is_fast_path(std::string_view code, const Conditional& conditional, std::string_view wanted) {
  const auto rest = code.substr(conditional.lines.end);
  const auto rest_of_block = rest.substr(0, rest.find('}'));
  return has_match(wanted, R"(\breturn\b[^;]*;[\s}]*\z)") && !only_refuses(rest_of_block) &&
         (has_a_result(rest_of_block) &&
          !has_match(rest_of_block, R"(\A\s*return\s*(?:[\d.]+f?|\{\s*|false)\s*;?\s*\z)"));
}

bool is_kernel_body(std::string_view code, const Conditional& conditional) {
  const auto before = code.substr(0, conditional.lines.begin);
  return has_match(before.substr(before.find_last_of(";}") + 1), R"(__global__[^{]*\{\s*\z)") &&
         trim(code.substr(conditional.lines.end)).starts_with('}');
}

bool needs_the_gpu(std::string_view code) {
  return has_match(
      code, R"(\b(?:\w*[aA]tomic[A-Z]\w*\s*\(|threadIdx|blockIdx|__syncthreads|__shared__)|define\b.*__device__)");
}

bool is_wrong_branch(std::string_view code, const Conditional& conditional, std::size_t rocm, std::size_t cuda) {
  const auto taken = code_in(conditional, rocm);
  const auto wanted = code_in(conditional, cuda);
  // Only the host takes a branch that not even CUDA's oldest GPU does.
  const bool is_for_host = branch_taken(conditional, Compilation::oldest_cuda).value_or(rocm) != rocm;
  const bool is_idle = has_match(taken, fmt::format(R"(\A{}\z)", idle_statements)) &&
                       !has_match(taken, R"(\breturn\s+[a-zA-Z_]\w*\s*;)");
  const bool misses_work =
      has_a_result(wanted) || is_kernel_body(code, conditional) || (contains(taken, "return") && trim(wanted).empty());
  const bool has_fallback = trim(taken).empty() && is_fast_path(code, conditional, wanted);
  return only_refuses(taken) ||
         (is_idle && misses_work && !has_fallback && is_in_function(code, conditional.lines.begin)) ||
         (is_for_host && needs_the_gpu(wanted) && !needs_the_gpu(taken));
}

// The branch only defines a macro, and ROCm goes wrong where that macro is tested.
bool turns_needed_code_on(std::string_view code, const std::vector<Conditional>& all, std::string_view wanted) {
  const auto defined = find_matches(wanted, R"(\A\s*#\s*define\s+(\w+)(?:\s+1)?\s*\z)");
  return !defined.empty() && std::ranges::any_of(all, [&](const Conditional& other) {
    const auto tests_it = fmt::format(R"(\A(?:defined\s*\(?\s*)?{}\s*\)?\z)", defined[0][1].in(wanted));
    return has_match(other.branches.front().condition, tests_it) && is_wrong_branch(code, other, 1, 0);
  });
}

// Has the branch's test hold on ROCm, or fail there.
Replacements change_test(std::string_view text, const Conditional::Branch& branch, bool holds) {
  const auto [begin, end] = branch.test;
  const auto& condition = branch.condition;
  const auto* macro = contains(condition, "__CUDA_ARCH__") ? "__HIP_DEVICE_COMPILE__" : "USE_ROCM";
  const auto addition = fmt::format("{}defined({})", holds ? " || " : " && !", macro);
  const auto test = branch.test.in(text);
  if (const auto named = find_matches(test, R"(\A(\w*if)(n?)def\s+(\w+))"); !named.empty()) {
    const auto& parts = named.front();
    return {{begin, end,
             fmt::format("{} {}defined({}){}", parts[1].in(test), parts[2].in(test).empty() ? "" : "!",
                         parts[3].in(test), addition)}};
  }
  const bool is_mixed = contains(condition, holds ? "&&" : "||");
  return {{end - condition.size(), end - condition.size(), is_mixed ? "(" : ""},
          {end, end, (is_mixed ? ")" : "") + addition}};
}

}  // namespace

std::vector<SkippedBranch> find_skipped_branches(std::string_view text) {
  std::vector<SkippedBranch> skipped;
  const auto code = has_match(text, "__CUDA_ARCH__|__NVCC__|__CUDACC_VER|CUDA(?:RT)?_VERSION") ? live_code(text) : "";
  const auto all = code.empty() ? std::vector<Conditional>() : conditionals_of(text);
  for (const auto& conditional : all) {
    const auto knows_rocm = [](const auto& branch) { return has_match(branch.condition, "ROCM|HIP"); };
    const auto rocm = branch_taken(conditional, Compilation::rocm);
    const auto cuda = branch_taken(conditional, Compilation::newest_cuda);
    if (!rocm || !cuda || *rocm == *cuda || std::ranges::any_of(conditional.branches, knows_rocm) ||
        (!is_wrong_branch(code, conditional, *rocm, *cuda) &&
         !turns_needed_code_on(code, all, code_in(conditional, *cuda)))) {
      continue;
    }
    const bool has_ptx = has_match(code_in(conditional, *cuda), R"(\b(?:__)?asm(?:__)?\b)");
    auto& edits = skipped.emplace_back(SkippedBranch{conditional.lines.begin, has_ptx}).repair;
    for (std::size_t number = 0; number <= *cuda && number < conditional.branches.size(); ++number) {
      const auto& branch = conditional.branches[number];
      if (const bool holds = number == *cuda; truth_of(branch.condition, Compilation::rocm) != holds) {
        append(edits, change_test(text, branch, holds));
      }
    }
  }
  return skipped;
}

}  // namespace rocmcheck::source
