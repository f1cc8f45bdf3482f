#include "cli/survey.hpp"

#include "knowledge/redaction.hpp"
#include "probes/files.hpp"
#include "probes/image/image.hpp"
#include "probes/install/uv_project.hpp"
#include "probes/machine/devices.hpp"
#include "probes/survey.hpp"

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

// The variables that select GPUs are the only ones whose effect can be worked out without the machine.
// Those of an install command are preflight's to weigh.
Result<void> apply_variables(const Session& session, Facts& facts) {
  const auto* selecting = session.knowledge.find<VariableGroup>("gpu-selection");
  for (const auto& variable : session.settings.variables) {
    if (selecting != nullptr && matches_any_glob(variable.first, selecting->names)) {
      facts.environment[variable.first] = variable.second;
    } else if (includes(session.arguments.all("--env"), variable.first + "=" + variable.second)) {
      return fail(fmt::format("--env {} cannot go with --from, which takes only the variables that select GPUs",
                              variable.first));
    }
  }
  apply_gpu_variables(session.knowledge, facts);
  if (facts.targets.source != TargetSource::option && facts.targets.source != TargetSource::configuration) {
    facts.targets = {};
    choose_default_targets(session.knowledge, facts);
  }
  return {};
}

Result<Facts> saved_facts(const Session& session, const Report& saved) {
  Facts facts = saved.facts;
  apply_request(session.settings, facts);
  const auto applied = session.settings.variables.empty() ? Result<void>() : apply_variables(session, facts);
  return applied.map([&] { return std::move(facts); });
}

// With nothing to look at, every check would pass.
Result<void> check_root_holds_a_machine(const Session& session, const Facts& facts) {
  const auto& machine = facts.machine;
  const bool has_devices =
      !names_in(session.host, "/sys").empty() || session.host.exists("/dev/kfd") || session.host.exists("/dev/dxg");
  if (!session.settings.root || machine.os || machine.kernel || machine.glibc || facts.python || facts.rocm ||
      !machine.rocm_installs.empty() || has_devices) {
    return {};
  }
  return fail(
      fmt::format("--root: {} holds neither a system nor a capture: it has no etc/os-release, sys, Python or ROCm",
                  *session.settings.root));
}

// A container brings all of its software, and gets the kernel and the devices from the node.
void put_on_node(const Session& session, const Facts& node, Facts& facts) {
  std::erase_if(facts.gaps, is_about_devices);
  append(facts.gaps, copies_where(node.gaps, is_about_devices));
  facts.observed.gpus = node.observed.gpus;
  facts.gpus = node.gpus;
  facts.machine.driver = node.machine.driver;
  facts.machine.kernel = node.machine.kernel;
  facts.machine.virtual_machine = node.machine.virtual_machine;
  facts.targets = requested_facts(session).targets;
  // The project's archs say what to build for, and the question here is this node.
  if (facts.targets.source == TargetSource::configuration) {
    facts.targets = {};
    facts.request.build_host = false;
  }
  apply_gpu_variables(session.knowledge, facts);
  choose_default_targets(session.knowledge, facts);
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
  probe_uv_project(host, facts);
  probe_extensions(host, session.knowledge, facts);
  probe_companions(host, session.knowledge, facts);
  probe_machine(host, session.knowledge, session.settings.rocm, facts);
  probe_torch_includes(host, session.knowledge, facts);
  probe_loading(host, session.knowledge, facts);
  probe_runtime(host, facts);
  if (session.node) {
    put_on_node(session, *session.node, facts);
  }
  if (session.image) {
    probe_image(*session.image, facts);
  }
  return check_root_holds_a_machine(session, facts).map([&] { return std::move(facts); });
}

}  // namespace

bool is_about_devices(const Unchecked& gap) {
  return gap.id == "gpus" || gap.id == "device-access" || gap.id == "smi";
}

Facts requested_facts(const Session& session) {
  Facts facts;
  apply_request(session.settings, facts);
  return facts;
}

Result<void> add_logs(const Knowledge& knowledge, const Strings& paths, Facts& facts) {
  for (const auto& path : paths) {
    auto log = read_log(knowledge, path);
    if (!log) {
      return fail(log);
    }
    facts.logs.push_back(std::move(*log));
  }
  return {};
}

Result<Facts> survey(const Session& session) {
  auto facts = session.saved ? saved_facts(session, *session.saved) : probed_facts(session);
  return session.check_image().and_then([&] { return std::move(facts); });
}

}  // namespace rocmcheck
