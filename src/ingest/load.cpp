#include "ingest/load.h"

#include "ingest/folders.h"
#include "ingest/formats/csv_export.h"
#include "ingest/profile_files.h"
#include "ingest/runs.h"
#include "support/console.h"
#include "support/parallel.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>

namespace regress::ingest {
namespace {

Loaded joined(std::vector<Loaded> parts) {
    Loaded all;
    for (auto& part : parts) {
        all.append(std::move(part));
    }
    drop_exports(all.runs);
    return all;
}

Loaded read_path(const fs::path& path, const Options& options, Origin origin) {
    std::vector<fs::path> files;
    try {
        files = files_under(path, origin);
    } catch (const Error& error) {
        return {.failures = {error}};
    }
    std::erase_if(files, [&](const fs::path& file) {
        return file != path && (file.filename() == options.packages.filename() ||
                                is_profile(options.mappings.profiles, file.lexically_relative(path)));
    });
    std::vector<Loaded> parts(files.size());
    parallel_for(files.size(), 1, [&](std::size_t i) {
        try {
            parts[i] = read_bytes(files[i], read_file(files[i]), options, files[i] == path ? origin : Origin::found);
        } catch (const Error& error) {
            parts[i].failures.push_back(error);
            parts[i].broken.push_back(files[i]);
        } catch (const std::bad_alloc&) {
            throw outside_error(files[i].string() + ": does not fit in the memory that is left");
        }
    });
    auto all = joined(std::move(parts));
    // TorchServe and Inductor leave other tables beside their reports.
    if (std::ranges::any_of(all.runs, [](const Run& run) {
            return text::is_one_of(run.info.format, {"torchserve", "inductor"});
        })) {
        std::erase_if(all.runs, [&](const Run& run) {
            if (run.info.format == "csv" && (all.foreign.empty() || all.foreign.back() != run.info.source)) {
                all.foreign.push_back(run.info.source);
            }
            return run.info.format == "csv";
        });
    }
    return all;
}

bool is_one_run(const std::vector<Run>& runs) {
    std::set<std::string> commits;
    std::set<std::string> ids;
    std::set<std::string> files;
    for (const auto& run : runs) {
        commits.insert(run.info.commit);
        ids.insert(run.info.id);
        files.insert(run.info.source);
    }
    commits.erase("");
    ids.erase("");
    return commits.size() <= 1 && ids.size() <= 1 && files.size() == runs.size();
}

/// A file, or a folder whose files are repeats or parts of one run.
Loaded read_night(const fs::path& path, const Options& options, Origin origin) {
    auto loaded = read_path(path, options, origin);
    const auto name = name_of(path);
    const bool several_files = !loaded.runs.empty() && loaded.runs.front().info.source != path.string();
    // A table such as `gh8812.csv` may be the whole history, as that job left it.
    const bool numbered = workflow_run(name.substr(0, name.find('.'))) &&
                          (several_files || (!spans_commits(loaded.runs) && !spans_days(loaded.runs)));
    if (!loaded.runs.empty() &&
        (numbered || (several_files && is_one_run(loaded.runs) && loaded.runs[0].info.format != "asv"))) {
        auto run = merge_files(std::exchange(loaded.runs, {}));
        run.info.source = path.string();
        if (numbered) {
            run.info.id = name.substr(0, name.find('.'));
        } else if (run.info.id.empty() && is_folder(path)) {
            run.info.id = name;
        }
        loaded.runs.push_back(std::move(run));
    }
    return loaded;
}

std::vector<Loaded> read_each(std::span<const fs::path> paths, const Options& options) {
    std::vector<Loaded> parts(paths.size());
    std::atomic<std::size_t> done{0};
    parallel_for(paths.size(), 1, [&](std::size_t i) {
        parts[i] = read_night(paths[i], options, Origin::found);
        console::progress("Reading", ++done, paths.size());
    });
    return parts;
}

void require_runs(const Loaded& loaded, const fs::path& path) {
    if (!loaded.runs.empty()) {
        return;
    }
    if (!loaded.failures.empty()) {
        throw Error(loaded.failures.front());
    }
    const auto hint = fmt::format("The formats are: {}.", text::join(format_names(), ", "));
    if (loaded.foreign.empty()) {
        throw input_error(fmt::format("{}: holds no result files", path.string()), hint);
    }
    throw input_error(fmt::format("{}: is not in a known result format",
                                  loaded.foreign[0] == "-" ? "standard input" : loaded.foreign[0]),
                      hint);
}

Results conclude(Loaded loaded) {
    Results results{std::move(loaded.runs), std::move(loaded.warnings), std::move(loaded.broken)};
    results.unread.insert(results.unread.end(), loaded.foreign.begin(), loaded.foreign.end());
    for (const auto& failure : loaded.failures) {
        results.warnings.push_back(fmt::format("{}; going on without it", failure.what()));
    }
    if (const auto count = loaded.foreign.size(); count > 0) {
        results.warnings.push_back(fmt::format("skipped {}{}: not in a known result format", loaded.foreign[0],
                                               count > 1 ? " and " + text::count(count - 1, "other file") : ""));
    }
    return results;
}

} // namespace

Results load_files(const fs::path& path, const Options& options) {
    auto loaded = read_path(path, options, Origin::named);
    require_runs(loaded, path);
    return conclude(std::move(loaded));
}

Results load_history(std::span<const fs::path> paths, const Options& options) {
    Loaded all;
    if (paths.size() == 1 && is_folder(paths[0]) && !is_report(paths[0])) {
        all = joined(read_each(nights_in(paths[0]), options));
    } else if (paths.size() == 1) {
        all = read_night(paths[0], options, Origin::named);
    } else {
        for (const auto& path : paths) {
            if (path != "-" && !fs::exists(path)) {
                throw input_error(path.string() + ": cannot be read: No such file or directory");
            }
        }
        all = joined(read_each(paths, options));
    }
    require_runs(all, paths.front());
    all.runs = arrange(std::move(all.runs));
    return conclude(std::move(all));
}

Results load_tonight(const fs::path& tonight, const Options& options) {
    auto loaded = read_night(tonight, options, Origin::named);
    require_runs(loaded, tonight);
    if (loaded.runs.size() > 1 && is_folder(tonight)) {
        return load_history({&tonight, 1}, options);
    }
    loaded.runs = arrange(std::move(loaded.runs));
    return conclude(std::move(loaded));
}

Results load_nights(const fs::path& tonight, const Options& options) {
    const auto name = name_of(tonight);
    const auto number = workflow_run(name.substr(0, name.find('.')));
    Results results;
    if (!number || !is_folder(tonight)) {
        results = load_tonight(tonight, options);
        if (results.runs.size() > 1 || tonight == "-") {
            return results;
        }
    }
    const auto parent = (tonight / "..").lexically_normal();
    auto nights = number ? nights_in(parent) : entries_of(parent);
    std::erase_if(nights, [&](const fs::path& path) {
        return is_folder(path) != is_folder(tonight) || (number && workflow_run(path.stem().string()) > number);
    });
    const auto own = std::ranges::find(nights, name, name_of);
    const auto own_path = own == nights.end() ? *nights.insert(own, tonight) : *own;

    Options earlier = options;
    earlier.commit = earlier.branch = "";
    earlier.time.reset();
    auto parts = read_each(nights, earlier);
    const auto& own_part = parts[static_cast<std::size_t>(std::ranges::find(nights, own_path) - nights.begin())];
    require_runs(own_part, tonight);
    const auto marker = own_part.runs.front().info;

    auto all = joined(std::move(parts));
    all.runs = arrange(std::move(all.runs));
    const auto last = std::ranges::find_if(all.runs, [&](const Run& run) {
        return run.info.source == marker.source || (!marker.id.empty() && run.info.id == marker.id) ||
               repeats(marker, run.info);
    });
    all.runs.erase(last == all.runs.end() ? last : last + 1, all.runs.end());
    // A file that holds one run names it.
    std::map<std::string, int> runs_in;
    for (const auto& run : all.runs) {
        ++runs_in[run.info.source];
    }
    for (auto& run : all.runs) {
        if (run.info.id.empty() && runs_in[run.info.source] == 1) {
            run.info.id = name_of(run.info.source);
        }
    }
    auto& info = all.runs.back().info;
    info.commit = info.commit.empty() ? options.commit : info.commit;
    info.branch = info.branch.empty() ? options.branch : info.branch;
    info.time = info.time ? info.time : options.time;
    return conclude(std::move(all));
}

} // namespace regress::ingest
