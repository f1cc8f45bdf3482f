#include "formats/torch_version.hpp"

#include "formats/python_literals.hpp"

namespace rocmcheck {

std::optional<Torch> parse_torch_version_file(std::string_view source) {
  const auto version_named = [&](std::string_view name) {
    return Version::try_parse(assigned_string(source, name).value_or(""));
  };
  const auto is_set = [&](std::string_view name) { return !assigned_string(source, name).value_or("").empty(); };
  const auto version = version_named("__version__");
  if (!version) {
    return std::nullopt;
  }
  Torch torch{.version = *version, .hip_version = version_named("hip"), .cuda_version = version_named("cuda")};
  if (is_set("hip")) {
    torch.variant = TorchVariant::rocm;
    torch.rocm_version = is_set("rocm") ? version_named("rocm") : rocm_of_label(version->label());
  } else if (is_set("cuda")) {
    torch.variant = TorchVariant::cuda;
  } else if (is_set("xpu")) {
    torch.variant = TorchVariant::xpu;
  }
  const auto commit = assigned_string(source, "git_version").value_or("");
  if (!commit.empty() && commit.find_first_not_of("0123456789abcdef") == std::string::npos) {
    torch.git_version = commit;
  }
  return torch;
}

std::optional<TorchVariant> variant_of_label(std::string_view label) {
  if (contains(label, "rocm")) {
    return TorchVariant::rocm;
  }
  if (label.starts_with("cu") && label.size() > 2 && is_digit(label[2])) {
    return TorchVariant::cuda;
  }
  if (label.starts_with("xpu")) {
    return TorchVariant::xpu;
  }
  return label.starts_with("cpu") ? std::optional(TorchVariant::cpu) : std::nullopt;
}

std::optional<Version> rocm_of_label(std::string_view label) {
  const auto sides = split_once(label, "rocm");
  auto rest = sides ? sides->second : "";
  // Other dotted parts may follow the version, so take the longest start that is one.
  for (; contains(rest, "."); rest = rest.substr(0, rest.rfind('.'))) {
    if (auto version = Version::try_parse(rest)) {
      return version;
    }
  }
  return std::nullopt;
}

}  // namespace rocmcheck
