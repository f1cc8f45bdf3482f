#pragma once

#include "knowledge/packages.hpp"
#include "model/facts/install_target.hpp"

namespace rocmcheck {

// Null for a target that has none.
const Profile* profile_of(const Knowledge& knowledge, const InstallTarget& target);

// Which rows of its profile hold for a target. For a range of versions, that is the newest that the profile can tell.
Release release_of(const Profile* profile, const InstallTarget& target);

// Every variable that some row of the profile names.
Strings variables_read_by(const Profile& profile);

}  // namespace rocmcheck
