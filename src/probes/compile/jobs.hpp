#pragma once

#include "formats/setup_script.hpp"
#include "host/host.hpp"
#include "host/temporary_folder.hpp"
#include "knowledge/knowledge.hpp"
#include "probes/compile/compile_check.hpp"
#include "probes/compiler.hpp"
#include "probes/source/toolkit.hpp"

namespace rocmcheck::compile {

// One pass of a compiler over one source, or a question about the flags alone.
struct Job {
  std::string source;    // It is empty when the compiler is only asked whether it takes the flags.
  std::size_t unit = 0;  // The passes over one source with one set of flags share this number.
  std::string key;       // The same for the unit, in any check of this copy.
  bool built = true;     // The build surely compiles this source.
  bool exact = true;     // All of its flags and include folders are known.
  ProcessRequest request;
  std::optional<std::size_t> prelude;  // The index of the one that it can start from.
};

// A header of torch's that hipcc parses once, for several sources.
struct Prelude {
  ProcessRequest request;
  Strings options;  // These have hipcc start from the result.
};

struct Jobs {
  // The questions about flags come first, then the sources from the one that is most likely to fail.
  std::vector<Job> jobs;
  std::vector<Prelude> preludes;
  std::size_t units = 0;
  bool exact = true;  // Every source has its jobs, with all of its flags.
};

// The units that need not be compiled again, each with its source. A source's own name stands for all of its units.
using Answered = std::map<std::string, std::string>;

// What the jobs are made from.
struct Workshop {
  const Host& host;
  const Knowledge& knowledge;
  const Facts& facts;
  const CompileRequest& request;
  const ProjectFiles& tree;
  const BuildSetting& setting;
  const source::Toolkit& toolkit;
  const TemporaryFolder& folder;
  std::string copy;                              // The project's copy, below `folder`.
  std::map<std::string, std::string> converted;  // The file that hipify made of each source that it changed.
  Answered* answered = nullptr;                  // For a copy that is checked again and again.
  // For `port`, these patterns of warnings in the project's own code fail a source too. The code would go wrong when
  // run.
  Strings fatal_warnings;

  bool has_copy_of(const std::string& file) const { return host.is_file(folder.path() + "/" + copy + "/" + file); }
};

Jobs list_jobs(const Workshop& shop, Compiler& compiler, const BuildPlan& plan, const SourceScan& scan);

// The flags of a setup.py, divided by what may safely be done with them. Any that is in none of these is left out.
struct SortedFlags {
  Strings parsing;     // These are passed on.
  Strings targets;     // These are the --offload-arch options.
  Strings others;      // The compiler's driver is only asked whether it knows these.
  std::string macros;  // These would not survive hipcc's shell, so they are defined in a header.
  bool exact = true;   // None that could matter is unknown or left out.
};

SortedFlags sort_flags(const Knowledge& knowledge, const CompileFlags& flags);

// Runs the jobs until a source that the build compiles fails, and counts them in `check`. The error is for a compiler
// that gave no answer.
Result<void> run_jobs(const Workshop& shop, const Jobs& jobs, CompileCheck& check);

// Converts the copy with torch's hipify and runs the plan's jobs. The result goes into scan.compile.
Result<void> check_plan(Workshop& shop, Compiler& compiler, const BuildPlan& plan, SourceScan& scan);

// Copies what a compiler could read of a project's folder or sdist, and returns the copy's path below `folder`.
// The copy holds no link, so nothing that is written in it can reach the project. What lies beside and above the
// project is linked beside and above the copy, for sources that include "../common/x.h".
Result<std::string> copy_sources(const Host& host, const Knowledge& knowledge, const std::string& project,
                                 const TemporaryFolder& folder);

// Makes those links, in the three folders above a copy. These must be rocmcheck's own.
void link_surroundings(const Host& host, std::string project, std::string copy);

}  // namespace rocmcheck::compile
