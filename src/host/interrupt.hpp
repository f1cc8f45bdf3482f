#pragma once

namespace rocmcheck {

// While one lives, SIGINT, SIGTERM, SIGHUP and SIGQUIT are noted instead of ending the program, so that children can be
// stopped and temporary files removed. The outermost guard then ends the program by that signal.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();
};

bool was_interrupted();

}  // namespace rocmcheck
