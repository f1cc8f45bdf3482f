#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/hipify_map.hpp"

namespace rocmcheck::source {

enum class TokenKind : std::uint8_t { name, number, string, header, symbol };

// A spelling, stored once, so that tokens compare and hash by address.
struct Word {
  std::string text;
  const Word* hipified = nullptr;  // What hipify makes of a name, which may be the name itself.
  bool watched = false;            // The scan wants to hear of this name's uses.
};

class Words {
 public:
  Words(const HipifyMap& map, std::function<bool(std::string_view)> is_watched)
      : map_(&map), is_watched_(std::move(is_watched)) {}

  const Word* name(std::string_view text);
  // A header with its quotes or angle brackets.
  const Word* header(std::string_view text);
  const Word* other(std::string_view text) { return &intern(text); }

 private:
  Word& intern(std::string_view text);
  Word& watched_name(std::string_view text);

  const HipifyMap* map_;
  std::function<bool(std::string_view)> is_watched_;
  std::deque<Word> words_;
  std::unordered_map<std::string_view, Word*> index_;
};

// A file as the compiler meets it: converted by hipify or not.
struct SourceFile {
  std::string path;
  bool hipified = true;
};

struct Token {
  const Word* word = nullptr;     // As compiled.
  const Word* written = nullptr;  // Before hipify.
  const SourceFile* file = nullptr;
  int line = 0;
  TokenKind kind = TokenKind::symbol;
  bool spaced = false;  // White space comes before it.
  bool sure = true;     // No undecided #if stands between it and the compiler.
  bool inert = false;   // A macro's own name within its expansion.

  std::string_view text() const { return word->text; }
  bool is(std::string_view wanted) const { return word->text == wanted; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

// One directive without its `#`, or the code between two.
struct Chunk {
  Tokens tokens;
  bool is_directive = false;
  bool is_plain_include = false;  // Spelt exactly `#include ` and the header, the only form that hipify follows.
};

// Splits C++ into tokens, without its comments. Any bytes are accepted.
std::vector<Chunk> tokenize(std::string_view text, const SourceFile& file, Words& words);

// Calls `visit` with each name outside comments and strings, and with whether a #define defines it there.
void for_each_name(std::string_view text, const std::function<void(std::string_view, bool)>& visit);

}  // namespace rocmcheck::source
