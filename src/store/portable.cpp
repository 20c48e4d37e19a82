#include "store/portable.h"

#include "store/blobs.h"
#include "store/json_columns.h"

#include <fmt/core.h>

namespace regress::store {
namespace {

using nlohmann::json;

// GitHub warns of files over 50 MiB, and refuses those over 100.
constexpr std::size_t piece_bytes = 32 * limits::mebibyte;

void add_pieces(git::Files& files, std::string_view name, std::string_view bytes) {
    for (std::size_t piece = 0; piece * piece_bytes < bytes.size(); ++piece) {
        files[fmt::format("{}.{}", name, piece)] = bytes.substr(piece * piece_bytes, piece_bytes);
    }
}

std::string read_pieces(const FileReader& file, std::string_view name) {
    std::string bytes;
    for (std::size_t piece = 0; bytes.size() == piece * piece_bytes; ++piece) {
        bytes += file(fmt::format("{}.{}", name, piece));
    }
    return bytes;
}

/// Numbers the series in order, and writes them to a file. That is the same every night, so git stores it once.
template <typename Encode>
void add_encoded(git::Files& files, std::string_view name, Encode encode) {
    auto series = json::array();
    add_pieces(files, name, encode([&](Key key) {
                   series.push_back({key->benchmark, key->metric, key->dimensions, key->unit,
                                     key->better == Better::higher, key->better_guessed});
                   return static_cast<SeriesId>(series.size() - 1);
               }));
    add_pieces(files, "series", dump(series));
}

std::function<Key(SeriesId)> series_in(const FileReader& file, const Renamer& rename) {
    std::vector<Key> keys;
    for (const auto& key : json::parse(read_pieces(file, "series"))) {
        keys.push_back(intern({rename(key.at(0)), key.at(1), key.at(2).get<Labels>(), key.at(3),
                               key.at(4).get<bool>() ? Better::higher : Better::lower, key.at(5)}));
    }
    return [keys](SeriesId id) { return id < keys.size() ? keys[id] : throw damaged_row(); };
}

void thin(Trial& trial, std::size_t most) {
    const auto count = trial.iterations.size();
    if (count > most) {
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

} // namespace

void add_results(git::Files& files, std::vector<Measurement> measurements, std::size_t most_iterations) {
    std::vector<double> iterations;
    for (auto& measurement : measurements) {
        for (auto& trial : measurement.trials) {
            thin(trial, most_iterations / measurement.trials.size());
            iterations.insert(iterations.end(), trial.iterations.begin(), trial.iterations.end());
            // Only their number stays with the trial.
            trial.iterations = {static_cast<double>(trial.iterations.size())};
        }
    }
    add_encoded(files, "results", [&](const auto& id_of) { return encode_details(measurements, id_of); });
    add_pieces(files, "iterations",
               transposed({reinterpret_cast<const char*>(iterations.data()), iterations.size() * sizeof(double)},
                          iterations.size()));
}

std::vector<Measurement> read_results(const FileReader& file, const Renamer& rename) {
    auto measurements = decode_details(read_pieces(file, "results"), series_in(file, rename));
    const auto bytes = transposed(read_pieces(file, "iterations"), sizeof(double));
    std::string_view left = bytes;
    for (auto& measurement : measurements) {
        for (auto& trial : measurement.trials) {
            const double count = trial.iterations.size() == 1 ? trial.iterations[0] : -1;
            if (count < 0 || count * sizeof(double) > static_cast<double>(left.size())) {
                throw damaged_row();
            }
            trial.iterations.resize(static_cast<std::size_t>(count));
            const auto size = trial.iterations.size() * sizeof(double);
            std::copy_n(left.data(), size, reinterpret_cast<char*>(trial.iterations.data()));
            left.remove_prefix(size);
        }
    }
    return measurements;
}

void add_members(git::Files& files, std::span<const Episode> members) {
    add_encoded(files, "members", [&](const auto& id_of) { return encode_members(members, id_of); });
}

std::vector<Episode> read_members(const FileReader& file) {
    return decode_members(read_pieces(file, "members"), series_in(file, std::identity{}));
}

void add_courses(git::Files& files, std::string_view bytes) {
    add_pieces(files, "courses", bytes);
}

std::string read_courses(const FileReader& file) {
    return read_pieces(file, "courses");
}

} // namespace regress::store
