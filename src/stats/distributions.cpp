#include "stats/distributions.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include <numbers>

namespace regress::stats {
namespace {

using Doubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, Doubles>;

} // namespace

double student_two_sided(double t, double degrees) {
    if (std::isnan(t)) {
        return 1;
    }
    return std::abs(t) > 1e100 ? 0 : 2 * cdf(Student(degrees), -std::abs(t));
}

double student_quantile(double share, double degrees) {
    return quantile(Student(degrees), share);
}

double normal_cdf(double z) {
    return 0.5 * std::erfc(-z / std::numbers::sqrt2);
}

double log_gamma(double x) {
    return boost::math::lgamma(x, Doubles());
}

double digamma(double x) {
    return boost::math::digamma(x, Doubles());
}

double trigamma(double x) {
    return boost::math::trigamma(x, Doubles());
}

} // namespace regress::stats
