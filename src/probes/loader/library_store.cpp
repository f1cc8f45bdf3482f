#include "probes/loader/library_store.hpp"

#include <cerrno>
#include <system_error>

#include "formats/binary/magic.hpp"

namespace rocmcheck {
namespace {

std::optional<LibraryFile> parse_library(MappedFile image) {
  if (identify(image.bytes().substr(0, SELFMAG)) != Magic::elf) {
    throw FormatError(image.bytes().empty() ? "the file is empty" : "not an ELF file");
  }
  MemorySource source(image.bytes());
  const Region file(source);
  const auto header = read_elf_header(file);
  if (!header) {
    return std::nullopt;
  }
  check_loaded_segments(file, *header);
  auto dynamic = read_dynamic_info(file, *header);
  if (!dynamic) {
    throw FormatError("not a shared library");
  }
  SymbolTable symbols(image.bytes(), dynamic->tables);
  return LibraryFile{std::move(image), std::move(*dynamic), std::move(symbols)};
}

LibraryAtPath unreadable(const HostError& error) {
  if (error.is_absent()) {
    return {};
  }
  return {.damage = std::generic_category().message(error.code), .is_forbidden = error.code == EACCES};
}

}  // namespace

const LibraryAtPath& LibraryStore::at(const std::string& path) {
  const auto known = by_path_.find(path);
  return known != by_path_.end() ? known->second : by_path_.emplace(path, read(path)).first->second;
}

LibraryAtPath LibraryStore::read(const std::string& path) {
  const auto file = host_->open(path);
  if (!file) {
    // Nothing can be told about a folder that may not be entered, such as the build user's in an RPATH.
    return file.error().code == EACCES && !host_->exists(path) ? LibraryAtPath() : unreadable(file.error());
  }
  const std::pair identity(file->device, file->inode);
  if (const auto known = by_inode_.find(identity); known != by_inode_.end()) {
    return {.file = &known->second};
  }
  auto image = MappedFile::map(*file);
  if (!image) {
    return unreadable(image.error());
  }
  auto parsed = catch_format_error([&] { return parse_library(std::move(*image)); });
  if (!parsed) {
    return {.damage = parsed.error().message};
  }
  auto& library = *parsed;
  return {.file = library ? &by_inode_.emplace(identity, std::move(*library)).first->second : nullptr};
}

}  // namespace rocmcheck
