#include "ingest/large_export.h"

#include "model/condense.h"
#include "report/export.h"

#include <doctest/doctest.h>
#include <unistd.h>

using namespace regress;

TEST_CASE("an export that is read in pieces gives each run whole") {
    using report::ExportFormat;
    const auto* awkward = intern({"line}\"\n{two", "time", {{"device", " a,b"}}, "s"});
    const auto* plain = intern({"plain", "time", {}, "s"});
    const auto file = fs::temp_directory_path() / ("regress-export-" + std::to_string(::getpid()));
    for (const auto format : {ExportFormat::csv, ExportFormat::json, ExportFormat::v3}) {
        const report::Export form{format, {"device"}};
        auto text = form.start();
        for (std::size_t number = 1; number <= 5; ++number) {
            text += form.text_of(
                {{.identity = std::to_string(number)}, {{plain, 1}, {awkward, 2, {{.centre = 2}, {.centre = 2}}}}},
                number);
        }
        write_file(file, text + form.end());
        std::size_t pieces = 0;
        const auto take = [&](const std::vector<Run>& runs) {
            REQUIRE(runs.size() == 1);
            CHECK(runs[0].info.identity == std::to_string(++pieces));
            CHECK(runs[0].measurements.at(1).key == awkward);
            CHECK(trial_centres(runs[0].measurements[1]) == std::vector{2.0, 2.0});
        };
        ingest::load_in_pieces(file, {}, take, 1);
        CHECK(pieces == 5);
        if (format == ExportFormat::json) {
            write_file(file, text);
            CHECK_THROWS_AS(ingest::load_in_pieces(
                                file, {}, [](const std::vector<Run>&) {}, 1),
                            Error);
        }
    }
    fs::remove(file);
}
