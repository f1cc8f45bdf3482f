#pragma once

#include "host/host.hpp"
#include "util/strings.hpp"

namespace rocmcheck {

// Lists each folder once. On a network file system, one listing costs far less than a question about each name.
class Folders {
 public:
  explicit Folders(const Host& host) : host_(host) {}

  const Host& host() const { return host_; }
  // Sorted. Empty for a folder that is missing or cannot be read.
  const Strings& names(const std::string& folder);
  bool holds(const std::string& folder, std::string_view name);
  Strings starting_with(const std::string& folder, std::string_view start);
  // For "libamdhip64.so", that file or else the first that adds numbers to the name.
  std::optional<std::string> library(const std::string& folder, std::string_view name);

  // Why the folder could not be listed, unless it is simply not there.
  std::optional<std::string> fault(const std::string& folder);

 private:
  struct Listing {
    Strings names;
    std::optional<std::string> fault;
  };

  const Listing& listing(const std::string& folder);

  const Host& host_;
  std::map<std::string, Listing> listings_;
};

}  // namespace rocmcheck
