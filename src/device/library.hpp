#pragma once

#include <string>

namespace rocmcheck::device {

// A shared library. It is never closed: GPU runtimes keep threads that run its code.
class Library {
 public:
  // Throws a Failure with the loader's message.
  explicit Library(const std::string& path);

  // Null where the library lacks the function.
  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(find_address(name));
  }

  // Throws a Failure where the library lacks the function.
  template <typename Function>
  [[nodiscard]] Function* require(const char* name) const {
    return reinterpret_cast<Function*>(require_address(name));
  }

  // The file that the loader chose.
  [[nodiscard]] std::string path() const;

 private:
  [[nodiscard]] void* find_address(const char* name) const;
  [[nodiscard]] void* require_address(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace rocmcheck::device
