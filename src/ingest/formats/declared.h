#pragma once

#include "ingest/reader.h"

/// For readers that list what each of their harness's fields is, and so guess nothing.
namespace regress::ingest {

/// A result of a benchmark. Its direction is the meaning's, whatever the unit suggests.
[[nodiscard]] Subject figure_of(Subject benchmark, std::string metric, Unit unit, const Meaning& meaning);

/// The interquartile range of a normal sample, in standard deviations.
constexpr double iqr_sigmas = 1.349;

/// What one percentile of a duration means.
[[nodiscard]] Meaning at_percentile(Meaning duration, double percentile);

/// One statistic of a distribution of durations: its mean if `percentile` is empty, else one such as `99`.
[[nodiscard]] Subject statistic_of(Subject benchmark, const std::string& metric, Unit unit, Meaning meaning,
                                   std::string_view percentile);

/// Keeps for `show` what a field was read as. Fields that have one role for one reason share a line.
class Declarations {
public:
    void add(std::string_view title, Role role, std::string_view why);
    [[nodiscard]] std::vector<Field> fields() const;

private:
    std::map<std::pair<Role, std::string>, std::set<std::string, std::less<>>> titles_;
};

/// Whether a title, in any case and with any spacing, is one of these, which are spelled as `letters`.
[[nodiscard]] bool is_titled(std::string_view title, std::initializer_list<std::string_view> titles);

/// A log that was copied from a web page has no-break spaces.
[[nodiscard]] std::string with_plain_spaces(std::string_view log);

/// A path that was written on any system, split at its last separator.
struct WrittenPath {
    std::string folder;
    std::string file;
    std::string stem;
};
[[nodiscard]] WrittenPath split_path(std::string_view path);

} // namespace regress::ingest
