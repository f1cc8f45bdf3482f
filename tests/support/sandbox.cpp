#include "support/sandbox.hpp"

#include <catch2/catch.hpp>

#include <filesystem>
#include <fstream>

#include "util/paths.hpp"
#include "util/strings.hpp"

namespace rocmcheck::test {

namespace fs = std::filesystem;

void make_folders(const std::string& path) {
  fs::create_directories(path);
}

Sandbox::Sandbox() : folder_(TemporaryFolder::create().value()) {
  // Some tests read it as another user.
  fs::permissions(folder_.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
}

std::string Sandbox::path(std::string_view name) const {
  return join_path(folder_.path(), trim(name, "/"));
}

std::string Sandbox::prepared(std::string_view name) const {
  auto full = path(name);
  make_folders(parent_path(full));
  // Writing through an old link could change a real input.
  fs::remove(full);
  return full;
}

std::string Sandbox::write(std::string_view name, std::string_view content) const {
  auto full = prepared(name);
  std::ofstream file(full, std::ios::binary);
  if (!(file << content << std::flush)) {
    FAIL("cannot write " << full);
  }
  return full;
}

std::string Sandbox::write_program(std::string_view name, std::string_view content) const {
  auto full = write(name, content);
  fs::permissions(full, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
  return full;
}

std::string Sandbox::link(std::string_view name, const std::string& target) const {
  auto full = prepared(name);
  fs::create_symlink(target, full);
  return full;
}

std::string Sandbox::copy(std::string_view name, const std::string& from) const {
  auto full = prepared(name);
  fs::copy(from, full, fs::copy_options::recursive);
  return full;
}

std::string Sandbox::folder(std::string_view name) const {
  make_folders(path(name));
  return path(name);
}

void Sandbox::remove(std::string_view name) const {
  fs::remove_all(path(name));
}

}  // namespace rocmcheck::test
