#pragma once

#include "model/facts/rocm.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

// The upstream versions of installed packages, from dpkg's or conda's own records.
class PackageRecords {
 public:
  explicit PackageRecords(Folders& folders) : folders_(folders) {}

  std::optional<Version> dpkg_version(std::string_view package);
  std::optional<Version> conda_version(const std::string& prefix, const std::string& package);

 private:
  void read_dpkg_status();

  Folders& folders_;
  std::optional<std::map<std::string, Version, std::less<>>> dpkg_;
};

}  // namespace rocmcheck
