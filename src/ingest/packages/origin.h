#pragma once

#include "ingest/packages/lists.h"

namespace regress::ingest::packages {

/// Where a package comes from, if not from an index.
struct Origin {
    std::string address; ///< as pip, uv, Cargo or npm write it, or a path. It may hold what the other fields do.
    std::string system;  ///< of version control, such as `git`
    std::string commit;
    std::string subdirectory;
    std::string sha256;
};

/// What stands for the package's version: an address that pip can install, and that holds no secret, since lists go
/// into issues. A file on the machine that wrote the list gives the version in its name, and a folder gives nothing.
[[nodiscard]] std::string version_from(Origin origin);

/// The name and version in the name of a wheel, a source archive or a conda package; nothing for any other address.
[[nodiscard]] Entry entry_of_file(std::string_view address);

/// The value of `name=` in an address's query or fragment.
[[nodiscard]] std::string parameter_of(std::string_view address, std::string_view name);

} // namespace regress::ingest::packages
