#include "device/record.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace rocmcheck::device {
namespace {

int& record_descriptor() {
  static int descriptor = STDOUT_FILENO;
  return descriptor;
}

}  // namespace

Record& Record::add(std::string_view key, std::string_view value) {
  line_.append("\t").append(key).append("=");
  for (const char character : value) {
    switch (character) {
      case '\\':
        line_ += "\\\\";
        break;
      case '\t':
        line_ += "\\t";
        break;
      case '\n':
        line_ += "\\n";
        break;
      default:
        line_ += character;
    }
  }
  return *this;
}

void Record::send() const {
  const std::string line = line_ + '\n';
  std::string_view rest = line;
  while (!rest.empty()) {
    const ssize_t written = write(record_descriptor(), rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      _exit(2);  // Nobody is listening.
    }
  }
}

void reserve_standard_output() {
  record_descriptor() = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void announce(std::string_view step) {
  Record("step").add("name", step).send();
}

}  // namespace rocmcheck::device
