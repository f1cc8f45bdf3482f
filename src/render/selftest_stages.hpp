#pragma once

#include "model/facts.hpp"
#include "render/style.hpp"

namespace rocmcheck {

// What a stage did, or why it did not: "GPU 0 (MI210, gfx90a): 109 results match the CPU's, 412 GB/s".
std::string describe_stage(const Selftest& selftest, const Stage& stage);

// One line for each stage. Empty if there was no selftest.
std::string render_selftest_stages(const Facts& facts, const TextStyle& style);

}  // namespace rocmcheck
