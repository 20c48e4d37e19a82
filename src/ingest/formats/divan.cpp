#include "ingest/formats/cargo.h"
#include "ingest/formats/shared_meanings.h"

namespace regress::ingest {
namespace {

constexpr std::string_view bar = "│";

bool recognises(const Input& input) {
    return !input.json && text::contains(input.text, "│ slowest") && text::contains(input.text, "│ median");
}

/// A line of the tree: `│  ├─ name  fastest │ slowest │ median │ mean │ samples │ iters`.
struct Row {
    std::optional<std::size_t> depth; ///< absent for a line under a benchmark
    std::string first;                ///< the name, and the first column
    std::string median;
    bool has_columns = false;

    explicit Row(std::string_view line) {
        const auto branch = std::min(line.find("├─ "), line.find("╰─ "));
        if (branch != std::string_view::npos) {
            depth = 1 + text::width(line.substr(0, branch)) / 3;
            line.remove_prefix(branch + std::string_view("├─ ").size());
        }
        const auto plain = text::replace_all(line, bar, "\n");
        const auto pieces = text::split(plain, '\n');
        constexpr std::size_t columns = 6;
        has_columns = pieces.size() >= columns;
        const auto start = has_columns ? pieces.size() - columns : 0;
        first = text::trim(pieces[start]);
        median = has_columns ? text::trim(pieces[start + 2]) : "";
    }

    /// Two spaces or more end it, though an argument's name may hold some too.
    [[nodiscard]] std::string name() const {
        const bool is_group = has_columns && median.empty() && !first.ends_with("(ignored)");
        return std::string(
            text::trim(is_group ? first : first.substr(0, has_columns ? first.rfind("  ") : first.find("  "))));
    }
};

class TreeReader {
public:
    /// Says whether the line was understood.
    bool take(std::string_view line) {
        const Row row(line);
        if (target_.take(line) || (!row.depth && row.median == "median")) {
            note_unfinished();
            scope_ = {{"occurrence", target_.occurrence()}};
            path_ = row.has_columns ? std::vector{row.name()} : std::vector<std::string>{};
            return true;
        }
        if (path_.empty()) {
            return false;
        }
        if (row.depth) {
            note_unfinished();
            path_.resize(std::min(path_.size(), *row.depth));
            path_.push_back(row.name());
            section_.clear();
            // The name is printed before the benchmark runs, and what that prints may end the line.
            is_waiting_ = !row.has_columns ? !row.first.ends_with("(ignored)") : !row.median.empty();
        } else if (row.has_columns && row.median.empty() && row.first.ends_with(':')) {
            section_ = text::join(text::tokens(row.first), "_");
        }
        return !row.median.empty() && add(row.median);
    }

    [[nodiscard]] Run finish() {
        note_unfinished();
        return std::move(run_);
    }

private:
    /// Under the time stand the counters' rates, and then a count and a size for each kind of allocation.
    bool add(std::string_view cell) {
        const auto [digits, spelling] = split_quantity(cell);
        Subject subject{text::join(path_, "::"), "throughput", parse_unit(spelling), {}, scope_};
        subject.meaning = meanings::side_rate;
        if (is_waiting_ && subject.unit.name == "s") {
            subject.metric = "time";
            subject.meaning = meanings::duration;
        } else if (spelling.ends_with("Hz")) {
            subject.unit = parse_unit(std::string(spelling.substr(0, spelling.size() - 2)) + "cycle/s");
        } else if (!section_.empty() && (spelling.empty() || subject.unit.name == "B")) {
            subject.metric = section_ + (spelling.empty() ? "_count" : "_bytes");
            subject.unit = spelling.empty() ? Unit{"count"} : subject.unit;
            subject.meaning = spelling.empty() ? meanings::cost : declared::bytes;
        } else if (!subject.unit.name.ends_with("/s")) {
            return false;
        }
        is_waiting_ = false;
        run_.measurements.push_back(measured(std::move(subject), parse_number(digits)));
        return true;
    }

    void note_unfinished() {
        if (std::exchange(is_waiting_, false)) {
            run_.measurements.push_back(unmeasured({.benchmark = text::join(path_, "::"),
                                                    .metric = "time",
                                                    .unit = {"s"},
                                                    .scope = scope_,
                                                    .meaning = meanings::duration},
                                                   Status::failed));
        }
    }

    Run run_;
    CargoTargets target_;
    Labels scope_;
    std::vector<std::string> path_;
    std::string section_;
    bool is_waiting_ = false; ///< for the time of the benchmark that was named last
};

std::vector<Run> read(const Input& input) {
    TreeReader reader;
    for (const auto line : text::split(input.text, '\n')) {
        if (reader.take(line)) {
            input.claim(line);
        }
    }
    return only(reader.finish());
}

} // namespace

extern const Reader divan_reader{"divan", recognises, read, true};

} // namespace regress::ingest
