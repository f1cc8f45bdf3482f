#pragma once

#include <string>
#include <string_view>

#include "host/temporary_folder.hpp"

namespace rocmcheck::test {

void make_folders(const std::string& path);

// A temporary folder to fill. Names are relative to it, with or without a leading slash, and parents are made.
class Sandbox {
 public:
  Sandbox();

  std::string path(std::string_view name = "") const;
  // Each returns the full path.
  std::string write(std::string_view name, std::string_view content = "") const;
  std::string write_program(std::string_view name, std::string_view content = "") const;
  std::string link(std::string_view name, const std::string& target) const;
  std::string copy(std::string_view name, const std::string& from) const;
  std::string folder(std::string_view name) const;
  void remove(std::string_view name) const;

 private:
  std::string prepared(std::string_view name) const;

  TemporaryFolder folder_;
};

}  // namespace rocmcheck::test
