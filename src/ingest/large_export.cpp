#include "ingest/large_export.h"

#include "ingest/read_bytes.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace regress::ingest {
namespace {

constexpr std::string_view json_start = "{\"schema\":1,\"history\":[";
constexpr std::string_view json_end = "]}";
constexpr std::string_view csv_header_end = ",better_guessed,run_details";
constexpr std::string_view v3_mark = "\"regress_details\":";

enum class Form { json, csv, v3 };

std::optional<Form> form_of(const fs::path& path) {
    std::string start(limits::mebibyte, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    const auto line = text::trim(std::string_view(start).substr(0, start.find('\n')));
    if (line == json_start) {
        return Form::json;
    }
    if (line.ends_with(csv_header_end)) {
        return Form::csv;
    }
    return line.starts_with('{') && text::contains(line, v3_mark) ? std::optional(Form::v3) : std::nullopt;
}

/// A row of CSV goes on while a quote is open.
bool read_row(std::istream& file, Form form, std::string& row) {
    if (!std::getline(file, row)) {
        return false;
    }
    for (auto quotes = form == Form::csv ? std::ranges::count(row, '"') : 0;
         quotes % 2 == 1 && file && row.size() < limits::line_bytes;) {
        std::string more;
        std::getline(file, more);
        quotes += std::ranges::count(more, '"');
        row += "\n" + more;
    }
    return true;
}

bool starts_run(std::string_view row, Form form) {
    return form == Form::json ? row.starts_with('{')
                              : (form == Form::csv ? text::trim(row).ends_with("}\"") : text::contains(row, v3_mark));
}

} // namespace

bool is_large_export(const fs::path& path) {
    // Reading a file at once takes about six times its size.
    constexpr std::size_t large = 32 * limits::mebibyte;
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) > large && form_of(path);
}

void load_in_pieces(const fs::path& path, const Options& options, const std::function<void(std::vector<Run>)>& take,
                    std::size_t piece_bytes) {
    const auto form = form_of(path).value();
    std::ifstream file(path, std::ios::binary);
    std::string header;
    if (form != Form::v3) {
        std::getline(file, header);
        header += '\n';
    }
    std::string piece;
    std::size_t runs = 0;
    const auto flush = [&] {
        auto loaded = read_bytes(path, header + std::exchange(piece, {}), options, Origin::named);
        if (loaded.runs.empty()) {
            const auto place = fmt::format("counted from run {}", runs + 1);
            throw loaded.failures.empty() ? input_error(path.string() + ": is not as `history export` wrote it")
                                          : loaded.failures[0].at(place);
        }
        runs += loaded.runs.size();
        take(std::move(loaded.runs));
    };
    for (std::string row; read_row(file, form, row);) {
        if (piece.size() >= piece_bytes && starts_run(row, form)) {
            if (form == Form::json) {
                piece.replace(std::min(piece.rfind(','), piece.size()), std::string::npos, json_end);
            }
            flush();
        }
        piece.append(row).push_back('\n');
        require_at_most(piece.size(), limits::file_bytes, "bytes in one run");
    }
    if (file.bad()) {
        throw input_error(path.string() + ": cannot be read to its end");
    }
    flush();
}

} // namespace regress::ingest
