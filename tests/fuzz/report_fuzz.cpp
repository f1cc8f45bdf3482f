#include "formats/report_file.hpp"

using namespace rocmcheck;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::ignore = parse_report({data, size}, "report.json");
  std::ignore = without_credentials({data, size});
  return 0;
}
