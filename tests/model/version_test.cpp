#include "model/version.hpp"

#include <catch2/catch.hpp>

#include <random>

#include "model/version_range.hpp"
#include "util/strings.hpp"

namespace rocmcheck::test {
namespace {

Version version(std::string_view text) {
  return Version::parse(text).value();
}

bool holds(std::string_view range, std::string_view text) {
  return VersionRange::parse(range).value().contains(version(text));
}

TEST_CASE("versions order as in PEP 440", "[version]") {
  const Strings ascending{"1.0.dev1",  "1.0a1.dev2", "1.0a1", "1.0b2", "1.0rc1", "1.0",  "1.0.post1.dev1",
                          "1.0.post1", "1.0.1",      "7.2",   "7.14",  "10.0",   "1!0.1"};
  for (std::size_t i = 1; i < ascending.size(); ++i) {
    INFO(ascending[i]);
    CHECK(version(ascending[i - 1]) < version(ascending[i]));
  }
  CHECK(version("2.2") == version("2.2.0+rocm5.7"));
}

TEST_CASE("versions keep their label apart", "[version]") {
  CHECK(version("2.6.0+rocm6.4.2.git76481f7c").label() == "rocm6.4.2.git76481f7c");
  CHECK(version("2.8.0a0+gitfc14c65").public_text() == "2.8.0a0");
  CHECK(version("6.1.0-82").public_text() == "6.1.0");
  CHECK(version("7.15.0a20260630").first(2).text() == "7.15");
  CHECK(version("5.7.31921-d1770ee1b").part(2) == 31921);
  CHECK(version("6.2.41134-a1b2c3d").is_plain_release());
}

TEST_CASE("text that is no version is refused", "[version]") {
  for (const auto* text : {"", "x", "1.", "1..2", "1.2 3", "1.2;rm", "1+", "99999999999999999999999"}) {
    INFO(text);
    CHECK_FALSE(Version::parse(text));
  }
}

TEST_CASE("ranges follow pip, and take a source build as its release", "[version]") {
  CHECK(holds(">=2.2, <2.4", "2.3.1+rocm6.0"));
  CHECK_FALSE(holds(">=2.2,<2.4", "2.4.0a0+git1"));
  CHECK(holds("==2.2.*", "2.2.0a0"));
  CHECK_FALSE(holds("!=2.2.*", "2.2.1"));
  CHECK(holds("~=1.4.2", "1.4.9"));
  CHECK_FALSE(holds("~=1.4.2", "1.5"));
  CHECK(holds("==2.6.0", "2.6.0+rocm6.1"));
  CHECK_FALSE(holds("==2.6.0+cu124", "2.6.0+rocm6.1"));
  CHECK(holds("", "1"));
  CHECK_FALSE(VersionRange::parse("2.2"));
}

TEST_CASE("random versions survive their text, and ranges agree with the order", "[version]") {
  std::mt19937 random(440);
  const Strings tags{"", "", "a0", "rc1", ".post2", ".dev3", "+rocm6.2", "-82"};
  const auto any_numbers = [&] { return fmt::format("{}.{}.{}", random() % 3, random() % 12, random() % 3); };
  for (int round = 0; round < 500; ++round) {
    const auto text = any_numbers() + tags[random() % tags.size()];
    const auto bound = any_numbers();
    INFO(text << " against " << bound);
    REQUIRE(version(text).text() == text);
    REQUIRE(holds(">=" + bound, text) == (version(text).release() >= version(bound)));
    REQUIRE(holds("<" + bound, text) != holds(">=" + bound, text));
  }
}

}  // namespace
}  // namespace rocmcheck::test
