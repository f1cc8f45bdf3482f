#pragma once

#include "knowledge/diagnoses.hpp"
#include "rules/logs/scene.hpp"

namespace rocmcheck {

// A diagnosis that holds for one line.
struct Candidate {
  const Diagnosis* diagnosis = nullptr;
  Sighting line;
  std::vector<Sighting> support;
  LogValues values;
  Confidence confidence = Confidence::possible;
};

// For each line, its best diagnosis, or all that fit where the log cannot decide. The likeliest root cause is first.
std::vector<Candidate> find_candidates(const Scene& scene);

}  // namespace rocmcheck
