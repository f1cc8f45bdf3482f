#include "formats/binary/demangle.hpp"
#include "formats/binary/symbol_table.hpp"

using namespace rocmcheck;

namespace {

// Everything that the loader checks ask of a library.
std::size_t look_up_symbols(std::string_view image) {
  MemorySource source(image);
  const Region file(source);
  const auto header = read_elf_header(file);
  const auto dynamic = header ? read_dynamic_info(file, *header) : std::nullopt;
  if (!dynamic) {
    return 0;
  }
  const SymbolTable symbols(image, dynamic->tables);
  auto imports = symbols.imports();
  symbols.keep_relocated(imports);
  std::size_t found = 0;
  for (const auto& symbol : imports) {
    found += symbols.defines(symbol) ? 1U : 0U;
    found += demangle(symbol.name).size() + overload_prefix(symbol.name).size() + outer_namespace(symbol.name).size();
  }
  for (const auto name : symbols.exports_starting_with("")) {
    found += symbols.defines(import_named(name)) ? 1U : 0U;
  }
  return found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::ignore = catch_format_error([&] { return look_up_symbols({data, size}); });
  return 0;
}
