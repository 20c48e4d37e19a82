#include "ingest/formats/csv_export.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace regress::ingest {
namespace {

std::optional<std::string_view> spelling_in(std::span<const std::string_view> titles, const std::string& title) {
    const auto found = std::ranges::find(titles, letters(title), letters);
    return found == titles.end() ? std::nullopt : std::optional(*found);
}

bool is_same_results(const Run& table, const Run& json) {
    // Some exports round to four digits.
    constexpr double rounding = 1e-3;
    const fs::path table_file = table.info.source;
    const fs::path json_file = json.info.source;
    if (json.info.format + "-csv" != table.info.format || json_file.parent_path() != table_file.parent_path()) {
        return false;
    }
    const auto is_in_json = [&](const Measurement& row) {
        return std::ranges::any_of(json.measurements, [&](const Measurement& own) {
            return own.key->benchmark == row.key->benchmark && own.key->metric == row.key->metric &&
                   std::abs(own.value - row.value) <= rounding * std::abs(own.value);
        });
    };
    const auto stem = json_file.stem().string();
    return stem == table_file.stem() || stem.starts_with(table_file.stem().string() + "-") ||
           std::ranges::all_of(table.measurements, is_in_json);
}

using FileAndFormat = std::pair<std::string, std::string>;

/// The file in which a run's harness always writes the same results, and more.
std::optional<FileAndFormat> fuller_file(const RunInfo& run) {
    // Only Inductor's table has the models that did not load.
    if (run.format == "pytorch-v3") {
        return FileAndFormat{fs::path(run.source).replace_extension(".csv").string(), "inductor"};
    }
    // Only ExecuTorch's records name the commit and the GPU.
    if (run.format == "executorch") {
        return FileAndFormat{fs::path(run.source).replace_extension().string() + "_v3.json", "pytorch-v3"};
    }
    return std::nullopt;
}

void drop_lesser_files(std::vector<Run>& runs) {
    std::set<FileAndFormat> fuller;
    for (const auto& run : runs) {
        if (text::is_one_of(run.info.format, {"inductor", "pytorch-v3"})) {
            fuller.emplace(run.info.source, run.info.format);
        }
    }
    std::erase_if(runs, [&](const Run& run) {
        const auto other = fuller_file(run.info);
        return other && fuller.contains(*other);
    });
}

} // namespace

bool is_export_with(const Input& input, std::initializer_list<std::string_view> titles) {
    return has_columns(input, titles) && !has_any_column(input, {"time", "timestamp", "date", "commit", "value"});
}

std::vector<Json> csv_records(const Input& input, const Titles& known) {
    Grid grid(input);
    grid.require_whole();
    auto titles = grid.header();
    std::vector<std::string> units(titles.size());
    std::vector<std::size_t> figures;
    for (std::size_t i = 0; i < titles.size(); ++i) {
        const auto open = titles[i].ends_with(']') ? titles[i].rfind(" [") : std::string::npos;
        const auto other = spelling_in(known.others, titles[i]);
        if (const auto figure = spelling_in(known.figures, titles[i].substr(0, open))) {
            units[i] = open == std::string::npos ? "" : titles[i].substr(open + 2, titles[i].size() - open - 3);
            titles[i] = *figure;
            figures.push_back(i);
        } else if (other) {
            titles[i] = *other;
        } else if (known.has_counters) {
            figures.push_back(i);
        }
    }
    grid.learn_decimal_mark(figures);
    grid.assume(grid.separator() == ',' ? known.beside_commas : DecimalMark::unknown);
    require_at_most(grid.rows().size(), limits::series_per_file, "rows");
    auto records = nlohmann::ordered_json::array();
    for (const auto& row : grid.rows()) {
        auto& record = records.emplace_back(nlohmann::ordered_json::object());
        const auto cells = grid.cells(row);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const auto [digits, own_unit] = split_quantity(cells[i]);
            const auto unit = own_unit.empty() ? std::string_view(units[i]) : own_unit;
            const auto number = std::ranges::binary_search(figures, i) ? grid.number(digits, row) : std::nullopt;
            // BenchmarkDotNet, which alone writes units here, counts bytes in powers of 1024.
            const auto scale = parse_unit(unit.size() == 2 ? text::replace_all(unit, "B", "iB") : std::string(unit));
            if (number && (unit.empty() || scale.known)) {
                record[titles[i]] = *number * scale.factor;
            } else if (number && !known.has_counters) {
                throw Grid::error(row, "'" + text::shorten(cells[i], 40) + "' has an unknown unit",
                                  "The file may have been saved in another encoding.");
            } else {
                record[titles[i]] =
                    cells[i].empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(Grid::unescape(cells[i]));
            }
        }
    }
    return Json::parse(records.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)).items();
}

Labels with_prefix(const Json& row, std::string_view prefix) {
    Labels cells;
    for (const auto& [title, value] : labels_of(row)) {
        if (text::lower(title).starts_with(text::lower(prefix))) {
            cells[title.substr(prefix.size())] = value;
        }
    }
    return cells;
}

void drop_exports(std::vector<Run>& runs) {
    drop_lesser_files(runs);
    for (auto& run : runs) {
        if (run.info.format.ends_with("-csv") &&
            std::ranges::any_of(runs, [&](const Run& other) { return is_same_results(run, other); })) {
            run.info.format.clear();
        }
    }
    std::erase_if(runs, [](const Run& run) { return run.info.format.empty(); });
}

} // namespace regress::ingest
