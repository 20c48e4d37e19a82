#include "store/blobs.h"

#include "model/condense.h"
#include "support/error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace regress::store {
namespace {

static_assert(std::endian::native == std::endian::little, "the blobs are little-endian");

template <typename... Fields>
void put(std::string& bytes, Fields... fields) {
    (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
}

template <typename Field>
Field take(std::string_view& bytes) {
    if (bytes.size() < sizeof(Field)) {
        throw damaged_run();
    }
    Field field{};
    std::memcpy(&field, bytes.data(), sizeof field);
    bytes.remove_prefix(sizeof field);
    return field;
}

/// Readers let no other figure through, and the statistics rely on that.
template <typename Field>
Field take_figure(std::string_view& bytes) {
    const auto figure = take<Field>(bytes);
    return std::abs(figure) < 1e35 ? figure : throw damaged_run();
}

Status status_from(unsigned number) {
    return number <= static_cast<unsigned>(Status::skipped) ? static_cast<Status>(number) : throw damaged_run();
}

// Added to the status of a measurement whose trials have their `kept_mean`. Older formats never have it.
constexpr unsigned with_kept_means = 0x80;

} // namespace

Error damaged_run() {
    return input_error("the history database holds a damaged run",
                       "Find it with `regress history show`, and remove it.");
}

std::string encode_points(std::span<const Measurement> measurements, const std::function<SeriesId(Key)>& id_of) {
    std::string bytes;
    for (const auto& measurement : measurements) {
        const auto point = condense(measurement, {});
        put(bytes, point.value, id_of(measurement.key), point.error, point.trial_spread, std::uint16_t{point.trials},
            point.status, point.skew_steps);
    }
    return bytes;
}

std::vector<std::pair<SeriesId, Point>> decode_points(std::string_view bytes) {
    std::vector<std::pair<SeriesId, Point>> points;
    points.reserve(bytes.size() / point_bytes);
    while (!bytes.empty()) {
        const auto value = take_figure<double>(bytes);
        const auto id = take<SeriesId>(bytes);
        points.emplace_back(
            id, Point{value,
                      {},
                      take_figure<float>(bytes),
                      take_figure<float>(bytes),
                      static_cast<std::uint8_t>(std::min<std::uint16_t>(take<std::uint16_t>(bytes), UINT8_MAX)),
                      status_from(take<std::uint8_t>(bytes)),
                      take<std::int16_t>(bytes)});
    }
    return points;
}

std::string encode_details(std::span<const Measurement> measurements, const std::function<SeriesId(Key)>& id_of) {
    std::string bytes;
    for (const auto& measurement : measurements) {
        const bool has_means =
            std::ranges::any_of(measurement.trials, [](const Trial& trial) { return trial.kept_mean != 0; });
        const auto status = static_cast<unsigned>(measurement.status) | (has_means ? with_kept_means : 0);
        put(bytes, id_of(measurement.key), measurement.value, static_cast<std::uint8_t>(status),
            static_cast<std::uint32_t>(measurement.trials.size()));
        for (const auto& trial : measurement.trials) {
            put(bytes, trial.centre, trial.spread, trial.wander, trial.count, trial.warmup,
                static_cast<std::uint32_t>(trial.iterations.size()));
            for (const double iteration : trial.iterations) {
                put(bytes, iteration);
            }
            if (has_means) {
                put(bytes, trial.kept_mean);
            }
        }
    }
    return bytes;
}

std::vector<Measurement> decode_details(std::string_view bytes, const std::function<Key(SeriesId)>& key_of) {
    std::vector<Measurement> measurements;
    while (!bytes.empty()) {
        Measurement measurement{key_of(take<SeriesId>(bytes)), take_figure<double>(bytes)};
        const unsigned status = take<std::uint8_t>(bytes);
        measurement.status = status_from(status & ~with_kept_means);
        for (auto trials = take<std::uint32_t>(bytes); trials > 0; --trials) {
            Trial trial{{},
                        take_figure<double>(bytes),
                        take_figure<double>(bytes),
                        take_figure<double>(bytes),
                        take<std::uint32_t>(bytes),
                        take<std::uint32_t>(bytes)};
            for (auto count = take<std::uint32_t>(bytes); count > 0; --count) {
                trial.iterations.push_back(take_figure<double>(bytes));
            }
            if ((status & with_kept_means) != 0) {
                trial.kept_mean = take_figure<double>(bytes);
            }
            measurement.trials.push_back(std::move(trial));
        }
        measurements.push_back(std::move(measurement));
    }
    return measurements;
}

} // namespace regress::store
