#include "ingest/formats/shared_meanings.h"
#include "ingest/reader.h"
#include "support/csv.h"

namespace regress::ingest {
namespace {

struct Count {
    std::string_view value;
    std::string_view unit;
    std::string_view event;
};

/// A line of `perf stat -x`: the count, its unit, the event, and then how long it was counted.
std::optional<Count> parse_line(std::string_view line) {
    for (const char separator : {';', '\t', ',', '|'}) {
        std::vector<std::string_view> cells;
        split_cells(line, separator, cells);
        const auto is_share = [](std::string_view cell) {
            return cell.size() >= 4 && parse_plain_number(cell) <= 100 && parse_plain_number(cell) &&
                   cell[cell.size() - 3] == '.';
        };
        // With -r, the spread of the repeats stands after the event.
        const std::size_t time = cells.size() > 3 && cells[3].ends_with('%') ? 4 : 3;
        if (cells.size() >= time + 2 && (cells[0].starts_with("<not ") || parse_plain_number(cells[0])) &&
            !parse_plain_number(cells[1]) && !cells[2].empty() && !parse_plain_number(cells[2]) &&
            text::whole_number(cells[time]) && is_share(cells[time + 1])) {
            return Count{cells[0], cells[1], cells[2]};
        }
    }
    return std::nullopt;
}

bool recognises(const Input& input) {
    if (input.json) {
        return input.json.first().has("counter-value");
    }
    // It has no header, which tells it from a table.
    for (const auto line : text::split(input.text.substr(0, 1000), '\n')) {
        if (!text::trim(line).empty() && !line.starts_with('#')) {
            return parse_line(line).has_value();
        }
    }
    return false;
}

/// Every event is a cost. A program may spend no time in the kernel, and cause no event but those of running at all.
Meaning meaning_of(std::string_view event, const Unit& unit) {
    if (unit.name == "s") {
        const bool may_be_none = event.starts_with("user_time") || event.starts_with("system_time");
        return may_be_none ? meanings::lost_time : meanings::side_duration;
    }
    if (unit.name == "B") {
        return declared::bytes;
    }
    // `:u` is what perf appends for a user who may not count in the kernel.
    event.remove_suffix(event.ends_with(":u") ? 2 : 0);
    const bool is_work = text::is_one_of(event, {"instructions", "cycles", "cpu-cycles"});
    return is_work ? declared::processor_work : Meaning{Sort::other, Better::lower, Range::unknown};
}

Measurement read_count(const Count& count) {
    // Unlike a harness's counts, these vary from run to run, so their unit is not `count`.
    const auto unit = count.unit.empty() ? Unit{"events"} : parse_unit(count.unit);
    const Subject subject{
        .benchmark = "run", .metric = std::string(count.event), .unit = unit, .meaning = meaning_of(count.event, unit)};
    const auto value = parse_number(count.value);
    return value ? measured(subject, value) : unmeasured(subject, Status::skipped);
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& line : input.json.records()) {
        if (line.has("interval") || line.has("cpu") || line.has("core") || line.has("thread")) {
            throw input_error("has counts for each interval, CPU or thread", "Let `perf stat` add them up.");
        }
        if (line["event"]) {
            run.measurements.push_back(
                read_count({line["counter-value"].text(), line["unit"].text(), line["event"].text()}));
        }
    }
    for (const auto line : text::split(input.json ? "" : input.text, '\n')) {
        if (const auto count = parse_line(line)) {
            run.measurements.push_back(read_count(*count));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader perf_stat_reader{"perf-stat", recognises, read};

} // namespace regress::ingest
