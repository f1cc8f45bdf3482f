#pragma once

#include "device/hip_abi.hpp"
#include "device/library.hpp"

#include <exception>
#include <string>

namespace rocmcheck::device {

// A loaded HIP runtime.
class Runtime {
public:
  explicit Runtime(const std::string& path) : m_library(path) {}

  // Calls the named function, and throws a Failure with HIP's name for any error.
  template <typename Function, typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    require_success(name, m_library.require<Function>(name)(arguments...));
  }

  // Does nothing while a Failure is on its way: a broken runtime may hang here and hide it.
  template <typename Function> void release(const char* name, void* handle) const noexcept {
    auto* const function = m_library.find<Function>(name);
    if (function != nullptr && std::uncaught_exceptions() == 0) {
      function(handle);
    }
  }

  [[nodiscard]] int attribute(int attribute, int device) const;
  [[nodiscard]] const Library& library() const { return m_library; }

private:
  void require_success(const char* name, hip::Status status) const;

  Library m_library;
};

// Memory on the current device.
class Buffer {
public:
  Buffer(const Runtime& runtime, size_t size);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer& operator=(Buffer&&) = delete;

  void fill(unsigned char byte) const;
  void write(size_t offset, const void* bytes, size_t size) const;
  [[nodiscard]] std::string read() const;
  [[nodiscard]] void* address() const { return m_address; }

private:
  const Runtime* m_runtime;
  size_t m_size;
  void* m_address = nullptr;
};

// A point in time on the current device's default stream.
class Event {
public:
  explicit Event(const Runtime& runtime);
  ~Event();
  Event(const Event&) = delete;
  Event(Event&&) = delete;
  Event& operator=(const Event&) = delete;
  Event& operator=(Event&&) = delete;

  void record() const;
  // Waits for this event.
  [[nodiscard]] float milliseconds_since(const Event& start) const;

private:
  const Runtime* m_runtime;
  hip::Handle m_handle = nullptr;
};

} // namespace rocmcheck::device
