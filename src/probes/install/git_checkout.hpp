#pragma once

#include "host/host.hpp"

namespace rocmcheck {

struct GitCheckout {
  std::optional<std::string> branch;
  std::optional<std::string> commit;
  std::optional<std::string> remote;  // The URL of `origin`, without credentials.
};

// From the files of the repository whose top is this folder. git is not run.
GitCheckout read_git_checkout(const Host& host, const std::string& folder);

bool is_commit_id(std::string_view revision);

}  // namespace rocmcheck
