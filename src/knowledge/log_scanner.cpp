#include "knowledge/log_scanner.hpp"

#include "formats/log/cmake_message.hpp"
#include "formats/log/decoder.hpp"
#include "formats/log/lines.hpp"
#include "knowledge/signal_matcher.hpp"

namespace rocmcheck {
namespace {

// Word wrapping leaves no mark, so neighbouring lines are also tried joined. That doubles the work, and only pasted
// logs are wrapped, so it stops here.
constexpr std::uint64_t most_rejoined_lines = 5000;

bool may_be_wrapped(std::string_view line) {
  constexpr std::size_t narrowest = 24;
  constexpr std::size_t widest = 260;
  const auto text = trim(line);
  return !text.empty() && text.size() <= widest && (line.size() >= narrowest || text.ends_with(':'));
}

}  // namespace

class LogScanner::Reader {
 public:
  Reader(std::span<const Signature> signatures, std::span<const Translation> translations, std::string name)
      : name_(std::move(name)),
        matcher_(signatures, index_),
        lines_([this](std::string_view line, std::uint64_t number) { read_line(line, number); }),
        decoder_([this](std::string_view text) { lines_.feed(text); }),
        cmake_heading_(index_.add_pattern("CMake (?:Error|Warning|Deprecation)")) {
    for (const auto& translation : translations) {
      for (const auto& form : translation.forms) {
        phrases_.emplace(index_.add_phrase(form), std::pair<std::string_view, std::string_view>(form, translation.id));
      }
    }
  }

  bool feed(std::string_view bytes) {
    status_ = status_.and_then([&] { return decoder_.feed(bytes); });
    return status_.has_value();
  }

  Result<Log> finish() {
    status_ = status_.and_then([&] { return decoder_.finish(); });
    if (!status_) {
      return fail(fmt::format("{}: {}", name_, status_.error().message));
    }
    lines_.finish();
    end_cmake_message();
    if (lines_.is_blank()) {
      return fail(name_ + " is empty; build tools write their errors to standard error, so pipe them with 2>&1");
    }
    return Log{.path = name_, .lines = lines_.count(), .signals = matcher_.take_signals()};
  }

 private:
  void read_line(std::string_view line, std::uint64_t number) {
    const auto* candidates = &index_.candidates(line);
    if (!candidates->empty() && candidates->back() > cmake_heading_) {
      line = in_english(line, *candidates);
      candidates = &index_.candidates(line);
    }
    const bool rejoins = ++lines_read_ <= most_rejoined_lines;
    if (candidates->empty() && !rejoins && !cmake_message_ && !matcher_.is_inside_noise(number)) {
      return;
    }
    const auto message = message_of(line);
    if (cmake_message_) {
      if (!cmake_message_->take(message)) {
        const std::string current(line);
        end_cmake_message();
        read_line(current, number);
      }
      return;
    }
    if (includes(*candidates, cmake_heading_) && CMakeMessage::is_heading(message.text)) {
      cmake_message_.emplace(message, number);
      paragraph_.clear();
      return;
    }
    const bool continues = rejoins && continues_paragraph(message.text, number);
    const auto opening = continues && paragraph_is_unfinished_ ? std::string_view(paragraph_) : "";
    matcher_.match({.text = message.text, .line = number, .opening = opening}, *candidates);
    if (rejoins) {
      rejoin(line, message.text, number, continues);
    }
  }

  std::string_view in_english(std::string_view line, const std::vector<std::size_t>& candidates) {
    translated_ = std::string(line);
    for (const auto candidate : candidates) {
      if (const auto phrase = phrases_.find(candidate); phrase != phrases_.end()) {
        translated_ = replace_all(translated_, phrase->second.first, phrase->second.second);
      }
    }
    return translated_;
  }

  void match_joined(std::string_view text, std::uint64_t number, std::size_t seam) {
    matcher_.match({.text = text, .line = number, .seam = seam}, index_.candidates(text));
  }

  void end_cmake_message() {
    if (const auto message = std::exchange(cmake_message_, std::nullopt)) {
      match_joined(message->text(), message->line(), 0);
    }
  }

  bool continues_paragraph(std::string_view message, std::uint64_t number) const {
    constexpr std::uint64_t most_rows = 4;
    const bool follows = !paragraph_.empty() && number == paragraph_line_ + paragraph_rows_;
    return follows && paragraph_rows_ < most_rows && !message.empty() && !starts_afresh(message);
  }

  void rejoin(std::string_view line, std::string_view message, std::uint64_t number, bool continues) {
    paragraph_is_unfinished_ = message.ends_with("warning:") || message.ends_with("note:");
    if (continues) {
      const auto seam = paragraph_.size();
      paragraph_.append(" ").append(message);
      ++paragraph_rows_;
      match_joined(paragraph_, paragraph_line_, seam);
    } else {
      paragraph_ = message;
      paragraph_line_ = number;
      paragraph_rows_ = 1;
    }
    if (!may_be_wrapped(line)) {
      paragraph_.clear();
    }
  }

  std::string name_;
  PatternIndex index_;
  SignalMatcher matcher_;
  LogLines lines_;
  LogDecoder decoder_;
  Result<void> status_;
  std::uint64_t lines_read_ = 0;

  // The index numbers the signatures' patterns first, then this, then the phrases.
  std::size_t cmake_heading_;
  std::map<std::size_t, std::pair<std::string_view, std::string_view>> phrases_;
  std::string translated_;
  std::optional<CMakeMessage> cmake_message_;
  std::string paragraph_;
  std::uint64_t paragraph_line_ = 0;
  std::uint64_t paragraph_rows_ = 0;
  bool paragraph_is_unfinished_ = false;
};

LogScanner::LogScanner(const Knowledge& knowledge, std::string name)
    : LogScanner(knowledge.all<Signature>(), knowledge.all<Translation>(), std::move(name)) {}

LogScanner::LogScanner(std::span<const Signature> signatures, std::span<const Translation> translations,
                       std::string name)
    : reader_(std::make_shared<Reader>(signatures, translations, std::move(name))) {}

bool LogScanner::feed(std::string_view bytes) {
  return reader_->feed(bytes);
}

Result<Log> LogScanner::finish() {
  return reader_->finish();
}

Log scan_failed_output(const Knowledge& knowledge, const std::string& name, std::string_view output) {
  LogScanner scanner(knowledge, name);
  scanner.feed(output);
  auto log = scanner.finish().value_or(Log{.path = name});
  log.command_failed = true;
  return log;
}

}  // namespace rocmcheck
