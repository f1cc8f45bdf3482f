#include "probes/binary.hpp"

#include "formats/binary/binary_reader.hpp"
#include "probes/file_source.hpp"
#include "probes/kpack_archives.hpp"
#include "util/trace.hpp"

namespace rocmcheck {
namespace {

Result<Binary> read_file(const Host& host, std::string_view path, FileSource& source) {
  auto contents = read_binary(source);
  if (!contents) {
    return fail(fmt::format("{}: {}", path, contents.error().message));
  }
  Binary& binary = contents->binary;
  binary.path = path;
  if (const auto linked = link_installed_kpack_archives(host, binary); !linked) {
    return fail(linked);
  }
  trace("{}: {}, {} bundles", path, name_of(binary.kind), binary.bundles);
  return std::move(binary);
}

}  // namespace

Result<Binary> probe_binary(const Host& host, std::string_view path) {
  auto file = host.open(path);
  if (!file) {
    return fail(file);
  }
  FileSource source(std::move(*file));
  return read_file(host, path, source);
}

Result<std::optional<Binary>> probe_shared_library(const Host& host, std::string_view path) {
  auto file = host.open(path);
  if (!file) {
    return fail(file);
  }
  FileSource source(std::move(*file));
  if (catch_format_error([&] { return is_linker_script(Region(source).peek(0, magic_size)); }).value_or(false)) {
    return std::nullopt;
  }
  auto binary = read_file(host, path, source);
  if (!binary) {
    return fail(binary);
  }
  return std::move(*binary);
}

}  // namespace rocmcheck
