#include "util/strings.hpp"

#include <catch2/catch.hpp>

#include "util/paths.hpp"

namespace rocmcheck::test {
namespace {

TEST_CASE("lists read as prose", "[strings]") {
  CHECK(join_in_prose({"a"}) == "a");
  CHECK(join_in_prose({"a", "b", "c"}) == "a, b and c");
  CHECK(join_in_prose({"a", "b", "c", "d"}, 2) == "a, b and 2 more");
}

TEST_CASE("globs match whole names", "[strings]") {
  CHECK(matches_glob("libamdhip64.so.6", "libamdhip64.so*"));
  CHECK(matches_glob("abcabd", "*ab?"));
  CHECK(matches_glob("", "*"));
  CHECK_FALSE(matches_glob("libc10_hip.so.1", "libc10_*.so"));
}

TEST_CASE("only a near word is suggested", "[strings]") {
  CHECK(suggestion("chek", {"check", "rules"}) == " (did you mean 'check'?)");
  CHECK(suggestion("banana", {"check", "rules"}).empty());
}

TEST_CASE("paths fold as text", "[strings]") {
  CHECK(normal_path("/a/./b//../c/") == "/a/c");
  CHECK(normal_path("/../a") == "/a");
  CHECK(normal_path("../a/..") == "..");
  CHECK(parent_path("/a") == "/");
  CHECK(parent_path("a/b/") == "a");
  CHECK(is_inside("/opt/rocm/lib", "/opt/rocm/"));
  CHECK_FALSE(is_inside("/opt/rocm-6.2", "/opt/rocm"));
}

}  // namespace
}  // namespace rocmcheck::test
