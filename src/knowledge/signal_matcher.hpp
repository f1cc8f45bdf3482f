#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/log/message.hpp"
#include "formats/log/pattern.hpp"
#include "formats/log/pattern_index.hpp"
#include "formats/log/rejoiner.hpp"
#include "knowledge/signatures.hpp"

namespace rocmcheck {

// A signature is no longer looked for after this many matches, until a build succeeds.
inline constexpr std::uint64_t most_counted_matches = 1000;

// Runs the signatures on messages, and keeps each one's first matches.
class SignalMatcher {
 public:
  SignalMatcher(std::span<const Signature> signatures, PatternIndex& index);

  struct Subject {
    std::string_view text;
    std::uint64_t line = 0;
    std::string_view opening;          // The start of the message, if this is the rest of a wrapped one.
    const JoinedRows* rows = nullptr;  // If lines were joined, only a match from the first to the last is new.
  };

  // `candidates` are from the index. Those that are not the matcher's own are passed over.
  void match(const Subject& subject, const std::vector<std::size_t>& candidates);
  bool is_inside_noise(std::uint64_t line) const { return noise_end_ && line <= noise_limit_; }
  std::vector<Signal> take_signals();

 private:
  struct Watch {
    const Signature* signature = nullptr;
    std::vector<std::size_t> pattern_numbers;
    std::vector<Pattern> own_patterns;  // Of a narrowing signature, which the index does not know.
    std::vector<Pattern> exceptions;
    std::vector<std::pair<std::string, std::size_t>> narrowings;  // A capture, and the watch that tests it.
    std::vector<Signal> signals;
    std::uint64_t matches = 0;
    std::uint64_t last_line = 0;
  };
  struct IndexedPattern {
    Pattern pattern;
    std::size_t watch = 0;
  };
  struct Found {
    std::size_t watch = 0;
    PatternMatch match;
  };

  std::vector<Found> find_all(const Subject& subject, const std::vector<std::size_t>& candidates);
  bool is_noise(const Subject& subject, const std::vector<Found>& found);
  void record(Watch& watch, const Subject& subject, const PatternMatch& match, MessageKind kind);
  void count_match(Watch& watch);
  void follow_build(SignalRole role, std::uint64_t line);
  void forget_decoys(std::uint64_t since);

  PatternIndex* index_;
  std::vector<Watch> watches_;
  std::vector<IndexedPattern> patterns_;
  std::optional<std::uint64_t> build_start_;
  std::optional<Pattern> noise_end_;
  std::uint64_t noise_limit_ = 0;
};

}  // namespace rocmcheck
