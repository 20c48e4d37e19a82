#include "model/comparison.h"

#include <cmath>
#include <limits>

namespace regress {

double Estimate::loss() const {
    const double size = move.change ? std::abs(std::log1p(*move.change)) : std::numeric_limits<double>::infinity();
    return move.worse ? size : -size;
}

} // namespace regress
