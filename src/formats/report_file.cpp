#include "formats/report_file.hpp"

#include "formats/json.hpp"
#include "util/decode.hpp"
#include "util/encoding.hpp"

namespace rocmcheck {

Result<Report> parse_report(std::string_view text, std::string_view file) {
  const auto document = parse_json(decode_text_file(text), ByteEscapes::restore);
  if (!document) {
    return fail(fmt::format("{}: not a JSON report: {}", file, document.error().message));
  }
  const Value& schema = (*document)["schema"];
  if (schema.kind != ValueKind::integer || (*document)["facts"].kind != ValueKind::table) {
    return fail(fmt::format("{}: not a rocmcheck report: it has no schema or no facts", file));
  }
  if (schema.integer != report_schema) {
    return fail(fmt::format("{}: report schema {} needs a newer rocmcheck; this one reads schema {}", file,
                            schema.integer, report_schema));
  }
  return Decoder(file, UnknownKeys::pass_over).decode<Report>(*document);
}

}  // namespace rocmcheck
