#pragma once

#include <string>

namespace regress::ingest {

/// What a harness printed, without what terminals and CI systems add to it: colour codes, carriage returns, and a
/// timestamp before each line. Refuses binary data.
void clean_text(std::string& bytes);

} // namespace regress::ingest
