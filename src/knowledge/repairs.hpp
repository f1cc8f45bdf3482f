#pragma once

#include <map>
#include <optional>

#include "formats/edited_text.hpp"
#include "knowledge/knowledge.hpp"
#include "model/cause.hpp"
#include "model/version_range.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// replace  puts `text` in place of each match, for CUDA too
// exclude  leaves the lines of each match out on ROCm
// swap     gives those lines a twin for ROCm, with `text` in place of the match
// add      adds `text` for ROCm after the includes of a file that has a match
// prepend  adds it before them
// define   adds `text`, which defines {name}, likewise and at most once for a source
// include  only adds the header
// word     changes an option or a library in a build script to the words of `text`, on ROCm
ROCMCHECK_ENUM(RepairAction, replace, exclude, swap, add, prepend, define, include, word)

// Where an error has the repair made: in every file of the build, or only in its own file or on its own line.
ROCMCHECK_ENUM(RepairScope, build, file, line)

// One kind of edit that `port` makes. It must keep the code's meaning.
struct SourceRepair {
  static constexpr std::string_view table = "repair";
  static constexpr std::string_view location = "repairs/";

  std::string id;
  CauseId cause;
  std::string summary;
  // The compiler's message that calls for it. With none, it is made before anything is compiled. Its capture `name`
  // goes in place of {name} in the other texts.
  std::string error;
  bool on_warning = false;  // The message is a warning, of code that compiles and then goes wrong.
  // If there are any, the name has to match one of these patterns, whose value then goes in place of {value}.
  std::map<std::string, std::string> names;
  VersionRange torch;
  VersionRange hip;
  RepairAction action = RepairAction::replace;
  RepairScope scope = RepairScope::build;
  std::string find;
  std::string unless;   // A file that has a match of this is left alone.
  std::string text;     // \1 and so on stand for the groups of `find`.
  std::string include;  // A header that the file then needs, as in <cfloat>.
  std::string name;     // The value of {name}, which in a rule file is only that of the example.
  std::string before;
  std::string after;
  ROCMCHECK_FIELDS(id, cause, summary, error, on_warning, names, torch, hip, action, scope, find, unless, text, include,
                   name, before, after)

  Result<void> validate() const;
  Strings test(const Knowledge& knowledge) const;

  // The repair with this name filled in, if it is one of its names.
  std::optional<SourceRepair> for_name(const std::string& given) const;
  // The repair that this message calls for, with its name filled in.
  std::optional<SourceRepair> for_error(std::string_view message) const;
  // Its edits to a source. A source that has them gets none. With a line, only matches on it count.
  Replacements edits_to(std::string_view source, std::optional<std::size_t> line = std::nullopt) const;
  // For the action `word`: the words in place of this one, if it matches.
  std::optional<Strings> words_for(std::string_view word) const;
};

// Whether `port` has a repair for this cause.
bool is_portable_cause(const Knowledge& knowledge, const CauseId& cause);
// Whether it can stand in for this function or header of CUDA's.
bool has_repair_for_name(const Knowledge& knowledge, const std::string& name);

}  // namespace rocmcheck
