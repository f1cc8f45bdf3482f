#include "host/host.hpp"

#include <catch2/catch.hpp>

#include "support/command.hpp"
#include "support/sandbox.hpp"

namespace rocmcheck::test {
namespace {

TEST_CASE("under a root, no path or link leads out of it", "[host]") {
  const Sandbox box;
  const auto outside = box.write("outside", "host");
  box.write("root/outside", "image");
  box.link("root/etc/absolute", "/outside");
  box.link("root/etc/climbing", "../../../outside");
  box.link("root/etc/escaping", outside);
  const auto host = Host::rooted(box.path("root")).value();

  CHECK(host.read("/etc/absolute").value() == "image");
  CHECK(host.read("/etc/climbing").value() == "image");
  CHECK(host.read("/../outside").value() == "image");
  CHECK(host.read("/etc/escaping").error().is_absent());
  CHECK(host.real_path("/etc/climbing").value() == "/outside");
}

TEST_CASE("under a root, only the given variables are set", "[host]") {
  const Sandbox box;
  const auto host = Host::rooted(box.path(), {{"ROCM_PATH", "/x"}}).value();
  CHECK(host.variable("ROCM_PATH") == "/x");
  CHECK(host.variables().size() == 2);  // With the default PATH.
}

TEST_CASE("a link loop, a FIFO and a huge file are errors, not absences or hangs", "[host]") {
  const Sandbox box;
  box.link("loop", "loop");
  must_run({"mkfifo", box.path("fifo")});
  box.write("large", std::string(9000, 'x'));
  const bool is_rooted = GENERATE(true, false);
  const auto host = is_rooted ? Host::rooted(box.path()).value() : Host::live();

  for (const std::string name : {"/loop", "/fifo", "/large"}) {
    INFO(name);
    const auto content = host.read(is_rooted ? name : box.path(name), 8999);
    REQUIRE_FALSE(content);
    CHECK_FALSE(content.error().is_absent());
  }
}

}  // namespace
}  // namespace rocmcheck::test
