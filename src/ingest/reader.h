#pragma once

#include "ingest/series_count.h"
#include "model/mapping.h"
#include "model/run.h"
#include "model/units.h"
#include "support/bounds.h"
#include "support/files.h"
#include "support/json.h"
#include "support/numbers.h"
#include "support/text.h"
#include "support/time.h"

#include <functional>
#include <span>

/// What every format's reader works with.
namespace regress::ingest {

struct Options {
    std::string format; ///< overrides recognition
    DecimalMark decimal = DecimalMark::unknown;
    DateOrder dates = DateOrder::unknown;
    std::string commit; ///< these four supply what a file lacks
    std::string branch;
    std::optional<double> time;
    std::string machine;
    Labels environment; ///< facts to add to those of the newest run
    fs::path packages;  ///< the file that lists what was installed for it
    bool keep_iterations = true;
    Mappings mappings;
};

/// Gives another file of the same folder tree or archive, if it is there.
using Neighbours = std::function<std::optional<std::string>(const fs::path&)>;

/// One file, decoded.
struct Input {
    fs::path path;
    std::string_view text;
    Json json; ///< absent unless the text is JSON
    const Options& options;
    bool named = false;   ///< by the user, and not merely found in a folder
    Neighbours neighbour; ///< decoded
    std::function<void(const std::string&)> warn;
    std::vector<std::string> titles;                  ///< see `titles_in`
    std::function<void(std::string_view line)> claim; ///< tells that a line of a log has been understood
};

struct Reader {
    std::string_view name;
    bool (*recognises)(const Input&);
    std::vector<Run> (*read)(const Input&);
    bool reads_logs = false; ///< its lines may stand among any others, such as those of another harness
};

/// Every format, in the order in which they are tried.
[[nodiscard]] std::span<const Reader* const> readers();

/// What a measurement is of, and the unit that the file gives it in.
struct Subject {
    std::string benchmark;
    std::string metric;
    Unit unit;
    Labels dimensions;
    Labels scope;    ///< see `scope_of`
    Labels details;  ///< see `add_details`
    Meaning meaning; ///< left unstated only for a metric that the harness's user named
};

/// Drops empty dimensions, and refuses names that are empty or too long, and a file's series past their limit.
[[nodiscard]] Key key_of(Subject subject);

/// A measurement in the file's unit, converted. Without a value, it is a failed one.
[[nodiscard]] Measurement measured(Subject subject, std::optional<double> value, std::vector<Trial> trials = {});
[[nodiscard]] Measurement unmeasured(Subject subject, Status status, Flaw flaw = Flaw::none);

/// One trial with raw iterations; none if there are none.
[[nodiscard]] std::vector<Trial> one_trial(std::vector<double> iterations);

/// One trial known only by its summary; none without a centre.
[[nodiscard]] std::vector<Trial> one_summary(std::optional<double> centre, std::optional<double> spread,
                                             std::optional<double> count);

/// A trial for each value.
[[nodiscard]] std::vector<Trial> trial_each(std::span<const double> values);

/// The status that a word in place of a number stands for. Only a whole word is a skip or a timeout, since an
/// exception may say anything.
[[nodiscard]] Status status_of(std::string_view word);

/// The status that a harness's word for how a run went stands for. No word is a good one.
[[nodiscard]] Status outcome_of(std::string_view word);

/// Copies those of `names` that `object` has as text.
void copy_labels(Labels& labels, const Json& object, std::initializer_list<std::string_view> names);

/// An object's members that are text, numbers or truth values.
[[nodiscard]] Labels labels_of(const Json& object);

/// A date, or a count since 1970.
[[nodiscard]] std::optional<double> time_of(const Json& value);

[[nodiscard]] std::vector<Run> only(Run run);

/// An error about item `index` of `list`.
[[nodiscard]] Error bad_item(std::string_view list, std::size_t index, std::string_view cause);

/// Numbers the benchmarks of a file that its harness gives no other way to tell apart.
class Occurrences {
public:
    /// With `occurrence` in its scope, from the second time on.
    [[nodiscard]] Subject next(Subject subject);

private:
    std::map<std::tuple<std::string, std::string, Labels, Labels>, std::size_t> seen_;
};

/// Gathers values that repeat within one process into the iterations of one trial, in order of first appearance.
class Repeats {
public:
    void add(Subject subject, double value);
    void move_to(Run& run);

private:
    std::vector<Measurement> measurements_;
    std::map<std::pair<Key, std::uint32_t>, std::size_t> places_;
};

} // namespace regress::ingest
