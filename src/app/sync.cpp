#include "app/sync.h"

#include "app/history_source.h"
#include "app/migration/migration.h"
#include "app/migration/old_figures.h"
#include "store/log.h"
#include "store/portable.h"
#include "support/console.h"
#include "support/text.h"

#include <fmt/format.h>

#include <random>
#include <set>
#include <thread>

namespace regress::app {
namespace {

constexpr const char* format_file = "regress-history";
constexpr std::uint64_t format_version = 3;

// Of all the jobs that push at once, one gets through in each round, and a matrix has at most 256.
constexpr int most_rounds = 256;

// A night of this size fills 1 GB in five years.
constexpr std::size_t heavy_run_bytes = 550'000;

/// Counts what a person would.
class Tally {
public:
    void add(const Record& record) {
        if (record.kind == store::kind::results || record.kind == store::kind::profiles) {
            runs_.insert(store::parts_of(record.subject)[0]);
        } else if (record.kind != store::kind::progress) {
            ++others_;
        }
    }
    [[nodiscard]] Synced total() const { return {runs_.size(), others_}; }

private:
    std::set<std::string> runs_;
    std::size_t others_ = 0;
};

/// Two folders of sixteen keep small the trees that each push writes anew.
std::string path_of(const std::string& digest, const std::string& kind) {
    return fmt::format("{}/{}/{}/{}", kind, digest[0], digest[1], digest);
}
constexpr int path_depth = 4;

Labels folders_of(const git::FileRef& ref, std::uint64_t format) {
    return ref.folders(format == 1 ? old_ref_depth : path_depth);
}

std::string digest_in(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

/// Gives the ref's format; 0 if the remote has no such ref.
std::uint64_t fetch(git::FileRef& ref) {
    if (ref.fetch().empty()) {
        return 0;
    }
    const auto version = text::whole_number(text::trim(ref.read("", format_file))).value_or(0);
    if (version == 0) {
        throw input_error(ref.name() + ": holds something else than a history", "Choose another --ref.");
    }
    if (version > format_version) {
        throw input_error(fmt::format("{}: has the newer format {}; this release reads up to {}", ref.name(), version,
                                      format_version),
                          "Upgrade regress.");
    }
    return version;
}

void take_records(store::Database& database, const git::FileRef& ref, const Labels& folders) {
    const auto own = store::digests(database);
    std::vector<std::pair<Record, store::FileReader>> arrivals;
    std::string place;
    try {
        for (const auto& [path, object] : folders) {
            if (!own.contains(digest_in(path))) {
                const store::FileReader file = [&ref, id = object](const std::string& name) {
                    return ref.read(id, name);
                };
                place = path;
                arrivals.emplace_back(store::read_record(file, digest_in(path)), file);
            }
        }
        // The order changes nothing but the runs' numbers.
        std::ranges::stable_sort(arrivals, {}, [](const auto& arrival) { return arrival.first.stamp; });
        for (const auto& arrival : arrivals) {
            place = path_of(arrival.first.digest, arrival.first.kind);
            store::take(database, arrival.first, [&] { return store::read_data(arrival.second, arrival.first); });
        }
    } catch (const Error& error) {
        throw error.at(ref.name() + ": " + place);
    }
}

/// Afterwards the database has each record of the ref, or one that replaces it.
void take_all(store::Database& database, const git::FileRef& ref, const Labels& folders, std::uint64_t format,
              const config::Settings& settings) {
    if (format == 1) {
        migrate_ref(database, ref, settings);
        return;
    }
    take_records(database, ref, folders);
    if (format == 2) {
        measure_old_figures(database);
    }
}

/// What would give the ref exactly the database's records.
struct Offer {
    Labels folders;
    Synced sent;
    std::size_t iteration_bytes = 0;
};

Offer offer_of(store::Database& database, git::FileRef& ref, Labels theirs, std::size_t most_iterations) {
    Offer offer;
    Tally sent;
    for (const auto& [digest, kind] : store::digests(database)) {
        if (const auto path = path_of(digest, kind); theirs.erase(path) == 0) {
            const auto record = store::record_named(database, digest);
            const auto files = store::files_of(database, record, most_iterations);
            offer.folders[path] = ref.store(files);
            sent.add(record);
            for (const auto& [name, content] : files) {
                offer.iteration_bytes += name.starts_with("iterations") ? content.size() : 0;
            }
        }
    }
    for (const auto& replaced : theirs) {
        offer.folders[replaced.first] = "";
    }
    offer.sent = sent.total();
    return offer;
}

} // namespace

Synced pull(const SyncRequest& request) {
    git::FileRef ref(git::Repository(request.repo), request.remote, request.ref);
    const auto format = fetch(ref);
    auto database = open_history(request.db, store::Access::create, request.settings);
    Tally taken;
    database.write([&] {
        const auto before = store::digests(database);
        take_all(database, ref, folders_of(ref, format), format, request.settings);
        for (const auto& entry : store::digests(database)) {
            if (!before.contains(entry.first)) {
                taken.add(store::record_named(database, entry.first));
            }
        }
    });
    return taken.total();
}

Synced push(const SyncRequest& request) {
    git::FileRef ref(git::Repository(request.repo), request.remote, request.ref);
    auto database = open_history(request.db, store::Access::write, request.settings);
    std::mt19937 random(std::random_device{}());
    for (int round = 1; round <= most_rounds; ++round) {
        const auto format = fetch(ref);
        Offer offer;
        database.write([&] {
            auto theirs = folders_of(ref, format);
            take_all(database, ref, theirs, format, request.settings);
            offer = offer_of(database, ref, std::move(theirs), request.settings.keep_iterations);
        });
        if (offer.folders.empty() ||
            ref.push(ref.commit({{format_file, fmt::format("{}\n", format_version)}}, offer.folders,
                                fmt::format("Update {} and {}\n", text::count(offer.sent.runs, "run"),
                                            text::count(offer.sent.others, "other item"))))) {
            if (const auto each = offer.iteration_bytes / std::max<std::size_t>(1, offer.sent.runs);
                each > heavy_run_bytes) {
                console::warn(fmt::format(
                    "a run's iterations add up to {:.1f} MB to the repository, for good. To keep a sample of them, "
                    "set `history: {{keep_iterations: 50}}` in regress.yaml",
                    static_cast<double>(each) / 1e6));
            }
            return offer.sent;
        }
        std::this_thread::sleep_for(
            std::chrono::milliseconds(std::uniform_int_distribution(0, 100 * std::min(round, 30))(random)));
    }
    throw outside_error(ref.name() + ": other pushes kept coming first", "Running the command again is safe.");
}

} // namespace regress::app
