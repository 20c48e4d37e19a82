#include "app/adding.h"

#include "ingest/validity.h"
#include "model/runs.h"
#include "model/settle.h"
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

/// Results that are added again may have been stored under other keys, by a release that read them otherwise. A twin
/// with another figure is another benchmark, from another job of that run.
void take_stored_keys(std::vector<Measurement>& results, std::span<const Measurement> stored) {
    std::unordered_map<Key, double> values;
    std::ranges::for_each(stored, [&](const Measurement& one) { values[one.key] = one.value; });
    auto continued = results;
    continue_series(lifetimes_in(stored), continued);
    for (std::size_t i = 0; i < results.size(); ++i) {
        const auto* key = continued[i].key;
        if (key != results[i].key &&
            (values.at(key) == results[i].value || identity(*key) == identity(*results[i].key))) {
            results[i].key = key;
        }
    }
}

} // namespace

Added add_run(store::Database& database, Run run, Stamp stamp, std::span<const store::RunProfile> profiles) {
    if (run.info.identity.empty()) {
        identify(database, run);
    }
    const auto number = store::number_of(database, run.info.identity);
    ingest::discount_mostly_failed(run.measurements);
    if (number != RunNumber::none) {
        const auto stored = store::measurements(database, number);
        take_stored_keys(run.measurements, stored);
        drop_known(run.measurements, stored);
        if (!run.measurements.empty()) {
            drop_known(run.measurements, store::measurements(database, number, store::Naming::as_recorded));
        }
    }
    store::add_profiles(database, run.info.identity, profiles);
    if (run.measurements.empty()) {
        return {number, false};
    }
    store::add_results(database, run, stamp);
    return {store::number_of(database, run.info.identity), true};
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
