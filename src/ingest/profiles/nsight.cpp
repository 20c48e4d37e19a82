#include "ingest/profiles/readers.h"

#include "ingest/formats/ncu.h"
#include "ingest/grid.h"

#include <algorithm>

namespace regress::ingest {
namespace {

/// `nsys stats` prints notices, and other reports, around the table. They are blanked, so that lines keep their
/// numbers.
std::string kernel_table(std::string_view content) {
    std::string table;
    bool is_inside = false;
    for (const auto line : text::split(content, '\n')) {
        const auto own = text::lower(text::trim(line));
        if (is_inside &&
            (own.starts_with("processing [") || own.starts_with("using ") || text::contains(own, "total time"))) {
            break;
        }
        is_inside = is_inside || (text::contains(own, "total time") && text::contains(own, "instances") &&
                                  text::contains(own, "name"));
        table.append(is_inside ? line : "").append("\n");
    }
    return is_inside ? table : "";
}

} // namespace

std::optional<Profile> read_kernel_summary(std::string_view text) {
    const auto table = text::contains(text::lower(text), "instances") ? kernel_table(text) : "";
    if (table.empty()) {
        return std::nullopt;
    }
    check_lines(table);
    const Options options;
    Grid grid({.text = table, .options = options, .warn = [](const std::string&) {}});
    const auto& titles = grid.header();
    const auto total = std::ranges::find_if(
        titles, [](const std::string& title) { return text::lower(title).starts_with("total time"); });
    const auto launches = grid.column({"instances"});
    const auto name = grid.column({"name"});
    if (total == titles.end() || !launches || !name) {
        throw input_error("is a report of Nsight Systems, but not its kernel summary as CSV",
                          "Write one with `nsys stats --report cuda_gpu_kern_sum --format csv --output NAME`.");
    }
    const std::array columns{static_cast<std::size_t>(total - titles.begin()), *launches};
    grid.learn_decimal_mark(columns);
    // Times are whole nanoseconds unless the title says otherwise, so a comma in one can only group its digits.
    const auto unit = text::contains(*total, "(") ? unit_in_name(*total).unit : parse_unit("ns");
    grid.assume(DecimalMark::point);
    Profile profile{.unit = "s", .recording = Recording::kernel_summary};
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        const auto time = split_quantity(cells[columns[0]]);
        const auto own_unit = time.unit.empty() ? unit : parse_unit(time.unit);
        const double amount = own_unit.factor * grid.number(time.number, row).value_or(-1);
        const double calls = grid.number(cells[*launches], row).value_or(-1);
        if (own_unit.name != "s" || std::min(amount, calls) < 0 || std::max(amount, calls) > largest_cost ||
            cells[*name].empty()) {
            throw Grid::error(row, "is not a kernel's total time, its instances and its name",
                              "The file may have been cut off.");
        }
        auto kernel = Grid::unescape(cells[*name]);
        const auto activity = activity_of_kernel(kernel);
        auto& cost = profile.work[{std::move(kernel)}];
        cost = {cost.amount + amount, cost.calls + calls, activity};
    }
    return profile;
}

std::optional<Profile> read_kernel_launches(std::string_view text) {
    if (!ncu::has_table(text)) {
        return std::nullopt;
    }
    check_lines(text);
    const Options options;
    Profile profile{.unit = "s", .recording = Recording::kernel_summary};
    for (const auto& launch : ncu::launches_in({.text = text, .options = options, .warn = [](const std::string&) {}})) {
        const auto duration = launch.duration();
        if (!duration || *duration < 0 || *duration > largest_cost) {
            throw input_error("has no duration for a launch of " + text::shorten(launch.kernel, 60),
                              "Add gpu__time_duration.sum to ncu's --metrics, or check that the launch worked.");
        }
        auto& cost = profile.work[{launch.kernel}];
        cost = {cost.amount + *duration, cost.calls + 1, activity_of_kernel(launch.kernel)};
        profile.device = launch.card;
    }
    return profile;
}

} // namespace regress::ingest
