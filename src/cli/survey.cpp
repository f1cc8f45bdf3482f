#include "cli/survey.hpp"

#include "formats/report_file.hpp"
#include "host/streams.hpp"
#include "probes/environment.hpp"
#include "probes/extensions.hpp"
#include "probes/loading.hpp"
#include "probes/machine.hpp"
#include "probes/python.hpp"
#include "probes/torch.hpp"

namespace rocmcheck {
namespace {

void apply_request(const Settings& settings, Facts& facts) {
  facts.request.require_gpu = facts.request.require_gpu || settings.require_gpu;
  for (const auto& name : settings.require_hip) {
    add_once(facts.request.require_hip, name);
  }
  if (!settings.archs.empty()) {
    facts.targets = {settings.archs, TargetSource::option};
    facts.request.build_host = true;
  } else if (!settings.configured_archs.empty() && !settings.from) {
    facts.targets = {settings.configured_archs, TargetSource::configuration};
    facts.request.build_host = true;
  }
}

Result<Facts> saved_facts(const std::string& path, const Settings& settings) {
  const auto text = read_input(path, largest_report);
  if (!text) {
    return fail(text);
  }
  auto report = parse_report(*text, path);
  if (!report) {
    return fail(report);
  }
  apply_request(settings, report->facts);
  return std::move(report->facts);
}

Result<Facts> probed_facts(const Session& session) {
  const auto& host = session.host;
  if (const auto& rocm = session.settings.rocm) {
    if (const auto entries = host.list(*rocm); !entries) {
      return fail("--rocm: " + entries.error().message);
    }
  }
  Facts facts = requested_facts(session);
  probe_environment(host, session.knowledge, facts);
  if (const auto probed = probe_python(host, session.settings.python, facts); !probed) {
    return fail(probed);
  }
  probe_torch(host, facts);
  probe_extensions(host, session.knowledge, facts);
  probe_companions(host, session.knowledge, facts);
  probe_machine(host, session.knowledge, session.settings.rocm, facts);
  probe_loading(host, session.knowledge, facts);
  return facts;
}

}  // namespace

Facts requested_facts(const Session& session) {
  Facts facts;
  apply_request(session.settings, facts);
  return facts;
}

Result<Facts> survey(const Session& session) {
  const auto& from = session.settings.from;
  return from ? saved_facts(*from, session.settings) : probed_facts(session);
}

}  // namespace rocmcheck
