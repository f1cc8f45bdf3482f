#include <array>

#include "formats/torch_version.hpp"
#include "knowledge/gpus.hpp"
#include "knowledge/hip_api.hpp"
#include "knowledge/platforms.hpp"
#include "model/target_id.hpp"
#include "plan/limits.hpp"
#include "rules/logs/candidates.hpp"
#include "rules/logs/logs.hpp"

namespace rocmcheck {
namespace {

bool failed(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  return scene.failed();
}

bool torch_is_rocm(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  return scene.context.facts.has_rocm_torch() || scene.build_torch_variant() == TorchVariant::rocm;
}

bool build_torch_is_rocm(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  return scene.build_torch_variant() == TorchVariant::rocm;
}

bool torch_is_not_rocm(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  return scene.build_torch_variant().value_or(TorchVariant::rocm) != TorchVariant::rocm;
}

bool torch_is_absent(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  return scene.context.facts.observed.torch == Presence::absent;
}

bool rocm_is_absent(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  return scene.context.facts.observed.rocm == Presence::absent;
}

bool rocm_was_found(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  const auto& facts = scene.context.facts;
  return machine_was_probed(facts) && facts.observed.rocm == Presence::present;
}

bool torch_rocm_major_differs(const Scene& scene, const Sighting& /*line*/, LogValues& values) {
  const auto& torch = scene.context.facts.torch;
  const auto rocm = scene.rocm_version();
  if (!torch || !rocm) {
    return false;
  }
  // HIP's and ROCm's numbers part at ROCm 10, and a log may give either.
  const auto own = torch->rocm_version.value_or(torch->hip_version.value_or(*rocm));
  if (!hip_differs(Torch{.hip_version = torch->hip_version.value_or(own)}, Rocm{.hip_version = rocm})) {
    return false;
  }
  values["torch_rocm"] = own.first(2).text();
  values["rocm_version"] = rocm->first(2).text();
  return own.part(0) != rocm->part(0);
}

bool several_rocm_paths(const Scene& scene, const Sighting& /*line*/, LogValues& values) {
  const auto paths = scene.signals.capturing("rocm_path");
  const auto other = std::ranges::find_if(
      paths, [&](const Sighting& path) { return path.value("rocm_version") != paths.front().value("rocm_version"); });
  if (other != paths.end()) {
    values["other_rocm_path"] = other->value("rocm_path").value_or("");
  }
  return other != paths.end();
}

const ApiChange* api_change_on(const Scene& scene, const Sighting& line) {
  return find_api_change(scene.context.knowledge, line.value("name").value_or(line.value("header").value_or("")));
}

bool name_changed_in_hip(const Scene& scene, const Sighting& line, LogValues& values) {
  const auto* change = api_change_on(scene, line);
  if (change == nullptr || !change->removed) {
    return false;
  }
  const auto rocm = scene.rocm_version();
  const bool is_of_hip = change->kind != ApiChangeKind::member || contains(line.value("scope").value_or(""), "hip");
  const bool is_gone = change->kind != ApiChangeKind::signature && change->kind != ApiChangeKind::constant &&
                       change->kind != ApiChangeKind::mask;
  const bool fits_message = is_gone != (line.signal->name == "call-rejected");
  // torch's own flags bring some changes forward, so a signature may differ before its release.
  if (!is_of_hip || !fits_message || (is_gone && rocm && !change->is_gone_from(*rocm))) {
    return false;
  }
  const auto& removed = *change->removed;
  values["changed_in"] = removed.text();
  values["last_release"] = removed.part(1) == 0 ? fmt::format("{}.x", removed.part(0) - 1)
                                                : fmt::format("{}.{}", removed.part(0), removed.part(1) - 1);
  values["replacement"] = change->replacement;
  return true;
}

bool hip_change_is_listed(const Scene& scene, const Sighting& line, LogValues& /*values*/) {
  const auto* change = api_change_on(scene, line);
  return change != nullptr && change->kind != ApiChangeKind::signature;
}

bool name_added_to_hip(const Scene& scene, const Sighting& line, LogValues& values) {
  const auto* change = api_change_on(scene, line);
  const auto rocm = scene.rocm_version();
  if (change == nullptr || !change->added || (rocm && !change->is_too_new_for(*rocm))) {
    return false;
  }
  values["added_in"] = change->added->text();
  return true;
}

enum class Age : std::uint8_t { unknown, too_new, gone, current };

// How the thing on the line stands to the release in use, by the releases that the index was made from.
Age age_of(const Scene& scene, const Sighting& line, std::string_view owner, LogValues& values) {
  const auto thing = thing_named_by(*line.signal);
  const auto* row = thing ? find_provided(scene.context.knowledge, *thing, owner) : nullptr;
  if (row == nullptr) {
    return Age::unknown;
  }
  const auto used = owner == "torch" ? scene.torch_version() : scene.rocm_version();
  const bool is_before = used && used->first(2) < row->present.front();
  const bool is_after = used && used->first(2) > row->present.back();
  if (row->absent.empty()) {
    return is_before || is_after ? Age::unknown : Age::current;
  }
  const bool was_added = row->absent.back() < row->present.front();
  values["has_it"] = (was_added ? row->present.front() : row->present.back()).text();
  values["lacks_it"] = (was_added ? row->absent.back() : row->absent.front()).text();
  if (was_added) {
    return !used || is_before ? Age::too_new : Age::current;
  }
  return !used || is_after ? Age::gone : Age::current;
}

template <Age Wanted>
bool has_age_in_rocm(const Scene& scene, const Sighting& line, LogValues& values) {
  return age_of(scene, line, "rocm", values) == Wanted;
}

template <Age Wanted>
bool has_age_in_torch(const Scene& scene, const Sighting& line, LogValues& values) {
  return age_of(scene, line, "torch", values) == Wanted;
}

// A nightly's label names its ROCm, and often the tables know neither version.
bool companion_label_differs(const Scene& scene, const Sighting& /*line*/, LogValues& values) {
  const auto& torch = scene.context.facts.torch;
  if (!torch || !torch->rocm_version) {
    return false;
  }
  const auto* other = first_where(torch->companions, [&](const auto& companion) {
    const auto rocm = rocm_of_label(companion.version.label());
    const bool is_out_of_step =
        companion.name == "torchaudio" && companion.version.first(2) != torch->version.first(2) &&
        behaves_so(scene.context.knowledge, Behaviour::torchaudio_has_torch_numbers, torch->version.first(2));
    if (is_out_of_step) {
      return true;
    }
    return rocm ? rocm->first(2) != torch->rocm_version->first(2) : companion.variant == TorchVariant::cuda;
  });
  if (other != nullptr) {
    values["companion"] = other->name;
    values["companion_version"] = other->version.text();
  }
  return other != nullptr;
}

bool gpu_is_not_a_target(const Scene& scene, const Sighting& /*line*/, LogValues& values) {
  const auto targets = scene.signals.values("target");
  const auto gpus = scene.gpus();
  values["targets"] = join_in_prose(targets);
  return !targets.empty() && !gpus.empty() && std::ranges::find_first_of(gpus, targets) == gpus.end();
}

bool gpu_is_integrated(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  const auto gpus = scene.gpus();
  return gpus.empty() ? scene.signals.has("apu-named")
                      : std::ranges::all_of(gpus, [&](const auto& gpu) { return scene.is_integrated(gpu); });
}

bool gpu_needs_override(const Scene& scene, const Sighting& /*line*/, LogValues& /*values*/) {
  const auto gpus = scene.gpus();
  const auto* arch = gpus.size() == 1 ? scene.context.knowledge.find<GpuArch>(gpus.front()) : nullptr;
  return arch != nullptr && arch->runs_as && !scene.variable("HSA_OVERRIDE_GFX_VERSION");
}

bool newer_torch_maps_name(const Scene& scene, const Sighting& line, LogValues& values) {
  const auto name = line.value("name").value_or(line.value("header").value_or(""));
  const auto first = first_torch_that_maps(scene.context.knowledge, name);
  const auto& torch = scene.context.facts.torch;
  values["mapped_from"] = first ? first->first(2).text() : "";
  return first && (!torch || torch->version.release() < *first);
}

// <tiles/tile.hpp> beside -Ithird_party/tiles/include.
bool header_is_vendored(const Scene& scene, const Sighting& line, LogValues& /*values*/) {
  const auto header = to_lower(line.value("header").value_or(""));
  const auto top = header.substr(0, header.find_first_of("/."));
  return top.size() > 2 && std::ranges::any_of(scene.signals.values("vendored"), [&](const std::string& folder) {
           return to_lower(folder).starts_with(top) || to_lower(folder).ends_with(top);
         });
}

bool rejected_target_exists(const Scene& scene, const Sighting& line, LogValues& /*values*/) {
  return scene.context.knowledge.find<GpuArch>(line.value("rejected_target").value_or("")) != nullptr;
}

bool integrated_beside_discrete(const Scene& scene, const Sighting& line, LogValues& values) {
  const auto gpus = scene.gpus();
  const auto is_integrated = [&](const std::string& gpu) { return scene.is_integrated(gpu); };
  const auto integrated = std::ranges::find_if(gpus, is_integrated);
  const auto discrete = std::ranges::find_if_not(gpus, is_integrated);
  if (integrated == gpus.end() || discrete == gpus.end()) {
    return false;
  }
  values["integrated_gpu"] = *integrated;
  values["discrete_gpu"] = *discrete;
  values["discrete_index"] = std::to_string(discrete - gpus.begin());
  if (const auto blamed = scene.gpu_named_on(line)) {
    return is_integrated(*blamed);
  }
  return !scene.variable("HIP_VISIBLE_DEVICES") && !scene.variable("ROCR_VISIBLE_DEVICES");
}

bool override_is_set(const Scene& scene, const Sighting& /*line*/, LogValues& values) {
  const auto value = scene.variable("HSA_OVERRIDE_GFX_VERSION");
  values["override"] = value.value_or("");
  return value.has_value();
}

bool override_is_unsuitable(const Scene& scene, const Sighting& line, LogValues& values) {
  if (!override_is_set(scene, line, values)) {
    return false;
  }
  const auto pretended = processor_of_override(values["override"]);
  const auto is_suited = [&](const std::string& gpu) {
    return can_run_as(scene.context.knowledge, gpu, pretended.value_or(""));
  };
  const auto gpus = scene.gpus();
  return !pretended || (!gpus.empty() && std::ranges::none_of(gpus, is_suited));
}

// Only a list that starts with 0 is sure to leave a GPU, whatever the machine has.
bool visibility_may_hide_all(const Scene& scene, const Sighting& /*line*/, LogValues& values) {
  Strings settings;
  bool may_hide = false;
  for (const auto* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (const auto value = scene.variable(name)) {
      settings.push_back(fmt::format("{}={}", name, *value));
      may_hide = may_hide || !value->starts_with('0');
    }
  }
  values["visibility"] = join(settings, " with ");
  return may_hide;
}

constexpr std::array<std::pair<std::string_view, LogCondition>, 28> conditions{{
    {"failed", failed},
    {"torch-is-rocm", torch_is_rocm},
    {"torch-is-not-rocm", torch_is_not_rocm},
    {"torch-is-absent", torch_is_absent},
    {"build-torch-is-rocm", build_torch_is_rocm},
    {"rocm-is-absent", rocm_is_absent},
    {"rocm-was-found", rocm_was_found},
    {"torch-rocm-major-differs", torch_rocm_major_differs},
    {"several-rocm-paths", several_rocm_paths},
    {"name-changed-in-hip", name_changed_in_hip},
    {"name-added-to-hip", name_added_to_hip},
    {"hip-change-is-listed", hip_change_is_listed},
    {"newer-than-rocm", has_age_in_rocm<Age::too_new>},
    {"gone-from-rocm", has_age_in_rocm<Age::gone>},
    {"known-to-rocm", has_age_in_rocm<Age::current>},
    {"newer-than-torch", has_age_in_torch<Age::too_new>},
    {"gone-from-torch", has_age_in_torch<Age::gone>},
    {"companion-label-differs", companion_label_differs},
    {"gpu-is-not-a-target", gpu_is_not_a_target},
    {"gpu-is-integrated", gpu_is_integrated},
    {"gpu-needs-override", gpu_needs_override},
    {"newer-torch-maps-name", newer_torch_maps_name},
    {"header-is-vendored", header_is_vendored},
    {"rejected-target-exists", rejected_target_exists},
    {"integrated-beside-discrete", integrated_beside_discrete},
    {"override-is-set", override_is_set},
    {"override-is-unsuitable", override_is_unsuitable},
    {"visibility-may-hide-all", visibility_may_hide_all},
}};

}  // namespace

LogCondition find_log_condition(std::string_view name) {
  const auto* found = std::ranges::find_if(conditions, [&](const auto& entry) { return entry.first == name; });
  return found == conditions.end() ? nullptr : found->second;
}

}  // namespace rocmcheck
