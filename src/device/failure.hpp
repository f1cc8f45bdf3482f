#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace rocmcheck::device {

// A call that failed. It ends the helper, which reports it as an `error` record.
class Failure : public std::runtime_error {
 public:
  Failure(std::string call, const std::string& message, int code = 0)
      : std::runtime_error(message), call_(std::move(call)), code_(code) {}

  [[nodiscard]] const std::string& call() const { return call_; }
  // The library's own status, or 0 where it has none.
  [[nodiscard]] int code() const { return code_; }

 private:
  std::string call_;
  int code_;
};

}  // namespace rocmcheck::device
