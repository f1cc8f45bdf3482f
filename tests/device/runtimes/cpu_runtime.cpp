// A stand-in libamdhip64 that runs the kernels on the CPU. It loads only a real AMD code object for
// the device's processor, and then runs the same source as compiled in cpu_kernels.cpp.
//
//   TEST_HIP_DEVICES       processors, separated by commas; device N is at PCI bus N + 1
//   TEST_HIP_FAULT         a fault's name, or FUNCTION=CODE for an error
//   TEST_HIP_FAULT_DEVICE  the one device that has the fault; all by default

#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <vector>

#include "cpu_device.hpp"
#include "exports.hpp"

namespace {

using Clock = std::chrono::steady_clock;

// As much as a default run may use.
constexpr size_t device_memory = size_t{256} << 20;
constexpr hip::Status error_out_of_memory = 2;
constexpr hip::Status error_invalid_device = 101;
constexpr hip::Status error_invalid_image = 200;
constexpr hip::Status error_no_binary = 209;
constexpr hip::Status error_not_found = 500;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> read_devices() {
  std::vector<std::string> devices;
  std::istringstream list(variable("TEST_HIP_DEVICES"));
  for (std::string device; std::getline(list, device, ',');) {
    devices.push_back(device);
  }
  return devices;
}

struct State {
  std::vector<std::string> devices = read_devices();
  std::string fault = variable("TEST_HIP_FAULT");
  int device = 0;
  size_t allocated = 0;
  std::map<void*, std::vector<char>> allocations;
};

State& state() {
  static State instance;
  return instance;
}

const std::string& processor(int device) {
  return state().devices.at(static_cast<size_t>(device));
}
int wavefront_size(int device) {
  return processor(device).starts_with("gfx9") ? 64 : 32;
}

hip::Status injected(const std::string& function) {
  const std::string& fault = state().fault;
  return fault.starts_with(function + "=") ? std::stoi(fault.substr(function.size() + 1)) : 0;
}

DeviceProperties properties(int device) {
  const std::string modes = wavefront_size(device) == 64 ? ":sramecc+:xnack-" : "";
  return {.name = "CPU stand-in", .arch = processor(device) + modes, .memory = device_memory};
}

void misbehave_in_kernel(void** arguments) {
  if (cpu_hip::has_fault("memory-fault")) {
    (void)std::fputs(
        "Memory access fault by GPU node-1 (Agent handle: 0x1000) on address 0x2000. "
        "Reason: Page not present or supervisor privilege.\n",
        stderr);
    std::abort();
  }
  if (cpu_hip::has_fault("crash")) {
    (void)std::raise(SIGSEGV);
  }
  if (cpu_hip::has_fault("exit")) {
    _exit(0);
  }
  while (cpu_hip::has_fault("hang")) {
    pause();
  }
  if (cpu_hip::has_fault("overrun")) {
    state().allocations.at(*static_cast<void**>(arguments[2])).back() = 0;
  }
}

}  // namespace

bool cpu_hip::has_fault(std::string_view name) {
  return state().fault == name;
}

hip::Status hipRuntimeGetVersion(int* version) {
  // Real runtimes print to standard output too, which must not disturb the helper's records.
  std::puts("done");
  *version = (TEST_HIP_MAJOR * 10'000'000) + 241'134;
  return hip::success;
}

const char* hipGetErrorName(hip::Status status) {
  static const std::map<int, const char*> names{{2, "hipErrorOutOfMemory"},      {35, "hipErrorInsufficientDriver"},
                                                {100, "hipErrorNoDevice"},       {101, "hipErrorInvalidDevice"},
                                                {200, "hipErrorInvalidImage"},   {209, "hipErrorNoBinaryForGpu"},
                                                {401, "hipErrorIllegalState"},   {500, "hipErrorNotFound"},
                                                {700, "hipErrorIllegalAddress"}, {719, "hipErrorLaunchFailure"}};
  return names.contains(status) ? names.at(status) : "hipErrorUnknown";
}

hip::Status hipGetDeviceCount(int* count) {
  *count = static_cast<int>(state().devices.size());
  return *count == 0 ? hip::error_no_device : injected("hipGetDeviceCount");
}

hip::Status hipGetDeviceProperties(void* out, int device) {
  fill(out, hip::properties_r0000, properties(device));
  return hip::success;
}

#if TEST_HIP_MAJOR >= 6
hip::Status hipGetDevicePropertiesR0600(void* out, int device) {
  fill(out, hip::properties_r0600, properties(device));
  return hip::success;
}
#endif

hip::Status hipDeviceGetAttribute(int* value, int attribute, int device) {
  if (device < 0 || static_cast<size_t>(device) >= state().devices.size()) {
    return error_invalid_device;
  }
  const bool integrated = processor(device) == "gfx1036";
  *value = attribute == hip::attribute_wavefront_size ? wavefront_size(device) : int{integrated};
  return hip::success;
}

hip::Status hipDeviceGetPCIBusId(char* address, int capacity, int device) {
  (void)std::snprintf(address, static_cast<size_t>(capacity), "0000:%02x:00.0", static_cast<unsigned>(device + 1));
  return hip::success;
}

hip::Status hipSetDevice(int device) {
  state().device = device;
  const std::string faulty = variable("TEST_HIP_FAULT_DEVICE");
  if (!faulty.empty() && std::stoi(faulty) != device) {
    state().fault.clear();
  }
  return injected("hipSetDevice");
}

hip::Status hipDeviceSynchronize() {
  return injected("hipDeviceSynchronize");
}

hip::Status hipMalloc(void** memory, size_t size) {
  if (size > device_memory - state().allocated) {
    return error_out_of_memory;
  }
  std::vector<char> bytes(size);
  *memory = bytes.data();
  state().allocations.emplace(*memory, std::move(bytes));
  state().allocated += size;
  return injected("hipMalloc");
}

hip::Status hipFree(void* memory) {
  state().allocated -= state().allocations.extract(memory).mapped().size();
  return hip::success;
}

hip::Status hipMemset(void* memory, int byte, size_t size) {
  std::memset(memory, byte, size);
  return hip::success;
}

hip::Status hipMemcpy(void* to, const void* from, size_t size, int /*direction*/) {
  std::memcpy(to, from, size);
  return hip::success;
}

hip::Status hipModuleLoadData(hip::Handle* module, const void* image) {
  static const std::map<std::string, unsigned> machines{
      {"gfx908", 0x30}, {"gfx90a", 0x3f}, {"gfx942", 0x4c}, {"gfx1030", 0x36}, {"gfx1036", 0x45}};
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  constexpr Elf64_Half amdgpu = 224;
  if (header.e_machine != amdgpu || header.e_type != ET_DYN) {
    return error_invalid_image;
  }
  if ((header.e_flags & 0xffU) != machines.at(processor(state().device))) {
    return error_no_binary;
  }
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&state), &self);
  *module = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return injected("hipModuleLoadData");
}

hip::Status hipModuleGetFunction(hip::Handle* function, hip::Handle module, const char* name) {
  *function = dlsym(module, name);
  return *function != nullptr ? hip::success : error_not_found;
}

hip::Status hipModuleLaunchKernel(hip::Handle function, unsigned blocks, unsigned /*grid_y*/, unsigned /*grid_z*/,
                                  unsigned block_size, unsigned /*block_y*/, unsigned /*block_z*/,
                                  unsigned /*shared_bytes*/, hip::Handle /*stream*/, void** arguments,
                                  void** /*extra*/) {
  misbehave_in_kernel(arguments);
  Dl_info symbol;
  dladdr(function, &symbol);
  cpu_hip::run({
      .kernel = reinterpret_cast<cpu_hip::Kernel*>(function),
      .arguments = arguments,
      .blocks = blocks,
      .block_size = block_size,
      .wavefront_size = cpu_hip::has_fault("wave32-code") ? 32 : wavefront_size(state().device),
      .in_lockstep = std::string_view(symbol.dli_sname).starts_with("segment"),
  });
  return injected("hipModuleLaunchKernel");
}

hip::Status hipEventCreate(hip::Handle* event) {
  return hipMalloc(event, sizeof(Clock::time_point));
}
hip::Status hipEventDestroy(hip::Handle event) {
  return hipFree(event);
}
hip::Status hipEventSynchronize(hip::Handle /*event*/) {
  return hip::success;
}

hip::Status hipEventRecord(hip::Handle event, hip::Handle /*stream*/) {
  *static_cast<Clock::time_point*>(event) = Clock::now();
  return hip::success;
}

hip::Status hipEventElapsedTime(float* milliseconds, hip::Handle start, hip::Handle stop) {
  const auto elapsed = *static_cast<Clock::time_point*>(stop) - *static_cast<Clock::time_point*>(start);
  *milliseconds = std::chrono::duration<float, std::milli>(elapsed).count();
  return hip::success;
}
