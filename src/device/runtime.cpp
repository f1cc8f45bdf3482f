#include "device/runtime.hpp"

#include "device/failure.hpp"

namespace rocmcheck::device {

int Runtime::attribute(int attribute, int device) const {
  int value = 0;
  call<hip::DeviceGetAttribute>("hipDeviceGetAttribute", &value, attribute, device);
  return value;
}

void Runtime::require_success(const char* name, hip::Status status) const {
  if (status == hip::success) {
    return;
  }
  auto* const error_name = m_library.find<hip::GetErrorName>("hipGetErrorName");
  const char* const text = error_name != nullptr ? error_name(status) : nullptr;
  throw Failure(name, text != nullptr ? text : "hipErrorUnknown", status);
}

Buffer::Buffer(const Runtime& runtime, size_t size) : m_runtime(&runtime), m_size(size) {
  runtime.call<hip::Malloc>("hipMalloc", &m_address, size);
}

Buffer::~Buffer() { m_runtime->release<hip::Free>("hipFree", m_address); }

void Buffer::fill(unsigned char byte) const {
  m_runtime->call<hip::Memset>("hipMemset", m_address, byte, m_size);
}

void Buffer::write(size_t offset, const void* bytes, size_t size) const {
  m_runtime->call<hip::Memcpy>("hipMemcpy", static_cast<char*>(m_address) + offset, bytes, size,
                               hip::copy_to_device);
}

std::string Buffer::read() const {
  std::string bytes(m_size, '\0');
  m_runtime->call<hip::Memcpy>("hipMemcpy", bytes.data(), m_address, m_size, hip::copy_to_host);
  return bytes;
}

Event::Event(const Runtime& runtime) : m_runtime(&runtime) {
  runtime.call<hip::EventCreate>("hipEventCreate", &m_handle);
}

Event::~Event() { m_runtime->release<hip::EventDestroy>("hipEventDestroy", m_handle); }

void Event::record() const {
  m_runtime->call<hip::EventRecord>("hipEventRecord", m_handle, nullptr);
}

float Event::milliseconds_since(const Event& start) const {
  m_runtime->call<hip::EventSynchronize>("hipEventSynchronize", m_handle);
  float milliseconds = 0;
  m_runtime->call<hip::EventElapsedTime>("hipEventElapsedTime", &milliseconds, start.m_handle,
                                         m_handle);
  return milliseconds;
}

} // namespace rocmcheck::device
