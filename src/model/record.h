#pragma once

#include <cstdint>
#include <string>

namespace regress {

/// Microseconds since 1970, but always past every record that its author had, whatever the clock says.
using Stamp = std::int64_t;

/// One immutable change to a history: what holds of one subject. Of the records of a subject only the latest counts,
/// so a history depends on its set of records and not on their order of arrival.
struct Record {
    std::string kind;
    std::string subject;
    std::string body; ///< JSON; empty in one that only takes back what it replaces
    Stamp stamp = 0;
    std::string replaces; ///< the digest of the subject's record that its author had
    std::string digest;   ///< of all the above
};

} // namespace regress
