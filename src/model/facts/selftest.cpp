#include "model/facts/selftest.hpp"

namespace rocmcheck {

std::string ChildFailure::summary() const {
  const auto place = step ? " in " + *step : "";
  if (time_limit_seconds) {
    return fmt::format("no answer after {} s{}", *time_limit_seconds, place);
  }
  if (signal) {
    return fmt::format("crashed with {}{}", std::string(*signal), place);
  }
  if (message) {
    return call ? *call + ": " + *message : std::string(*message);
  }
  if (exit_status) {
    return fmt::format("ended with status {}{}", *exit_status, place);
  }
  return counted(wrong_results.size(), "wrong result");
}

}  // namespace rocmcheck
