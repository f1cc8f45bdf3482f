#include "host/streams.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

HostResult<void> write_all(int descriptor, std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const auto written = TEMP_FAILURE_RETRY(::write(descriptor, text.data(), text.size()));
    if (written < 0) {
      return host_error(name, errno);
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return {};
}

Result<void> as_write_result(const HostResult<void>& written) {
  return written ? Result<void>() : fail("cannot write " + written.error().message);
}

}  // namespace

bool is_terminal(Stream stream) {
  return ::isatty(static_cast<int>(stream)) == 1;
}

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

HostResult<File> open_input(const std::string& path) {
  const bool is_standard = path == "-";
  const std::string name = is_standard ? "standard input" : path;
  // Without O_NONBLOCK, a FIFO that nobody writes to would block for ever. With it, it reads as empty.
  Descriptor descriptor(is_standard ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!descriptor.is_open() || ::fstat(descriptor.number(), &status) != 0) {
    return host_error(name, errno);
  }
  if (S_ISDIR(status.st_mode)) {
    return host_error(name, EISDIR);
  }
  if (!is_standard) {
    ::fcntl(descriptor.number(), F_SETFL, 0);
  }
  return File{std::move(descriptor), name, S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0};
}

HostResult<std::string> read_input(const std::string& path, std::size_t limit) {
  return open_input(path).and_then([&](const File& file) { return file.read_all(limit); });
}

Result<void> write_stream(Stream stream, std::string_view text) {
  const auto* name = stream == Stream::output ? "standard output" : "standard error";
  return as_write_result(write_all(static_cast<int>(stream), text, name));
}

Result<void> write_file(const std::string& path, std::string_view content) {
  struct stat status{};
  const bool in_place = ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  const auto written_path = in_place ? path : fmt::format("{}.{}.tmp", path, ::getpid());
  const int flags = O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL);
  const Descriptor file(::open(written_path.c_str(), flags, DEFFILEMODE));
  if (!file.is_open()) {
    return as_write_result(host_error(path, errno));
  }
  auto written = write_all(file.number(), content, path);
  if (!in_place && written && (::fsync(file.number()) != 0 || std::rename(written_path.c_str(), path.c_str()) != 0)) {
    written = host_error(path, errno);
  }
  if (!in_place && !written) {
    ::unlink(written_path.c_str());
  }
  return as_write_result(written);
}

}  // namespace rocmcheck
