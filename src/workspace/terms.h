#pragma once

#include "bisect/range.h"

/// The search's nouns, which this folder gives a place on disk.
namespace regress::workspace {

using bisect::BuildRecord;
using bisect::ends_of;
using bisect::Gap;
using bisect::Measurer;
using bisect::Observer;
using bisect::packages_slot;
using bisect::prebuilt_slot;
using bisect::Range;
using bisect::RangeState;
using bisect::Records;
using bisect::Revision;
using bisect::Round;
using bisect::RunRecord;
using bisect::SearchOptions;
using bisect::Selection;
using bisect::Sides;
using bisect::value_slot;

} // namespace regress::workspace
