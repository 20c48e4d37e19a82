#pragma once

#include "model/run.h"

/// What counts as a measurement, whichever reader gave it. A broken run is often a fast one.
namespace regress::ingest {

/// Turns figures that cannot be into failures or gaps, and fails the speed that was measured while requests failed.
/// For the rows of one file, before its repeats are merged.
void discount_broken_rows(std::vector<Measurement>& rows);

/// Fails the speed of a model whose accuracy check failed. That is often in a file of its own.
void discount_inaccurate(std::vector<Measurement>& measurements);

/// Fails what failed in most of its repeats. A history keeps no flaws, so the few that worked would pass for a result.
void discount_mostly_failed(std::vector<Measurement>& measurements);

} // namespace regress::ingest
