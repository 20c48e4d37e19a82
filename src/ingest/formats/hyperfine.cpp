#include "ingest/reader.h"

#include "stats/robust.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["results"].is_array() && input.json["results"].first().has("command");
}

Measurement read_result(const Json& result, const Input& input) {
    Subject subject{result["command"].text(), "time", {"s"}};
    for (const auto& [name, value] : result["parameters"].members()) {
        subject.dimensions[name] = value.text();
    }
    const auto times = result["times"].numbers();
    const auto codes = result["exit_codes"].items();
    std::vector<double> passed;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (i >= codes.size() || codes[i].number() == 0) {
            passed.push_back(times[i]);
        }
    }
    if (times.empty()) {
        return measured(subject, result["mean"].number());
    }
    if (passed.empty()) {
        return unmeasured(subject, Status::failed);
    }
    if (passed.size() == times.size()) {
        return measured(subject, result["mean"].number(), trial_each(passed));
    }
    input.warn(subject.benchmark + ": left out " + text::count(times.size() - passed.size(), "run") +
               " that exited with an error");
    return measured(subject, stats::mean(passed), trial_each(passed));
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& result : input.json["results"].items()) {
        run.measurements.push_back(read_result(result, input));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader hyperfine_reader{"hyperfine", recognises, read};

} // namespace regress::ingest
