#include "plan/package_choice.hpp"

#include <set>

#include "plan/profile_age.hpp"
#include "plan/torch_wheels.hpp"

namespace rocmcheck {
namespace {

// A repair has to replace the copy that is there, with something that can differ from it.
Recipe recipe_for_request(const Context& context, const InstallCommand& command, const PackageRequest& request,
                          const Forecast& asked) {
  auto source = choose_source(context, asked, request.is_faulty);
  if (request.shares_torch && brings_torch(context.knowledge, source)) {
    source = source_to_build(context, asked).value_or(source);
  }
  if (!request.repair) {
    return recipe_for(context, command, source);
  }
  const auto& need = *request.repair;
  if (source.prebuilt && asked.profile != nullptr && need.lacks_code) {
    source = source_to_build(context, asked).value_or(source);
  }
  auto recipe = recipe_for(context, command, source);
  const bool is_installed =
      recipe.forecast.installed != nullptr || (need.is_installed && source.target.name == need.package.name);
  recipe.reinstall = is_installed && !brings_torch(context.knowledge, source);
  recipe.forecast.is_assumed = false;
  recipe.no_deps = recipe.no_deps || recipe.reinstall;
  return recipe;
}

// The request cut off below each version at which its profile's support changes, the newest first.
std::vector<InstallTarget> older_releases(const Forecast& asked) {
  const auto& target = asked.target;
  std::set<Version, std::greater<>> bounds;
  for (const auto& row : asked.profile != nullptr && target.kind == TargetKind::name && !target.version
                             ? asked.profile->support
                             : std::vector<Support>()) {
    const auto named = row.versions.bounds();
    bounds.insert(named.begin(), named.end());
  }
  std::vector<InstallTarget> targets;
  for (const auto& bound : bounds) {
    const auto clause = fmt::format("{}<{}", target.versions.is_everything() ? "" : ",", bound.text());
    auto older = target;
    older.versions = VersionRange::parse(target.versions.text() + clause).value_or(target.versions);
    older.requirement += clause;
    if (release_of(asked.profile, older).version) {
      targets.push_back(std::move(older));
    }
  }
  return targets;
}

// A row that is silent on a version is no evidence that the release does with less.
bool states_each(const Support& support, const std::vector<Limit>& limits) {
  return support.rocm && std::ranges::none_of(limits, [&](const Limit& limit) {
           if (limit.cause == Cause::rocm_too_old) {
             return support.rocm_versions.is_everything();
           }
           return (limit.cause == Cause::wheel_python_mismatch ? support.python_versions : support.torch_versions)
               .is_everything();
         });
}

// A route that leads to another version than the one asked for is no route.
std::optional<Limit> dropped_version(const PackageRequest& request, const Recipe& recipe) {
  const auto& asked = request.asked;
  const auto& range = asked.target.versions;
  const auto& given = recipe.forecast;
  if (request.repair || !recipe.source.differs || !asked.support.rocm || given.profile == nullptr ||
      given.profile != asked.profile) {
    return std::nullopt;
  }
  const auto newest =
      given.release.origin == ReleaseOrigin::git && given.profile->head ? given.profile->head : given.profile->latest;
  const auto version = given.release.version ? given.release.version : newest;
  // A head can only have grown since it was read.
  if (!version || (!given.release.version && is_open_ended(range)) || range.contains(*version) ||
      is_asked_for(asked.target, version->release())) {
    return std::nullopt;
  }
  return Limit{.package = asked.subject(), .needed = range.text(), .found = *version, .is_on_request = true};
}

}  // namespace

bool is_in_torch_set(const Context& context, const PackageRequest& request) {
  return is_torch_wheel(context, request.asked) && !(request.repair && request.repair->lacks_code);
}

std::optional<PackageChoice> choose_package(const Context& context, const InstallCommand& command,
                                            const PackageRequest& request) {
  const auto& asked = request.asked;
  PackageChoice choice{recipe_for_request(context, command, request, asked)};
  const auto& source = choice.recipe.source;
  if (!source.differs && request.is_faulty && asked.target.kind == TargetKind::wheel) {
    return std::nullopt;
  }
  const bool is_same_tree = source.before.empty() && source.target.path == asked.target.path;
  choice.recipe.forecast.scan = is_same_tree ? asked.scan : nullptr;
  if (is_same_tree && request.needs_patch) {
    take_patched_copy(context, asked, choice.recipe.source);
  }
  choice.unmet = request.is_met ? std::vector<Limit>() : unmet_limits(context, choice.recipe);
  if (const auto limit = request.is_met ? std::nullopt : dropped_version(request, choice.recipe);
      limit && !context.ignores(limit->cause, asked.subject())) {
    // A pin in a project's file records what was tried, so it gives way, and that is reported.
    const bool is_pin = !asked.target.listed_in.empty() && asked.target.versions.pinned();
    (is_pin ? choice.avoided : choice.unmet).push_back(*limit);
    return choice;
  }
  for (const auto& target : choice.unmet.empty() ? std::vector<InstallTarget>() : older_releases(asked)) {
    const auto older = forecast_of(context, command, target);
    auto recipe = recipe_for_request(context, command, request, older);
    const bool is_that_release = recipe.source.target.requirement == target.requirement;
    if (is_that_release && states_each(older.support, choice.unmet) && unmet_limits(context, recipe).empty()) {
      recipe.source.differs = true;
      recipe.source.summary = fmt::format("Take {}, which suits this machine.", target.requirement);
      return PackageChoice{std::move(recipe), {}, choice.unmet};
    }
  }
  return choice;
}

}  // namespace rocmcheck
