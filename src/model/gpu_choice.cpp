#include "model/gpu_choice.hpp"

namespace rocmcheck {

GpuList visible_gpus(const Facts& facts) {
  GpuList visible;
  for (const auto& gpu : facts.gpus) {
    if (gpu.visible) {
      visible.push_back(&gpu);
    }
  }
  std::ranges::sort(visible, {}, [](const Gpu* gpu) { return std::pair(gpu->device_index, gpu); });
  return visible;
}

GpuList wanted_gpus(const Facts& facts) {
  auto gpus = visible_gpus(facts);
  if (!std::ranges::all_of(gpus, &Gpu::integrated)) {
    std::erase_if(gpus, [](const Gpu* gpu) { return gpu->integrated; });
  }
  return gpus;
}

std::string runtime_processor(const Gpu& gpu) {
  return gpu.target ? gpu.target->processor : gpu.arch.value_or("");
}

std::optional<Version> runtime_hip_version(const Facts& facts) {
  const auto* loader = facts.machine.route(RocmUser::loader);
  if (loader != nullptr && loader->hip_version) {
    return loader->hip_version;
  }
  return facts.torch ? facts.torch->hip_version : std::nullopt;
}

}  // namespace rocmcheck
