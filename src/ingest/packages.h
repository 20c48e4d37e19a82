#pragma once

#include "model/packages.h"
#include "support/files.h"

namespace regress::ingest {

/// The versions, by name, in what `pip freeze`, `pip list`, `conda list` or `conda env export` printed, or in a lock
/// file. Packages that are installed from a folder are left out. Throws if the file has text, but lists none.
[[nodiscard]] PackageList read_packages(const fs::path& file);

} // namespace regress::ingest
