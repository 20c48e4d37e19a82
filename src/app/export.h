#pragma once

#include "app/history_source.h"
#include "report/export.h"

namespace regress::app {

/// Writes the runs that are named, or without names all but the bad ones, to a file or else to standard output.
void export_runs(const HistorySource& source, const std::vector<std::string>& names, report::Export form,
                 const std::string& out);

} // namespace regress::app
