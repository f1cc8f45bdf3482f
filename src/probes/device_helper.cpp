#include "probes/device_helper.hpp"

#include "util/paths.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t kept_lines = 20;
constexpr std::size_t kept_line_length = 500;

std::vector<Text> last_lines(std::string_view messages) {
  const auto lines = split_any(messages, "\r\n");
  std::vector<Text> kept;
  for (std::size_t i = lines.size() - std::min(lines.size(), kept_lines); i < lines.size(); ++i) {
    kept.emplace_back(without_credentials(lines[i]).substr(0, kept_line_length));
  }
  return kept;
}

ChildFailure how_it_ended(const ProcessResult& result, const ProcessRequest& request) {
  if (result.timed_out) {
    return {.time_limit_seconds = std::chrono::ceil<std::chrono::seconds>(request.time_limit).count()};
  }
  if (result.signal) {
    return {.signal = signal_name(*result.signal)};
  }
  return {.exit_status = result.exit_status};
}

void add_details(ChildFailure& failure, const std::vector<HelperRecord>& records) {
  for (const auto& record : records) {
    if (record.kind == "step") {
      failure.step = record.text("name");
    } else if (record.kind == "error") {
      failure.call = record.text("call");
      failure.message = without_credentials(record.text("message").value_or(""));
      if (const auto code = record.signed_number("code").value_or(0); code != 0) {
        failure.code = static_cast<int>(code);
      }
    } else if (const auto difference = record.text("difference")) {
      failure.wrong_results.emplace_back(record.text("name").value_or("") + ": " + *difference);
    }
  }
}

// Starts the answer: its time, and its failure if the program could not be started.
std::optional<ProcessResult> run_timed(const Host& host, const ProcessRequest& request, ChildAnswer& answer) {
  const auto start = std::chrono::steady_clock::now();
  auto result = run_process(host, request);
  answer.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (!result) {
    answer.failure = {.message = result.error().message};
    return std::nullopt;
  }
  return std::move(*result);
}

}  // namespace

Result<std::string> find_device_helper(const Host& host) {
  const auto program = host.real_path("/proc/self/exe");
  if (!program) {
    return fail("cannot find rocmcheck-device: " + program.error().message);
  }
  const auto beside = join_path(parent_path(*program), "rocmcheck-device");
  const auto installed = normal_path(join_path(parent_path(*program), "../libexec/rocmcheck/rocmcheck-device"));
  for (const auto& candidate : {beside, installed}) {
    if (host.is_program(candidate)) {
      return candidate;
    }
  }
  return fail(fmt::format("rocmcheck is installed without its helper: neither {} nor {} is there", beside, installed));
}

ChildAnswer ask_for_records(const Host& host, const ProcessRequest& request) {
  ChildAnswer answer;
  auto result = run_timed(host, request, answer);
  if (!result) {
    return answer;
  }
  answer.records = parse_helper_records(result->output);
  answer.messages = std::move(result->errors);
  const bool is_complete = result->succeeded() && !answer.records.empty() && answer.records.back().kind == "done";
  ChildFailure failure = is_complete ? ChildFailure() : how_it_ended(*result, request);
  add_details(failure, answer.records);
  if (is_complete) {
    failure.step.reset();
  }
  if (!is_complete || !failure.wrong_results.empty()) {
    failure.output = last_lines(answer.messages);
    answer.failure = std::move(failure);
  }
  return answer;
}

ChildAnswer run_tool(const Host& host, const ProcessRequest& request) {
  ChildAnswer answer;
  if (const auto result = run_timed(host, request, answer)) {
    answer.messages = result->output + result->errors;
    if (!result->succeeded()) {
      answer.failure = how_it_ended(*result, request);
      answer.failure->output = last_lines(answer.messages);
    }
  }
  return answer;
}

}  // namespace rocmcheck
