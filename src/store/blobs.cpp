#include "store/blobs.h"

#include "model/condense.h"
#include "support/error.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace regress::store {
namespace {

static_assert(std::endian::native == std::endian::little, "the blobs are little-endian");

constexpr double none = std::numeric_limits<double>::quiet_NaN();

std::optional<double> figure_or_none(double figure) {
    return std::isnan(figure) ? std::nullopt : std::optional(figure);
}

template <typename... Fields>
void put(std::string& bytes, Fields... fields) {
    (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
}

Error damaged() {
    return input_error("the history database holds a damaged run",
                       "Find it with `regress history show`, and remove it.");
}

template <typename Field>
Field take(std::string_view& bytes) {
    if (bytes.size() < sizeof(Field)) {
        throw damaged();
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
    return std::abs(figure) < 1e35 ? figure : throw damaged();
}

Status take_status(std::string_view& bytes) {
    const auto status = take<Status>(bytes);
    return status <= Status::skipped ? status : throw damaged();
}

} // namespace

std::string encode_points(std::span<const Measurement> measurements, const std::function<SeriesId(Key)>& id_of) {
    std::string bytes;
    for (const auto& measurement : measurements) {
        const auto point = condense(measurement, 0);
        put(bytes, point.value, id_of(measurement.key), point.error, point.trial_spread, point.trials, point.status);
    }
    return bytes;
}

std::vector<Point> decode_points(std::string_view bytes) {
    std::vector<Point> points;
    points.reserve(bytes.size() / (sizeof(Point) - 1));
    while (!bytes.empty()) {
        points.push_back({take_figure<double>(bytes), take<SeriesId>(bytes), take_figure<float>(bytes),
                          take_figure<float>(bytes), take<std::uint16_t>(bytes), take_status(bytes)});
    }
    return points;
}

std::string encode_details(std::span<const Measurement> measurements, const std::function<SeriesId(Key)>& id_of) {
    std::string bytes;
    for (const auto& measurement : measurements) {
        put(bytes, id_of(measurement.key), measurement.value, measurement.status,
            static_cast<std::uint32_t>(measurement.trials.size()));
        for (const auto& trial : measurement.trials) {
            put(bytes, trial.centre, trial.spread, trial.wander, trial.count, trial.warmup,
                static_cast<std::uint32_t>(trial.iterations.size()));
            for (const double iteration : trial.iterations) {
                put(bytes, iteration);
            }
        }
    }
    return bytes;
}

std::vector<Measurement> decode_details(std::string_view bytes, const std::function<Key(SeriesId)>& key_of) {
    std::vector<Measurement> measurements;
    while (!bytes.empty()) {
        Measurement measurement{key_of(take<SeriesId>(bytes)), take_figure<double>(bytes), {}, take_status(bytes)};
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
            measurement.trials.push_back(std::move(trial));
        }
        measurements.push_back(std::move(measurement));
    }
    return measurements;
}

std::string encode_members(std::span<const Episode> episodes, const std::function<SeriesId(Key)>& id_of) {
    std::string bytes;
    for (const auto& episode : episodes) {
        const auto& move = episode.move;
        const auto interval = move.interval.value_or(std::array{none, none});
        put(bytes, id_of(episode.key), move.before, move.after, move.change.value_or(none), interval[0], interval[1],
            episode.noise, episode.error, episode.status,
            static_cast<std::uint8_t>((move.worse ? 1U : 0U) | (episode.stands() ? 0U : 2U)));
    }
    return bytes;
}

std::vector<Episode> decode_members(std::string_view bytes, const std::function<Key(SeriesId)>& key_of) {
    std::vector<Episode> episodes;
    while (!bytes.empty()) {
        auto& episode = episodes.emplace_back();
        episode.key = key_of(take<SeriesId>(bytes));
        const auto [before, after, change, low, high, noise, error] = take<std::array<double, 7>>(bytes);
        episode.status = take_status(bytes);
        const auto flags = take<std::uint8_t>(bytes);
        episode.move = {before, after, figure_or_none(change),
                        std::isnan(low) ? std::nullopt : std::optional(std::array{low, high}), (flags & 1U) != 0};
        episode.noise = noise;
        episode.error = error;
        episode.back_run = (flags & 2U) != 0 ? std::optional<std::size_t>(0) : std::nullopt;
    }
    return episodes;
}

std::string encode_courses(const Signal& signal) {
    const auto offset = [](std::size_t run, std::size_t origin) { return static_cast<std::int32_t>(run - origin); };
    std::string bytes;
    for (const auto& one : signal.episodes) {
        put(bytes, one.now.value_or(none), one.probability, offset(one.start_run, signal.start_run),
            offset(one.base_run, signal.start_run), offset(one.onset_run, signal.end_run),
            offset(one.end_run, signal.end_run), offset(one.back_run.value_or(signal.end_run), signal.end_run),
            static_cast<std::uint8_t>(one.kind), static_cast<std::uint8_t>(one.is_slight));
    }
    return bytes;
}

void decode_courses(std::string_view bytes, Signal& signal, std::size_t run_count) {
    const auto take_run = [&](std::size_t origin) {
        const auto run = static_cast<std::int64_t>(origin) + take<std::int32_t>(bytes);
        return std::min(static_cast<std::size_t>(std::max<std::int64_t>(0, run)),
                        std::max<std::size_t>(1, run_count) - 1);
    };
    const bool has_courses = !bytes.empty();
    for (auto& one : signal.episodes) {
        if (!has_courses) {
            one.kind = signal.kind;
            one.start_run = one.base_run = signal.start_run;
            one.onset_run = signal.onset_run;
            one.end_run = signal.end_run;
            one.back_run = signal.stage() == Stage::recovered ? std::optional(signal.events.back().run) : std::nullopt;
            continue;
        }
        one.now = figure_or_none(take<double>(bytes));
        one.probability = take_figure<double>(bytes);
        one.start_run = take_run(signal.start_run);
        one.base_run = take_run(signal.start_run);
        one.onset_run = std::max(one.start_run, take_run(signal.end_run));
        one.end_run = std::max(one.onset_run, take_run(signal.end_run));
        const auto back_run = take_run(signal.end_run);
        one.back_run = one.back_run ? std::optional(back_run) : std::nullopt;
        const auto kind = static_cast<Kind>(take<std::uint8_t>(bytes));
        one.kind = kind <= Kind::budget ? kind : throw damaged();
        one.is_slight = take<std::uint8_t>(bytes) != 0;
    }
}

} // namespace regress::store
