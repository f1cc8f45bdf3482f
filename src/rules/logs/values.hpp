#pragma once

#include "knowledge/components.hpp"
#include "rules/logs/candidates.hpp"

namespace rocmcheck {

// The part of ROCm that the line misses, or null.
const Component* missing_component(const Scene& scene, const Sighting& line);

// All that the candidate's placeholders can name: its conditions' values, its signals' captures, then the scene's.
LogValues values_for(const Scene& scene, const Candidate& candidate);

// Fills {name} and {name|fallback} in a sentence. A name with neither stays as <name>.
std::string fill_sentence(std::string_view sentence, const LogValues& values);

std::string subject_of(const Candidate& candidate, const LogValues& values);

// A command that can be pasted, or nothing if a value is unknown or not a plain word.
// A first word of {pip} stands for the environment's installer, and takes `install` or `uninstall`.
std::optional<std::string> fill_command(const Facts& facts, const Strings& words, const LogValues& values);

}  // namespace rocmcheck
