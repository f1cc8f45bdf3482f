#pragma once

#include <exception>
#include <string>

#include "device/hip_abi.hpp"
#include "device/library.hpp"

namespace rocmcheck::device {

// A loaded HIP runtime.
class Runtime {
 public:
  explicit Runtime(const std::string& path) : library_(path) {}

  // Calls the named function, and throws a Failure with HIP's name for any error.
  template <typename Function, typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    require_success(name, library_.require<Function>(name)(arguments...));
  }

  // Does nothing while a Failure is on its way: a broken runtime may hang here and hide it.
  template <typename Function>
  void release(const char* name, void* handle) const noexcept {
    auto* const function = library_.find<Function>(name);
    if (function != nullptr && std::uncaught_exceptions() == 0) {
      function(handle);
    }
  }

  [[nodiscard]] int attribute(int attribute, int device) const;
  [[nodiscard]] const Library& library() const { return library_; }

 private:
  void require_success(const char* name, hip::Status status) const;

  Library library_;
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
  [[nodiscard]] void* address() const { return address_; }

 private:
  const Runtime* runtime_;
  size_t size_;
  void* address_ = nullptr;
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
  const Runtime* runtime_;
  hip::Handle handle_ = nullptr;
};

}  // namespace rocmcheck::device
