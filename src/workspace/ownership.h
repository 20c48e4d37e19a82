#pragma once

#include "support/files.h"

/// Which folders this program may write in and clear.
namespace regress::workspace {

// Says why kept builds were given up, so that a later process does not take them up again.
constexpr const char* shared_builds_file = "shared-builds";

/// Makes a folder a work folder, and locks it. Throws if another process has it, or if it holds anything and is not
/// one already.
[[nodiscard]] FileDescriptor claim_folder(const fs::path& folder);

/// Deletes the measurements and checkouts of a folder that has been claimed.
void clear_folder(const fs::path& folder);

/// Notes that the folder's measurements are in a history, so that the next process to take it measures anew.
void mark_spent(const fs::path& folder);
[[nodiscard]] bool is_spent(const fs::path& folder);

/// The `.regress` in `parent`, which holds work folders by default and is hidden from git.
[[nodiscard]] fs::path home_in(const fs::path& parent);

} // namespace regress::workspace
