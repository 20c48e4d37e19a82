#include "ingest/formats/shared_meanings.h"
#include "ingest/identity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["results"].first().has("median(elapsed)");
}

/// Its figures are for one iteration, which does a whole batch. Its own table shows them for each unit.
std::vector<Run> read(const Input& input) {
    Run run;
    Occurrences occurrences;
    for (const auto& result : input.json["results"].items()) {
        const auto size = result["complexityN"].number() > 0 ? result["complexityN"].text() : "";
        const double share = 1 / std::max(1e-9, result["batch"].number().value_or(1));
        auto subject = occurrences.next(
            {result["name"].text(), "time", {"s", share}, {{"n", size}}, {{"suite", result["title"].text()}}});
        subject.meaning = meanings::duration;
        add_details(subject, {{"unit", result["unit"].text()}}, run.info);
        std::vector<double> epochs;
        for (const auto& epoch : result["measurements"].items()) {
            std::ranges::copy(epoch["elapsed"].numbers(), std::back_inserter(epochs));
        }
        run.measurements.push_back(measured(subject, result["median(elapsed)"].number(), one_trial(std::move(epochs))));
        // Without the hardware's counters it writes 0.
        if (const auto instructions = result["median(instructions)"].number(); instructions > 0) {
            subject.metric = "instructions";
            subject.unit = {"events", share};
            subject.meaning = declared::processor_work;
            run.measurements.push_back(measured(subject, instructions));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader nanobench_reader{"nanobench", recognises, read};

} // namespace regress::ingest
