#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/version.hpp"
#include "util/result.hpp"

namespace rocmcheck {

// The replacements that torch's hipify makes in an extension, from torch/utils/hipify/cuda_to_hip_mappings.py.
class HipifyMap {
 public:
  // Some releases choose a replacement by the installed ROCm's version.
  static Result<HipifyMap> parse(std::string_view source, const Version& rocm_version);

  // Null for a name that hipify leaves as it is.
  const std::string* find(std::string_view name) const;
  // Replaces whole words and phrases, the longest first, as hipify does.
  std::string apply(std::string_view text) const;

  // Over all of hipify's tables, those that only Caffe2 uses included.
  std::size_t entry_count() const { return entry_count_; }
  std::size_t key_count() const { return key_count_; }

 private:
  std::map<std::string, std::string, std::less<>> replacements_;
  std::size_t longest_key_ = 0;
  std::size_t entry_count_ = 0;
  std::size_t key_count_ = 0;
};

}  // namespace rocmcheck
