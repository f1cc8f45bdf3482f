#include "model/facts.hpp"

namespace rocmcheck {

std::vector<const Binary*> libraries_of(const Facts& facts, const Package& package) {
  std::vector<const Binary*> libraries;
  for (const auto& path : package.libraries) {
    if (const auto found = std::ranges::find(facts.binaries, path, &Binary::path); found != facts.binaries.end()) {
      libraries.push_back(&*found);
    }
  }
  return libraries;
}

}  // namespace rocmcheck
