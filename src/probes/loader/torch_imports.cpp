#include "probes/loader/torch_imports.hpp"

#include "formats/binary/demangle.hpp"
#include "knowledge/libraries.hpp"
#include "probes/loader/library_store.hpp"

namespace rocmcheck {

bool imports_torch_symbols(const Host& host, const Knowledge& knowledge, const std::vector<Binary>& libraries) {
  constexpr std::size_t most_examined = 3;
  const auto is_of_torch = [&](const Import& symbol) {
    const auto scope = outer_namespace(symbol.name);
    return !scope.empty() && is_in_set(knowledge, "torch-symbols", scope);
  };
  LibraryStore store(host);
  std::size_t examined = 0;
  for (const auto& library : libraries) {
    if (!includes(library.needed, "libstdc++.so.6") || ++examined > most_examined) {
      continue;
    }
    const LibraryFile* file = store.at(library.path).file;
    const auto calls_torch = [&] { return std::ranges::any_of(file->symbols.imports(), is_of_torch); };
    if (file != nullptr && catch_format_error(calls_torch).value_or(false)) {
      return true;
    }
  }
  return false;
}

}  // namespace rocmcheck
