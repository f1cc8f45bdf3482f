#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace rocmcheck::device {

// A call that failed. It ends the helper, which reports it as an `error` record.
class Failure : public std::runtime_error {
public:
  Failure(std::string call, const std::string& message, int code = 0)
      : std::runtime_error(message), m_call(std::move(call)), m_code(code) {}

  [[nodiscard]] const std::string& call() const { return m_call; }
  // The library's own status, or 0 where it has none.
  [[nodiscard]] int code() const { return m_code; }

private:
  std::string m_call;
  int m_code;
};

} // namespace rocmcheck::device
