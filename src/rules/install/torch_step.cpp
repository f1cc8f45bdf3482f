#include "rules/install/torch_step.hpp"

#include "model/package_name.hpp"
#include "rules/install/torch_targets.hpp"
#include "rules/requirements.hpp"
#include "rules/torch_fix.hpp"

namespace rocmcheck {
namespace {

using Members = std::vector<const Forecast*>;

// A lock file's pin is what is being corrected.
bool satisfies(const TorchRelease& release, const Members& members) {
  return std::ranges::all_of(members, [&](const Forecast* member) {
    const auto version = version_in(release, member->target.name);
    return !version || member->target.locked || member->target.versions.contains(*version);
  });
}

// A companion that is installed must move with torch.
Strings names_in_step(const Facts& facts, const Members& members) {
  Strings names{"torch"};
  for (const auto* member : members) {
    add_once(names, member->target.name);
  }
  for (const auto& companion : facts.torch ? facts.torch->companions : std::vector<Companion>()) {
    add_once(names, companion.name);
  }
  std::erase_if(names, is_triton);
  return names;
}

Torch torch_of(const TorchRelease& release, const Version& rocm) {
  return {.version = Version::try_parse(release.torch.text() + "+rocm" + rocm.text()).value_or(release.torch),
          .variant = TorchVariant::rocm,
          .rocm_version = rocm};
}

TorchStep step_for_wheel(const Context& context, const WheelChoice& choice, const Members& members) {
  TorchStep step{.index_words = {"--index-url", torch_index_url(context.knowledge, choice.rocm)},
                 .torch = torch_of(*choice.release, choice.rocm),
                 .as_asked = false};
  for (const auto& name : names_in_step(context.facts, members)) {
    if (const auto version = version_in(*choice.release, name)) {
      step.requirements.push_back(fmt::format("{}=={}+rocm{}", name, version->text(), choice.rocm.text()));
    }
  }
  return step;
}

std::optional<TorchStep> keeping_installed(const Context& context, const Members& members) {
  const auto& torch = context.facts.torch;
  const auto index = installed_torch_index(context);
  const auto* series = torch ? find_torch_series(context.knowledge, torch->version) : nullptr;
  if (!torch || !index ||
      !satisfies(series != nullptr ? series->release_for(torch->version) : TorchRelease{torch->version}, members)) {
    return std::nullopt;
  }
  TorchStep step{{"torch==" + torch->version.text()}, *index, std::nullopt, false};
  const auto own_triton = stated_requirement(find_package(context.facts.packages, "torch"), is_triton);
  for (const auto* member : members) {
    const auto& name = member->target.name;
    const auto version = series != nullptr ? version_in(series->release_for(torch->version), name) : std::nullopt;
    if (is_triton(name) && own_triton) {
      add_once(step.requirements, own_triton->name + own_triton->versions.text());
    } else if (name != "torch" && !is_triton(name)) {
      add_once(step.requirements, version ? name + "==" + version->text() : name);
    }
  }
  return step;
}

// The wheel that `check` would advise, if it is within the asked ranges, or else the best of those that are.
std::optional<WheelChoice> choose_within(const Context& context, const Members& members) {
  auto best = choose_torch_wheel(context);
  if (!best || satisfies(*best->release, members)) {
    return best;
  }
  const auto system = best->rocm;
  const auto& facts = context.facts;
  const auto merit = [&](const WheelChoice& one) {
    return std::tuple(one.rocm.part(0) == system.part(0), one.release->torch, one.rocm == system, one.rocm);
  };
  std::vector<WheelChoice> choices;
  for (const auto& series : context.knowledge.all<TorchSeries>()) {
    const bool fits_python = !facts.python || !facts.python->version || series.python.contains(*facts.python->version);
    for (const auto& release : series.releases) {
      for (const auto& wheel : fits_python&& satisfies(release, members) ? series.wheels : std::vector<TorchWheel>()) {
        choices.push_back({&release, wheel.rocm});
      }
    }
  }
  return choices.empty() ? best : std::ranges::max(choices, {}, merit);
}

TorchStep corrected(const Context& context, const Members& members) {
  if (auto step = keeping_installed(context, members)) {
    return std::move(*step);
  }
  if (const auto choice = choose_within(context, members)) {
    return step_for_wheel(context, *choice, members);
  }
  TorchStep step{.index_words = {"--index-url", context.knowledge.find<WheelIndex>("amd")->url}, .as_asked = false};
  step.requirements = names_in_step(context.facts, members);
  Strings devices;
  for (const auto& processor : processors_of(context.facts.targets.archs)) {
    devices.push_back("device-" + processor);
  }
  step.requirements.front() += "[" + (devices.empty() ? "device-all" : join(devices, ",")) + "]";
  return step;
}

TorchStep as_asked(const Context& context, const Members& members) {
  TorchStep step;
  for (const auto* member : members) {
    const auto& index = member->index;
    step.requirements.push_back(member->target.requirement);
    if (index.flavour == Flavour::rocm && member->target.kind == TargetKind::name) {
      step.index_words = index_words_for(index);
    }
    const auto rocm = Version::try_parse(pytorch_org_rocm(index.url).value_or(""));
    const auto* release = rocm && !member->kept ? newest_on_index(context, rocm->text(), member->target) : nullptr;
    if (release != nullptr && rocm && member->target.name == "torch") {
      step.torch = torch_of(*release, *rocm);
    }
  }
  return step;
}

}  // namespace

TorchStep plan_torch_step(const Context& context, const std::vector<Forecast>& forecasts) {
  const auto& facts = context.facts;
  Members members;
  bool is_needed = false;
  bool is_fetched = false;
  bool is_faulty = false;
  for (const auto& forecast : forecasts) {
    is_needed = is_needed || forecast.uses_torch() || forecast.target.name == "torch";
    is_fetched = is_fetched || (forecast.target.name == "torch" && !forecast.kept);
    if (is_torch_wheel(context, forecast)) {
      members.push_back(&forecast);
      const auto fault = fault_of_torch_wheel(context, forecast);
      is_faulty =
          is_faulty || (fault && fault->severity == Severity::error && fault->confidence != Confidence::possible);
    }
  }
  const bool lacks_torch = !facts.has_rocm_torch() && facts.observed.torch != Presence::unreadable &&
                           facts.observed.torch != Presence::not_probed;
  if (is_faulty || (is_needed && lacks_torch && !is_fetched)) {
    return corrected(context, members);
  }
  const bool all_kept = std::ranges::all_of(members, [](const Forecast* member) { return member->kept.has_value(); });
  return all_kept && members.size() < forecasts.size() ? TorchStep() : as_asked(context, members);
}

TorchStep torch_step_to_lock(const Context& context) {
  return corrected(context, {});
}

}  // namespace rocmcheck
