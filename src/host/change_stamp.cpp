#include "host/change_stamp.hpp"

#include <sys/stat.h>

#include "util/strings.hpp"

namespace rocmcheck {

std::string change_stamp(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    return "";
  }
  return fmt::format("{}:{}.{}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace rocmcheck
