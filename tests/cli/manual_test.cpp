#include "support/manual.hpp"

#include <catch2/catch.hpp>

#include "cli/parse.hpp"
#include "knowledge/table.hpp"
#include "support/command.hpp"
#include "support/inputs.hpp"
#include "support/recorded.hpp"
#include "support/sandbox.hpp"

namespace rocmcheck::test {
namespace {

std::string bash_completes(const std::string& typed) {
  constexpr const char* script =
      R"(source "$1"; read -ra COMP_WORDS <<<"$3"; COMP_WORDS=("$2" "${COMP_WORDS[@]}");
         COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rocmcheck; echo -n "${COMPREPLY[*]}")";
  return must_run(
             {"bash", "-c", script, "bash", source_path("completions/rocmcheck.bash"), built_path("rocmcheck"), typed})
      .output;
}

TEST_CASE("the man page, the completions and the page of causes are in step with the program", "[manual]") {
  check_recorded("man/rocmcheck.1", man_page());
  check_recorded("completions/rocmcheck.bash", bash_completion());
  check_recorded("completions/_rocmcheck", zsh_completion());
  check_recorded("docs/causes.md", rocmcheck({"rules", "--format", "markdown"}).output);
}

TEST_CASE("the man pages are clean under mandoc, and zsh reads its completion", "[manual][debian]") {
  const auto lint =
      run({"mandoc", "-Tlint", "-Wwarning", source_path("man/rocmcheck.1"), source_path("man/rocmcheck-rules.5")});
  CHECK(lint.output + lint.errors == "");
  must_run({"zsh", "-n", source_path("completions/_rocmcheck")});
}

TEST_CASE("the manuals of the rule format name every table", "[manual]") {
  const auto man = read_file(source_path("man/rocmcheck-rules.5"));
  const auto page = read_file(source_path("docs/rules.md"));
  for (const auto& kind : table_kinds()) {
    INFO(kind.table);
    CHECK(contains(man, fmt::format("[[{}]]", kind.table)));
    CHECK(contains(page, fmt::format("`{}`", kind.table)));
  }
}

TEST_CASE("the examples in docs/rules.md load and pass their tests", "[manual]") {
  const Sandbox rules;
  const auto page = read_file(source_path("docs/rules.md"));
  std::string_view rest = page;
  int examples = 0;
  while (const auto fence = split_once(rest, "```toml\n")) {
    rest = fence->second;
    rules.write(fmt::format("{}.toml", ++examples), rest.substr(0, rest.find("```")));
  }
  CHECK(examples == 3);
  must_run({built_path("rocmcheck"), "rules", "--test", "--rules", rules.path()});
}

TEST_CASE("bash completes commands, options, choices and ids", "[manual]") {
  CHECK(bash_completes("pre") == "preflight");
  CHECK(bash_completes("selftest --comp") == "--compile-only");
  CHECK(bash_completes("--fail-on w") == "warning");
  CHECK(bash_completes("rules extension-cp") == "extension-cpu-only");
}

TEST_CASE("every command's help shows its options and examples", "[manual]") {
  for (const auto& command : all_commands()) {
    const auto help = rocmcheck({command.name, "--help"});
    INFO(command.name);
    CHECK(help.status == 0);
    CHECK(contains(help.output, "Examples:\n  "));
    for (const auto& option : command.all_options()) {
      CHECK(contains(help.output, option.name));
    }
  }
}

}  // namespace
}  // namespace rocmcheck::test
