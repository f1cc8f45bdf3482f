#include "formats/log/lines.hpp"

#include "formats/log/cleaning.hpp"
#include "formats/log/wrap_width.hpp"
#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t studied_size = std::size_t{128} << 10U;
constexpr std::size_t longest_piece = std::size_t{16} << 10U;
constexpr std::size_t piece_overlap = 512;

}  // namespace

void LogLines::feed(std::string_view text) {
  if (studied_) {
    split(text);
    return;
  }
  start_ += text;
  if (start_.size() >= studied_size) {
    study_start();
  }
}

void LogLines::finish() {
  if (!studied_) {
    study_start();
  }
  if (held_.size() > row_start_) {
    ++number_;
  }
  emit(std::exchange(held_, ""));
}

void LogLines::study_start() {
  studied_ = true;
  const auto start = std::exchange(start_, "");
  const auto sample = std::string_view(start).substr(0, studied_size);
  line_end_ = contains(sample, "\r") && !contains(sample, "\n") && start.size() < studied_size ? '\r' : '\n';
  wrap_width_ = guess_wrap_width(sample);
  split(start);
}

void LogLines::split(std::string_view text) {
  for (auto end = text.find(line_end_); end != std::string_view::npos; end = text.find(line_end_)) {
    end_line(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  hold(text);
}

void LogLines::hold(std::string_view text) {
  while (held_.size() + text.size() > longest_piece) {
    const auto taken = longest_piece - held_.size();
    held_ += text.substr(0, taken);
    text.remove_prefix(taken);
    emit(held_);
    held_.erase(0, longest_piece - piece_overlap);
    row_start_ -= std::min(row_start_, longest_piece - piece_overlap);
  }
  held_ += text;
}

void LogLines::end_line(std::string_view tail) {
  ++number_;
  if (held_.empty() && wrap_width_ == 0 && tail.size() <= longest_piece) {
    emit(tail);
    first_number_ = number_;
    return;
  }
  hold(tail);
  if (held_.ends_with('\r')) {
    held_.pop_back();
  }
  if (wrap_width_ > 0 && fills_width(std::string_view(held_).substr(std::min(row_start_, held_.size())), wrap_width_)) {
    row_start_ = held_.size();
    return;
  }
  emit(held_);
  held_.clear();
  row_start_ = 0;
  first_number_ = number_;
}

void LogLines::emit(std::string_view line) {
  while (true) {
    const auto end = line.find('\r');
    const auto clean = clean_log_line(line.substr(0, end), cleaned_);
    is_blank_ = is_blank_ && trim(clean).empty();
    sink_(clean, first_number_);
    if (end == std::string_view::npos || end + 1 == line.size()) {
      return;
    }
    line.remove_prefix(end + 1);
  }
}

}  // namespace rocmcheck
