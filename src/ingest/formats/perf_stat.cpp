#include "ingest/reader.h"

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
        const auto cells = text::split(line, separator);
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

Measurement read_count(const Count& count) {
    // Unlike a harness's counts, these vary from run to run, so their unit is not `count`.
    const Subject subject{"run", std::string(count.event),
                          count.unit.empty() ? Unit{"events"} : parse_unit(count.unit)};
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
