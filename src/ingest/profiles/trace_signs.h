#pragma once

#include "model/profile.h"

namespace regress::ingest::trace {

/// A row for each `Mechanism`, even one that is absent: how often the trace shows it, and the time of all that it can
/// make slower or faster. It is read from the whole trace, since a night's summary drops the cheap calls that show it.
[[nodiscard]] Costs signs_of(const Profile& trace);

} // namespace regress::ingest::trace
