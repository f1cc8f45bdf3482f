#pragma once

#include "formats/binary/kpack.hpp"
#include "host/host.hpp"
#include "model/facts/binary.hpp"

namespace rocmcheck {

// Finds a split library's archives where HIP looks for them, and gives it their bundles. Other binaries stay as they
// are. A damaged archive is an error.
Result<void> link_installed_kpack_archives(const Host& host, Binary& library);

// The same among the members of wheels. They unpack into one folder, so a library's archives may be in another wheel.
class PackedKpacks {
 public:
  void add(const std::string& member_name, const Binary& binary, std::optional<KpackIndex> index);
  // Call after the last wheel.
  Result<void> link(std::vector<Binary>& binaries) const;

 private:
  std::map<std::string, std::string, std::less<>> library_folders_;  // By the library's path.
  std::vector<std::pair<std::string, KpackIndex>> archives_;
};

}  // namespace rocmcheck
