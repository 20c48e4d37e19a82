#include "app/adding.h"

#include "app/migration/migration.h"
#include "ingest/lineage.h"
#include "ingest/readings.h"
#include "ingest/validity.h"
#include "model/runs.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

std::string identity_off_branch(const Run& run) {
    const auto& info = run.info;
    if (!info.id.empty()) {
        return info.id + "/" + info.commit;
    }
    if (info.time) {
        return fmt::format("{}@{}", info.commit, *info.time);
    }
    std::string content;
    for (const auto& measurement : run.measurements) {
        content += fmt::format("{}={};", identity(without_scope(*measurement.key)), measurement.value);
    }
    return info.commit + "#" + text::digest(content);
}

/// Results that name no branch join their run on any branch, and the other way round.
void identify(store::Database& database, Run& run) {
    // A folder's own name, such as `results`, may be the same every night; a run number or `--run` is not.
    auto& info = run.info;
    const auto folder = (fs::current_path() / info.source / "").lexically_normal().parent_path();
    if (!workflow_run(info.id) && info.id == folder.filename()) {
        info.id.clear();
    }
    const auto plain = store::identity_on(identity_off_branch(run), "");
    info.identity = store::identity_on(plain, info.branch);
    if (store::number_of(database, info.identity) == RunNumber::none) {
        info.identity = store::number_of(database, plain) != RunNumber::none ? plain
                        : info.branch.empty() ? store::on_any_branch(database, plain).value_or(plain)
                                              : info.identity;
    }
}

/// A benchmark cannot move within one commit, so a namesake that another job stored for it is another benchmark.
std::unordered_set<Key> series_taken(store::Database& database, std::span<const store::StoredRun> runs, const Run& run,
                                     RunNumber number) {
    constexpr std::size_t most_jobs = 64;
    std::unordered_set<double> values;
    std::ranges::transform(run.measurements, std::inserter(values, values.end()), &Measurement::value);
    std::unordered_set<Key> taken;
    std::size_t jobs = 0;
    for (auto other = runs.rbegin(); other != runs.rend() && jobs < most_jobs; ++other) {
        if (other->number != number && (run.info.commit.empty() || other->info.commit != run.info.commit)) {
            continue;
        }
        ++jobs;
        for (const auto& stored : store::measurements(database, other->number)) {
            if (has_scope(*stored.key) && !values.contains(stored.value)) {
                taken.insert(stored.key);
            }
        }
    }
    return taken;
}

/// Earlier releases took a table's clock, temperature or throttle flag for a part of its series' names.
bool is_condition_dimension(const Labels::value_type& dimension) {
    const auto fact = ingest::condition_named(dimension.first);
    return !fact.empty() && fact != host_fact;
}

/// For each key without such dimensions, the newest series that was stored with them.
std::unordered_map<Key, Key> series_named_by_conditions(store::Database& database,
                                                        std::span<const store::StoredRun> runs) {
    std::unordered_map<Key, Key> series;
    std::unordered_set<Key> seen;
    for (auto index = runs.size(); index-- > 0;) {
        for (const auto& result : store::results(database, runs[index].number)) {
            if (!seen.insert(result.key).second) {
                continue;
            }
            if (auto plain = *result.key; std::erase_if(plain.dimensions, is_condition_dimension) > 0) {
                series.try_emplace(intern(std::move(plain)), result.key);
            }
        }
    }
    return series;
}

} // namespace

RunAdder::RunAdder(store::Database& database) : database_(database) {
    std::ranges::copy(store::lasting_keys(database), std::inserter(known_, known_.end()));
    Labels dimensions;
    for (const auto* key : known_) {
        dimensions.insert(key->dimensions.begin(), key->dimensions.end());
    }
    has_condition_dimensions_ = std::ranges::any_of(dimensions, is_condition_dimension);
}

bool RunAdder::may_continue(const Run& run) const {
    const auto is_scoped = [](Key key) { return has_scope(*key); };
    return !std::ranges::all_of(run.measurements,
                                [&](const Measurement& result) { return known_.contains(result.key); }) &&
           (has_condition_dimensions_ || std::ranges::any_of(run.measurements, is_scoped, &Measurement::key) ||
            std::ranges::any_of(known_, is_scoped));
}

RunAdder::Links RunAdder::continue_series(Run& run, RunNumber number) {
    const auto runs = store::runs(database_);
    if (!std::exchange(knows_all_, true)) {
        known_.clear();
        for (const auto& stored : runs) {
            std::ranges::transform(store::results(database_, stored.number), std::inserter(known_, known_.end()),
                                   &Result::key);
        }
    }
    Links links;
    if (const auto former_keys = former_keys_in(database_)) {
        std::unordered_set<Key> present;
        std::ranges::transform(run.measurements, std::inserter(present, present.end()), &Measurement::key);
        for (auto& result : run.measurements) {
            for (const auto* former : former_keys(result.key)) {
                if (!known_.contains(result.key) && known_.contains(former) && present.insert(former).second) {
                    links.emplace_back(former, std::exchange(result.key, former));
                }
            }
        }
    }
    if (has_condition_dimensions_) {
        const auto former = series_named_by_conditions(database_, runs);
        for (auto& result : run.measurements) {
            if (!known_.contains(result.key) && former.contains(result.key) &&
                std::ranges::count(run.measurements, former.at(result.key), &Measurement::key) == 0) {
                links.emplace_back(former.at(result.key), result.key);
                result.key = links.back().first;
            }
        }
    }
    ingest::Lineage lineage(ingest::Leeway::location);
    constexpr std::size_t recent_runs = 8; // a week's nights, and a night more
    for (const auto& stored : std::span(runs).last(std::min(runs.size(), recent_runs))) {
        if (stored.number != number) {
            lineage.observe(store::measurements(database_, stored.number, store::Naming::as_recorded));
        }
    }
    lineage.observe(run.measurements);
    std::vector keys(known_.begin(), known_.end());
    std::ranges::sort(keys, key_less);
    std::ranges::for_each(keys, [&](Key key) { lineage.know(key); });
    std::unordered_map<Key, Measurement> newest;
    auto older = runs.rbegin();
    const auto last = [&](Key key) {
        for (; !newest.contains(key) && older != runs.rend(); ++older) {
            for (auto& stored : store::measurements(database_, older->number)) {
                if (stored.status == Status::ok) {
                    newest.try_emplace(stored.key, std::move(stored));
                }
            }
        }
        return newest.contains(key) ? std::optional(newest.at(key)) : std::nullopt;
    };
    for (const auto& link : lineage.join(run.measurements, last, series_taken(database_, runs, run, number))) {
        links.emplace_back(link.known, link.fresh);
    }
    return links;
}

Added RunAdder::add(Run run, Stamp stamp, std::span<const store::RunProfile> profiles) {
    if (run.info.identity.empty()) {
        identify(database_, run);
    }
    const auto number = store::number_of(database_, run.info.identity);
    auto links = may_continue(run) ? continue_series(run, number) : Links{};
    ingest::discount_mostly_failed(run.measurements);
    if (number != RunNumber::none) {
        drop_known(run.measurements, store::measurements(database_, number));
    }
    // A series goes on under its newest key.
    const std::unordered_map<Key, Key> newest(links.begin(), links.end());
    for (auto& result : run.measurements) {
        result.key = newest.contains(result.key) ? newest.at(result.key) : result.key;
    }
    if (number != RunNumber::none && !run.measurements.empty()) {
        drop_known(run.measurements, store::measurements(database_, number, store::Naming::as_recorded));
    }
    if (!links.empty() && !run.measurements.empty()) {
        store::rename_series(database_, links);
        std::ranges::for_each(links, [&](const auto& link) {
            known_.erase(link.first);
            known_.insert(link.second);
        });
    }
    store::add_profiles(database_, run.info.identity, profiles);
    if (run.measurements.empty()) {
        return {number, false};
    }
    std::ranges::transform(run.measurements, std::inserter(known_, known_.end()), &Measurement::key);
    store::add_results(database_, run, stamp);
    return {store::number_of(database_, run.info.identity), true};
}

std::string unused_identity(store::Database& database, const Run& run) {
    const auto first = identity_off_branch(run);
    auto identity = store::identity_on(first, run.info.branch);
    for (int attempt = 2; store::number_of(database, identity) != RunNumber::none; ++attempt) {
        identity = store::identity_on(fmt::format("{}#{}", first, attempt), run.info.branch);
    }
    return identity;
}

} // namespace regress::app
