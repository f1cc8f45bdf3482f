#include "plan/routes.hpp"
#include "plan/writer.hpp"
#include "util/paths.hpp"

namespace rocmcheck {

// An editable install goes on needing its sources, and a tool with a lock file would record the copy's path.
bool can_build_from_copy(const Context& context, const Forecast& asked) {
  const auto& facts = context.facts;
  const auto manifest = facts.preflight ? facts.preflight->manifest : std::nullopt;
  const bool is_locked =
      facts.project || (manifest && (manifest->tool == ProjectTool::poetry || manifest->tool == ProjectTool::pixi));
  return asked.target.kind == TargetKind::folder && asked.scan != nullptr && !asked.scan->place_for_copy.empty() &&
         !asked.target.editable && !is_locked;
}

void take_patched_copy(const Context& context, const Forecast& asked, SourceChoice& choice) {
  const auto folder = normal_path(asked.scan->path);
  // Beside the folder, or below copies of the folders above it, a source still finds "../common/x.h".
  const auto copy =
      context.work_folder ? *context.work_folder + "/patched" + folder : std::string(asked.scan->place_for_copy);
  Strings words{"port"};
  const auto wanted = processors_of(wanted_targets(context, asked));
  if (context.facts.targets.archs.empty() && !wanted.empty()) {
    append(words, Strings{"--arch", join(wanted, ",")});
  }
  for (const auto& selector : context.ignored) {
    append(words, Strings{"--ignore", selector});
  }
  append(words, Strings{"--into", copy, folder});
  choice.before.push_back({.kind = StepKind::patch,
                           .words = own_command(context.facts, words, context.environment.python),
                           .subject = asked.subject()});
  const auto& extras = asked.target.extras;
  choice.target.requirement = extras.empty() ? copy : fmt::format("{}[{}]", copy, join(extras, ","));
  choice.differs = choice.patched = true;
  choice.summary = "Build it from a copy that `port` has patched, and has checked with the compiler.";
}

}  // namespace rocmcheck
