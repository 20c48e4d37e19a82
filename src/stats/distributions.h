#pragma once

/// The few distribution functions in use, kept here so that one file pays for Boost.Math.
namespace regress::stats {

/// P(|T| > |t|) for Student's t.
[[nodiscard]] double student_two_sided(double t, double degrees);
[[nodiscard]] double student_quantile(double share, double degrees);
[[nodiscard]] double normal_cdf(double z);

/// log Γ(x). Unlike `std::lgamma`, it is safe to call from several threads.
[[nodiscard]] double log_gamma(double x);
[[nodiscard]] double digamma(double x);
[[nodiscard]] double trigamma(double x);

} // namespace regress::stats
