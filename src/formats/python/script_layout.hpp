#pragma once

// What the edits of a build script share. `bare` is always the script as bare_script gives it.

#include "formats/python/script_edits.hpp"
#include "formats/source/live_code.hpp"

namespace rocmcheck::python {

using source::find_matches;
using source::has_match;
using source::Span;

inline constexpr std::string_view is_rocm = "torch.version.hip";

// A function or class at the script's top level.
struct Block {
  Span name;
  Span heading;  // From the keyword to the colon.
  Span body;     // From the line after the heading.
};
std::vector<Block> blocks_of(std::string_view bare, std::string_view keyword);

// The position after the statement or heading that starts there: its line's end or one of `stops`, outside every
// bracket.
std::size_t end_of_clause(std::string_view bare, std::size_t at, std::string_view stops);

std::string indent_step(std::string_view script);
// Guards the statement whose line has this indent.
Replacement only_without_rocm(std::string_view script, Span indent);

// The part of change_words_on_rocm that is for lists.
Replacements change_lists(std::string_view script, std::string_view bare, const WordChange& change);

}  // namespace rocmcheck::python
