#include "util/trace.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "util/encoding.hpp"

namespace rocmcheck {
namespace {

std::unique_ptr<spdlog::logger>& logger() {
  static std::unique_ptr<spdlog::logger> instance;
  return instance;
}

}  // namespace

void enable_tracing() {
  logger() = std::make_unique<spdlog::logger>("rocmcheck", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger()->set_pattern("[%T.%f] %v");
}

bool is_tracing() {
  return logger() != nullptr;
}

void write_trace(std::string_view message) {
  logger()->log(spdlog::level::info, printable(message));
}

}  // namespace rocmcheck
