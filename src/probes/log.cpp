#include "probes/log.hpp"

#include <chrono>

#include "host/streams.hpp"
#include "knowledge/log_scanner.hpp"
#include "util/encoding.hpp"
#include "util/trace.hpp"

namespace rocmcheck {
namespace {

// One line on standard error, redrawn in place and gone at the end.
class Progress {
 public:
  explicit Progress(const File& file) : file_(&file) {}

  void advance(std::size_t bytes) {
    constexpr std::chrono::milliseconds interval{200};
    constexpr unsigned mebibyte_bits = 20;
    done_ += bytes;
    const auto now = std::chrono::steady_clock::now();
    if (!on_terminal_ || now < next_) {
      return;
    }
    next_ = now + interval;
    shown_ = true;
    const auto total = file_->size > 0 ? fmt::format(" of {}", file_->size >> mebibyte_bits) : "";
    draw(fmt::format("Reading {}: {}{} MiB", printable(file_->path), done_ >> mebibyte_bits, total));
  }

  void clear() const {
    if (shown_) {
      draw("");
    }
  }

 private:
  static void draw(std::string_view text) {
    std::ignore = write_stream(Stream::error, fmt::format("\r{}\x1b[K", text));
  }

  static constexpr std::chrono::milliseconds quiet_start{500};
  const File* file_;
  bool on_terminal_ = is_terminal(Stream::error);
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + quiet_start;
  std::uint64_t done_ = 0;
  bool shown_ = false;
};

}  // namespace

Result<Log> read_log(const Knowledge& knowledge, const std::string& path) {
  if (path == "-" && is_terminal(Stream::input)) {
    return fail("no log was given: name a file, or pipe one in, as in: pip install . 2>&1 | rocmcheck explain");
  }
  const auto file = open_input(path);
  if (!file) {
    return fail(file);
  }
  constexpr std::size_t block_size = std::size_t{256} << 10U;
  std::string block(block_size, '\0');
  LogScanner scanner(knowledge, file->path);
  Progress progress(*file);
  auto count = file->read_next(block);
  while (count && *count > 0 && scanner.feed(std::string_view(block).substr(0, *count))) {
    progress.advance(*count);
    count = file->read_next(block);
  }
  progress.clear();
  auto log = count ? scanner.finish() : fail(count);
  for (const auto& signal : log ? log->signals : std::vector<Signal>()) {
    trace("{}:{}: {}", file->path, signal.line, signal.name);
  }
  return log;
}

}  // namespace rocmcheck
