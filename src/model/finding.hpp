#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/text.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// Worst and surest first, so that `<` ranks.
ROCMCHECK_ENUM(Severity, error, warning, note)
ROCMCHECK_ENUM(Confidence, certain, likely, possible)

struct Evidence {
  Path source;  // A file, or a word such as "environment". May be empty.
  std::optional<std::uint64_t> line;
  Text text;
  ROCMCHECK_FIELDS(source, line, text)
};

// Lines to add to a file, where a command's effect would not last.
struct FileEdit {
  Path file;
  std::vector<Text> lines;
  ROCMCHECK_FIELDS(file, lines)
};

struct Fix {
  Text summary;
  std::vector<Text> commands;  // Each from shell_command or shell_export, so that outside text stays text.
  std::optional<Text> verify;
  std::optional<FileEdit> edit;  // Made before the commands are run.
  ROCMCHECK_FIELDS(summary, commands, verify, edit)
};

struct Finding {
  std::string id;
  Severity severity = Severity::error;
  Confidence confidence = Confidence::certain;
  Text subject;  // What `--ignore ID:SUBJECT` names, such as a package's normalised name. May be empty.
  Text title;
  std::optional<Text> detail;  // What it will lead to, in a sentence or two.
  std::vector<Evidence> evidence;
  Fix fix;
  Strings follows;  // Causes, as ID or ID:SUBJECT, that explain this one if they are found too. Ranking reads it.
  std::optional<std::size_t> caused_by;
  ROCMCHECK_FIELDS(id, severity, confidence, subject, title, detail, caused_by, evidence, fix)
};

// Something that was not checked, and so did not pass. Its id is listed in rules.d/causes as an [[unchecked]].
struct Unchecked {
  std::string id;
  Text what;
  Text why;
  ROCMCHECK_FIELDS(id, what, why)
};

struct Judgement {
  std::vector<Finding> findings;
  std::vector<Unchecked> unchecked;

  void add(Finding finding) { findings.push_back(std::move(finding)); }
};

}  // namespace rocmcheck
