#pragma once

#include "host/host.hpp"
#include "model/facts/python.hpp"

namespace rocmcheck {

// The environment that --python names: an interpreter, a command on PATH, an environment or a site-packages folder.
Result<Python> named_python(const Host& host, const std::string& name);

// VIRTUAL_ENV, the project's .venv, CONDA_PREFIX, then PATH.
std::optional<Python> default_python(const Host& host);

// The `pip` on PATH, if it installs into another environment than this one.
std::optional<OtherCommand> other_pip(const Host& host, const Python& python);

}  // namespace rocmcheck
