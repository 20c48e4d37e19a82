#include "store/portable.h"

#include "model/means.h"
#include "store/blobs.h"
#include "store/json.h"
#include "store/log.h"
#include "store/run_view.h"

#include <fmt/format.h>

namespace regress::store {
namespace {

// Git looks for deltas among files whose paths end alike, in their last sixteen letters.
constexpr const char* record_file = "head-and-body.jsonl";

// GitHub warns of files over 50 MiB, and refuses those over 100.
constexpr std::size_t most_file_bytes = 32 * limits::mebibyte;

void add_pieces(Labels& files, std::string_view name, std::string_view bytes) {
    for (std::size_t piece = 0; piece * most_file_bytes < bytes.size(); ++piece) {
        files[fmt::format("{}.{}", name, piece)] = bytes.substr(piece * most_file_bytes, most_file_bytes);
    }
}

void thin(Trial& trial, std::size_t most) {
    const auto count = trial.iterations.size();
    if (count > most) {
        keep_mean(trial);
        for (std::size_t i = 0; i < most; ++i) {
            trial.iterations[i] = trial.iterations[i * count / most];
        }
        trial.iterations.resize(most);
        trial.warmup = static_cast<std::uint32_t>((trial.warmup * most + count - 1) / count);
    }
}

/// Reads bytes as a table of `rows`, and writes it column by column. The leading bytes of neighbouring iterations are
/// nearly equal, and once they lie together git's own compression removes them.
std::string transposed(std::string_view bytes, std::size_t rows) {
    std::string result(bytes.size(), '\0');
    const auto columns = rows == 0 ? 0 : bytes.size() / rows;
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            result[column * rows + row] = bytes[row * columns + column];
        }
    }
    return result;
}

void add_results(Labels& files, std::vector<Measurement> measurements, std::size_t most_iterations) {
    std::vector<double> iterations;
    for (auto& measurement : measurements) {
        for (auto& trial : measurement.trials) {
            thin(trial, most_iterations / measurement.trials.size());
            iterations.insert(iterations.end(), trial.iterations.begin(), trial.iterations.end());
            // Only their number stays with the trial.
            trial.iterations = {static_cast<double>(trial.iterations.size())};
        }
    }
    // The list of series is the same every night, so git stores it once.
    auto series = json::array();
    add_pieces(files, "results", encode_details(measurements, [&](Key key) {
                   series.push_back(json_of(key));
                   return static_cast<SeriesId>(series.size() - 1);
               }));
    add_pieces(files, "series", dump(series));
    add_pieces(files, "iterations",
               transposed({reinterpret_cast<const char*>(iterations.data()), iterations.size() * sizeof(double)},
                          iterations.size()));
}

} // namespace

Labels files_of(Database& database, const Record& record, std::size_t most_iterations) {
    Labels files;
    add_pieces(files, record_file, text_of(record));
    if (has_data(record)) {
        add_results(files, data_of(database, record), most_iterations);
    }
    return files;
}

Record read_record(const FileReader& file, const std::string& digest) {
    constexpr Stamp last_stamp = INT64_MAX / 2; // leaves room for later ones
    try {
        auto record = record_from(read_pieces(file, record_file));
        const bool is_whole = record.digest == digest && record.stamp > 0 && record.stamp < last_stamp &&
                              !record.kind.empty() &&
                              record.kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos &&
                              (record.body.empty() || json::accept(record.body));
        return is_whole ? record : throw damaged_record();
    } catch (const json::exception&) {
        throw damaged_record();
    }
}

std::vector<Measurement> read_data(const FileReader& file, const Record& record) {
    try {
        auto data = read_results(file);
        return is_data_of(record, data) ? std::move(data) : throw damaged_record();
    } catch (const json::exception&) {
        throw damaged_record();
    }
}

std::string read_pieces(const FileReader& file, std::string_view name) {
    std::string bytes;
    for (std::size_t piece = 0; bytes.size() == piece * most_file_bytes; ++piece) {
        bytes += file(fmt::format("{}.{}", name, piece));
    }
    return bytes;
}

std::function<Key(SeriesId)> read_series(const FileReader& file) {
    std::vector<Key> keys;
    for (const auto& key : json::parse(read_pieces(file, "series"))) {
        keys.push_back(key_from(key));
    }
    return [keys](SeriesId id) { return id < keys.size() ? keys[id] : throw damaged_record(); };
}

std::vector<Measurement> read_results(const FileReader& file) {
    auto measurements = decode_details(read_pieces(file, "results"), read_series(file));
    const auto bytes = transposed(read_pieces(file, "iterations"), sizeof(double));
    std::string_view left = bytes;
    for (auto& measurement : measurements) {
        for (auto& trial : measurement.trials) {
            const double count = trial.iterations.size() == 1 ? trial.iterations[0] : -1;
            if (count < 0 || count * sizeof(double) > static_cast<double>(left.size())) {
                throw damaged_record();
            }
            trial.iterations.resize(static_cast<std::size_t>(count));
            const auto size = trial.iterations.size() * sizeof(double);
            std::copy_n(left.data(), size, reinterpret_cast<char*>(trial.iterations.data()));
            left.remove_prefix(size);
        }
    }
    return measurements;
}

} // namespace regress::store
