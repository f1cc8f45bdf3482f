#include "formats/binary/bundle_groups.hpp"

#include "formats/binary/limits.hpp"
#include "formats/binary/region.hpp"

namespace rocmcheck {
namespace {

// gfx90a before gfx1030.
bool comes_before(const TargetId& left, const TargetId& right) {
  if (left.processor.size() != right.processor.size()) {
    return left.processor.size() < right.processor.size();
  }
  return std::tie(left.processor, left.sramecc, left.xnack) < std::tie(right.processor, right.sramecc, right.xnack);
}

bool is_alike(const BundleGroup& left, const BundleGroup& right) {
  return left.format == right.format && left.compressed_version == right.compressed_version &&
         left.compression == right.compression && left.code_object_version == right.code_object_version &&
         left.targets == right.targets;
}

}  // namespace

BundleGroup& add_bundle(Binary& binary, BundleGroup bundle) {
  binary.kind = BinaryKind::hip;
  binary.code_objects += bundle.targets.size();
  check_limit(++binary.bundles, binary_limits::bundles_per_file, "bundles");

  std::ranges::sort(bundle.targets, comes_before);
  for (auto& group : binary.bundle_groups) {
    if (is_alike(group, bundle)) {
      ++group.count;
      return group;
    }
  }
  check_limit(binary.bundle_groups.size() + 1, binary_limits::bundle_kinds_per_file, "kinds of bundle");
  return binary.bundle_groups.emplace_back(std::move(bundle));
}

void sum_up_bundles(Binary& binary) {
  bool targets_differ = false;
  for (const auto& group : binary.bundle_groups) {
    append(binary.targets, group.targets);
    binary.code_object_version = std::max(binary.code_object_version, group.code_object_version);
    targets_differ = targets_differ || group.targets != binary.bundle_groups.front().targets;
  }
  std::ranges::sort(binary.targets, comes_before);
  binary.targets.erase(std::unique(binary.targets.begin(), binary.targets.end()), binary.targets.end());
  check_limit(binary.targets.size(), binary_limits::entries_per_bundle, "different targets");

  if (!targets_differ) {
    for (auto& group : binary.bundle_groups) {
      group.first_kernel.reset();
      group.first_member.reset();
    }
  }
}

TargetId parse_built_target(std::string_view text) {
  check_limit(text.size(), binary_limits::entry_id_size, "bytes in a target's name");
  auto target = TargetId::parse(text);
  if (!target) {
    throw_corrupt(target.error().message);
  }
  return std::move(*target);
}

}  // namespace rocmcheck
