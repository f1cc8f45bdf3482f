#pragma once

// Where tests find real tools and their own files. What is missing fails the test.

#include <string>
#include <string_view>

#include "util/strings.hpp"

namespace rocmcheck::test {

// A file in the repository: source_path("tests/fixtures/x").
std::string source_path(std::string_view relative);
// A file beside the test program, such as "rocmcheck".
std::string built_path(std::string_view name);
// The folder that scripts/test made from tests/inputs/NAME.conda or NAME.pip.
std::string real_input(std::string_view name);
// The site-packages folder of a real environment or a venv.
std::string site_packages_of(const std::string& prefix);

std::string read_file(const std::string& path);

// The file that a real compiler makes from this text, kept between runs by the text, the command and the compiler.
// In the command, {source} and {output} stand for the files, whose names are given.
struct Compilation {
  Strings command;
  std::string source_name;
  std::string source;
  std::string output_name;
};
std::string compiled(const Compilation& compilation);

// A shared library with one kernel, built by Debian's hipcc for these targets.
std::string hip_library(const Strings& targets, const Strings& more_flags = {});

}  // namespace rocmcheck::test
