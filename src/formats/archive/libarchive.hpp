// libarchive, loaded on first use. With the libraries that it pulls in (libxml2 and ICU), linking it would double the
// start-up time of every command.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "util/result.hpp"

namespace rocmcheck {

// Each member is the function of that name with `archive_` in front.
struct Libarchive {
  decltype(&archive_read_new) read_new;
  decltype(&archive_read_free) read_free;
  decltype(&archive_read_support_format_zip_seekable) read_support_format_zip_seekable;
  decltype(&archive_read_support_format_tar) read_support_format_tar;
  decltype(&archive_read_support_filter_gzip) read_support_filter_gzip;
  decltype(&archive_read_support_filter_bzip2) read_support_filter_bzip2;
  decltype(&archive_read_support_filter_xz) read_support_filter_xz;
  decltype(&archive_read_support_filter_zstd) read_support_filter_zstd;
  decltype(&archive_read_set_seek_callback) read_set_seek_callback;
  decltype(&archive_read_open2) read_open2;
  decltype(&archive_read_next_header) read_next_header;
  decltype(&archive_read_data) read_data;
  decltype(&archive_error_string) error_string;
  decltype(&archive_entry_pathname) entry_pathname;
  decltype(&archive_entry_filetype) entry_filetype;
  decltype(&archive_entry_size) entry_size;
  decltype(&archive_entry_symlink) entry_symlink;
  decltype(&archive_entry_hardlink) entry_hardlink;
};

const Result<Libarchive>& libarchive();

}  // namespace rocmcheck
