#include "formats/log/message.hpp"

#include "formats/log/pattern.hpp"
#include "util/strings.hpp"

namespace rocmcheck {
namespace {

const Pattern& prefixes() {
  static const Pattern pattern(
      R"(^(?:[ \t]*(?:)"
      R"((?:[^\t]+\t[^\t]+\t)?\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.,\d]*(?:Z|[+-]\d\d:?\d\d)?\]?(?: |$))"
      R"(|\[ *\d[\d:.]+\] |##\[\w+\])"                                  // Jenkins, dmesg, GitHub Actions
      R"(|(?:#\d+ )?\d+\.\d+(?: |$)|[a-z][\w.-]* +\|(?: |$))"           // Docker, Compose
      R"(|[\w.+-]*>+(?: |$)|-+> |\d+    )"                              // Markdown, Nix, Jupyter, Spack
      R"(|\d+:(?: |$)|\[[a-z]+\d+\]:|\(\w[^()]* pid=\d+[^()]*\)|E   )"  // srun, torchrun, Ray, pytest
      R"(|\[\d+,\d+\]<std(?:out|err)>:|(?:\S+ )?\[std(?:out|err)\] )"   // mpirun
      R"())+)");
  return pattern;
}

}  // namespace

LogMessage message_of(std::string_view line) {
  if (const auto prefix = prefixes().find(line)) {
    line.remove_prefix(prefix->end);
  }
  LogMessage message{.text = trim(line), .indent = std::min(line.find_first_not_of(" \t"), line.size())};
  if (message.text.starts_with('`') && message.text.ends_with('`')) {
    message.text = trim(message.text, "` ");
  }
  return message;
}

MessageKind kind_of(std::string_view message) {
  static const Pattern source(
      R"re(^(?:\d+ +)?(?:raise |assert |except |(?:el)?if .*:$|return |print\(|\w+\.warn\w*\(|f?["'].*["'](?:,|\)+)$|f")re"
      R"re(|".* "$|# ?(?:error|warning|pragma|include|define)\b|(?:TORCH_CHECK|AT_ERROR|message)\()|^\d+ +\||^\| )re");
  static const Pattern verdict(
      R"((?P<aside>(?::\d+|\d\)|clang\S*|^ld\S*): (?:warning|note|remark)\b|^CMake (?:Deprecation )?Warning))"
      R"(|(?P<warning>[Ww]arning:|\bWARN(?:ING)?\b|\[(?:W\d* |[Ww]arn)|^W\d{4} |: [IW] |\bINFO\b|\bDEBUG\b))"
      R"(|[Ee]rror\b|ERROR|FATAL)");
  if (source.matches(message)) {
    return MessageKind::aside;
  }
  const auto first = verdict.find(message);
  if (!first || first->captures.empty()) {
    return MessageKind::plain;
  }
  return first->captures.contains("aside") ? MessageKind::aside : MessageKind::warning;
}

bool starts_afresh(std::string_view message) {
  static const Pattern start(
      R"(^(?:\S+:\d+:(?:\d+:)? \w|[\w.]*(?:Error|Warning|ERROR|WARNING): |(?:\S+ )?(?:error|warning): |File "|Traceback )"
      R"(|\[ *\d+[/%]|\$ |-- |CMake (?:Error|Warning)|Call Stack|In file included|g?make\S*: |ninja: |FAILED: |```))");
  return start.matches(message);
}

}  // namespace rocmcheck
