#pragma once

#include "model/report.hpp"

namespace rocmcheck {

// `before` is the reference group's value. Either is unset where that side lacks the fact.
struct Difference {
  Text key;
  Text label;
  std::optional<Text> before;
  std::optional<Text> after;
  bool minor = false;  // No entry of rules.d/diff says that it matters.
  ROCMCHECK_FIELDS(key, label, before, after, minor)
};

struct FindingChange {
  std::string id;
  Severity severity = Severity::error;
  Text subject;
  Text title;
  ROCMCHECK_FIELDS(id, severity, subject, title)
};

// Reports that are alike, and how they differ from the first group.
struct ReportGroup {
  Text names;  // Hosts or files, as ranges: node[001-510].
  std::size_t count = 0;
  Text summary;
  std::vector<Difference> differences;  // What matters most comes first.
  std::vector<FindingChange> findings_came;
  std::vector<FindingChange> findings_went;
  ROCMCHECK_FIELDS(names, count, summary, differences, findings_came, findings_went)
};

// What `diff` prints.
struct Comparison {
  int schema = report_schema;
  Tool tool;
  std::string command = "diff";
  std::size_t reports = 0;
  std::vector<ReportGroup> groups;  // The largest comes first, and is the reference.
  std::size_t unread = 0;
  std::vector<Text> errors;  // Why, for the first few that were not read.
  std::vector<Text> notes;
  ROCMCHECK_FIELDS(schema, tool, command, reports, groups, unread, errors, notes)
};

}  // namespace rocmcheck
