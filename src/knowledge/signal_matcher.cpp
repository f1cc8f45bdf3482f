#include "knowledge/signal_matcher.hpp"

#include <algorithm>

namespace rocmcheck {
namespace {

constexpr std::size_t most_signals_each = 24;
constexpr std::size_t most_matches_in_line = 16;
constexpr std::size_t longest_value = 300;
constexpr std::uint64_t longest_noise = 40;

bool any_matches(const std::vector<Pattern>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) { return pattern.matches(text); });
}

std::vector<Pattern> patterns_in(std::string_view block) {
  const auto expressions = signature_items(block);
  return {expressions.begin(), expressions.end()};
}

bool tells_of_failure(SignalRole role) {
  return role == SignalRole::failure || role == SignalRole::error;
}

// The part of a long message around the match. Credentials go first, since a cut could hide what they are.
std::string excerpt(std::string_view message, std::size_t match_begin) {
  constexpr std::size_t longest = 400;
  constexpr std::size_t lead = 160;
  const auto clean = without_credentials(message);
  const auto position = match_begin - std::min(match_begin, message.size() - clean.size());
  const auto begin = clean.size() <= longest || position < lead ? 0 : position - lead;
  return (begin > 0 ? "…" : "") + clean.substr(begin, longest) + (begin + longest < clean.size() ? "…" : "");
}

std::map<std::string, Text> values_of(const PatternMatch& match) {
  std::map<std::string, Text> values;
  for (const auto& [name, value] : match.captures) {
    values[name] = without_credentials(value).substr(0, longest_value);
  }
  return values;
}

}  // namespace

SignalMatcher::SignalMatcher(std::span<const Signature> signatures, PatternIndex& index) : index_(&index) {
  for (const auto& signature : signatures) {
    Watch watch{.signature = &signature, .exceptions = patterns_in(signature.except)};
    if (signature.narrows) {
      watch.own_patterns = patterns_in(signature.patterns);
    } else {
      for (auto& pattern : patterns_in(signature.patterns)) {
        watch.pattern_numbers.push_back(index.add_pattern(pattern.expression()));
        patterns_.push_back({std::move(pattern), watches_.size()});
      }
    }
    watches_.push_back(std::move(watch));
  }
  for (std::size_t child = 0; child < signatures.size(); ++child) {
    const auto narrows = signatures[child].narrows.value_or("");
    const auto parts = split_once(narrows, ".");
    const auto parent = parts ? std::ranges::find(signatures, parts->first, &Signature::id) : signatures.end();
    if (parts && parent != signatures.end() && !parent->narrows) {
      watches_[static_cast<std::size_t>(parent - signatures.begin())].narrowings.emplace_back(parts->second, child);
    }
  }
}

std::vector<SignalMatcher::Found> SignalMatcher::find_all(const Subject& subject,
                                                          const std::vector<std::size_t>& candidates) {
  std::vector<Found> found;
  for (const auto number : candidates) {
    if (number >= patterns_.size()) {
      break;
    }
    const auto& [pattern, watch] = patterns_[number];
    auto match = pattern.find(subject.text);
    if (!match || any_matches(watches_[watch].exceptions, subject.text)) {
      index_->note_miss(number);
      continue;
    }
    // A command line names several targets or folders.
    const bool repeats = watches_[watch].signature->role == SignalRole::clue && !match->captures.empty();
    for (std::size_t i = 0; match && i < most_matches_in_line; ++i) {
      const auto end = match->end;
      const auto* rows = subject.rows;
      if (rows == nullptr || (match->begin < rows->first_row_end && end > rows->last_row_begin)) {
        found.push_back({watch, std::move(*match)});
      }
      match = repeats ? pattern.find(subject.text, end) : std::nullopt;
    }
  }
  return found;
}

bool SignalMatcher::is_noise(const Subject& subject, const std::vector<Found>& found) {
  bool noisy = is_inside_noise(subject.line);
  if (noisy && noise_end_ && noise_end_->matches(subject.text)) {
    noise_end_.reset();
  }
  for (const auto& one : found) {
    const auto& signature = *watches_[one.watch].signature;
    noisy = noisy || signature.role == SignalRole::noise;
    if (signature.role == SignalRole::noise && signature.through) {
      noise_end_.emplace(*signature.through);
      noise_limit_ = subject.line + longest_noise;
    }
  }
  return noisy;
}

void SignalMatcher::match(const Subject& subject, const std::vector<std::size_t>& candidates) {
  const auto found = find_all(subject, candidates);
  if (found.empty() && !noise_end_) {
    return;
  }
  const auto role_of = [&](const Found& one) { return watches_[one.watch].signature->role; };
  const bool noisy = is_noise(subject, found);
  const bool is_summary = std::ranges::count(found, SignalRole::summary, role_of) > 0;
  const bool only_clues = std::ranges::count(found, SignalRole::clue, role_of) == std::ssize(found);
  const auto kind = only_clues ? MessageKind::plain : kind_of(subject.opening.empty() ? subject.text : subject.opening);
  for (const auto& one : found) {
    const auto role = role_of(one);
    const bool is_excused = role != SignalRole::clue && (noisy || kind == MessageKind::aside);
    const bool is_no_first_error = role == SignalRole::error && (is_summary || kind == MessageKind::warning);
    if (is_excused || is_no_first_error) {
      index_->note_miss(watches_[one.watch].pattern_numbers.front());
      continue;
    }
    follow_build(role, subject.line);
    if (role != SignalRole::start && role != SignalRole::prompt) {
      record(watches_[one.watch], subject, one.match, kind);
    }
  }
}

void SignalMatcher::record(Watch& watch, const Subject& subject, const PatternMatch& match, MessageKind kind) {
  const auto& signature = *watch.signature;
  const bool in_warning = kind == MessageKind::warning && signature.role == SignalRole::failure && !signature.fatal;
  const bool is_new_line = std::exchange(watch.last_line, subject.line) != subject.line;
  auto values = values_of(match);
  count_match(watch);
  const auto same = std::ranges::find_if(
      watch.signals, [&](const Signal& signal) { return signal.values == values && signal.in_warning == in_warning; });
  if (same != watch.signals.end()) {
    same->count += is_new_line ? 1 : 0;
  } else if (watch.signals.size() < most_signals_each) {
    watch.signals.push_back({.name = signature.id,
                             .role = signature.role,
                             .line = subject.line,
                             .text = excerpt(subject.text, match.begin),
                             .values = std::move(values),
                             .in_warning = in_warning});
  }
  for (const auto& [capture, child] : watch.narrowings) {
    const auto value = match.captures.find(capture);
    auto& narrowed = watches_[child];
    if (value != match.captures.end() && any_matches(narrowed.own_patterns, value->second) &&
        !any_matches(narrowed.exceptions, value->second)) {
      record(narrowed, subject, match, kind);
    }
  }
}

void SignalMatcher::count_match(Watch& watch) {
  const auto role = watch.signature->role;
  if (role != SignalRole::clue && !tells_of_failure(role)) {
    return;
  }
  const bool has_said_all = role == SignalRole::clue && !contains(watch.signature->patterns, "(?P<");
  if (++watch.matches == most_counted_matches || has_said_all) {
    for (const auto number : watch.pattern_numbers) {
      index_->set_enabled(number, false);
    }
  }
}

void SignalMatcher::follow_build(SignalRole role, std::uint64_t line) {
  if (role == SignalRole::start) {
    build_start_ = build_start_.value_or(line);
  } else if (role == SignalRole::summary || role == SignalRole::prompt) {
    build_start_.reset();
  } else if (role == SignalRole::success && build_start_) {
    forget_decoys(*std::exchange(build_start_, std::nullopt));
  }
}

// A build that succeeded did not fail, whatever it printed on the way.
void SignalMatcher::forget_decoys(std::uint64_t since) {
  for (auto& watch : watches_) {
    if (!tells_of_failure(watch.signature->role)) {
      continue;
    }
    std::erase_if(watch.signals, [&](const Signal& signal) { return signal.line > since; });
    if (std::exchange(watch.matches, 0) >= most_counted_matches) {
      for (const auto number : watch.pattern_numbers) {
        index_->set_enabled(number, true);
      }
    }
  }
}

std::vector<Signal> SignalMatcher::take_signals() {
  std::vector<Signal> signals;
  for (auto& watch : watches_) {
    append(signals, std::exchange(watch.signals, {}));
  }
  std::ranges::stable_sort(signals, {}, &Signal::line);
  return signals;
}

}  // namespace rocmcheck
