#pragma once

#include "cli/command.hpp"
#include "cli/settings.hpp"
#include "formats/configuration.hpp"
#include "host/host.hpp"
#include "host/streams.hpp"
#include "knowledge/knowledge.hpp"
#include "model/report.hpp"
#include "render/style.hpp"

namespace rocmcheck {

struct OpenImage;

// All that a command starts from.
struct Session {
  std::string command;
  Arguments arguments;
  Settings settings;
  Knowledge knowledge;
  Host host;    // The judged machine: under --root, with --env.
  Host caller;  // Where the user's own files are, such as rule folders.
  TextStyle style;
  std::optional<Report> saved;             // --from's report. Its facts list what it cannot answer among their gaps.
  std::optional<std::string> work_folder;  // `fix` has one, for the clones and wheels of its plan.
  bool sources_failed = false;             // The build that `fix` tried has shown faults in the sources.
  std::shared_ptr<const OpenImage> image;  // What `host` reads, if that is an image.
  std::optional<Facts> node;               // With --root, --from's report gives only the GPUs and the driver.

  // An error if a read of the image has met damage.
  Result<void> check_image() const;
};

// The session, on this folder or image.
Result<Session> with_root(Session session, const std::string& root);

// Checks the settings against the rule data too: an unknown arch or id is an error with a suggestion.
Result<Session> open_session(const std::string& command, const Arguments& arguments);

TextStyle text_style(const Arguments& arguments, const Host& caller, Stream stream = Stream::output);

// A project's own gate, from rocmcheck.toml or pyproject.toml.

// --config's file, or the nearest one from the working folder up to the top of the repository.
// With none, and for a command that has no gate, every setting is empty.
Result<Configuration> find_configuration(const std::string& command, const Arguments& arguments, const Host& caller);

// Fills the settings that no option gave. A wrong value is an error even so, with its file and line.
Result<void> apply_configuration(const Configuration& configuration, Session& session);

// What is wrong with an arch, or an ID[:SUBJECT], that the rule data does not know.
Result<void> check_arch(const TargetId& arch, const Knowledge& knowledge);
Result<void> check_selector(const std::string& selector, const Knowledge& knowledge);

}  // namespace rocmcheck
