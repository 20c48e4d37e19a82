#include "app/export.h"

#include "app/history.h"
#include "support/console.h"
#include "support/interrupt.h"

namespace regress::app {

void export_runs(const HistorySource& source, const std::vector<std::string>& names, report::Export form,
                 const std::string& out) {
    const auto& db = source.db;
    auto database = open_history(db, store::Access::read, {});
    if (std::error_code absent; fs::equivalent(db, out, absent)) {
        throw input_error(out + ": is the history itself", "Give --out another file.");
    }
    std::vector<StoredRun> runs;
    database.read([&] {
        runs = names.empty() ? store::runs(database) : find_runs(database, names, Breadth::any, source.repo);
        std::erase_if(runs, [&](const StoredRun& run) { return run.bad && names.empty(); });
        for (const auto& run : form.format == report::ExportFormat::csv ? std::span(runs) : std::span<StoredRun>()) {
            for (const auto& result : store::results(database, run.number)) {
                std::ranges::for_each(result.key->dimensions,
                                      [&](const auto& entry) { form.dimensions.insert(entry.first); });
            }
        }
    });
    if (form.repository.empty()) {
        form.repository = environment_variable("GITHUB_REPOSITORY");
    }
    form.is_timed = std::ranges::all_of(runs, [](const StoredRun& run) { return run.info.time.has_value(); });
    const auto produce = [&](const Sink& sink) {
        sink(form.start());
        for (std::size_t place = 0; place < runs.size(); ++place) {
            check_interrupt();
            sink(form.text_of(load_run(database, runs[place]), place + 1));
        }
        sink(form.end());
    };
    out.empty() ? produce(console::print_data) : stream_file(out, produce);
}

} // namespace regress::app
