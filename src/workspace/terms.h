#pragma once

#include "bisect/line.h"

/// The search's nouns, which this folder gives a place on disk.
namespace regress::workspace {

using bisect::Axis;
using bisect::BuildRecord;
using bisect::Causes;
using bisect::ends_of;
using bisect::Gap;
using bisect::Line;
using bisect::Measurer;
using bisect::Records;
using bisect::Round;
using bisect::RunRecord;
using bisect::Selection;

} // namespace regress::workspace
