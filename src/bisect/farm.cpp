#include "bisect/farm.h"

#include <algorithm>

namespace regress::bisect {

std::vector<std::size_t> ends_to_run(const Records& records, const Range& range, double most_lost) {
    // Among twenty models, some come twice in this many runs all but once in a million times.
    constexpr std::size_t runs_to_meet_again = 20;
    struct Model {
        std::size_t runs = 0;
        std::set<std::size_t> positions;
    };
    std::map<std::string, Model> models;
    const auto runs = runs_in(records, range);
    for (const auto* run : runs) {
        auto& model = models[run->machine()];
        ++model.runs;
        model.positions.insert(range.position_of(run->revision).value_or(0));
    }
    if (runs.size() >= runs_to_meet_again && models.size() == runs.size()) {
        throw input_error("every run names another machine, such as '" + models.begin()->first +
                              "', so none can be compared",
                          "Let the results name the model of device, and not the device itself.");
    }
    std::set<std::size_t> lacking;
    std::size_t lost = 0;
    for (const auto& [name, model] : models) {
        for (const auto end : {std::size_t{0}, range.last}) {
            if (!model.positions.contains(end) && !records.failure_of(range.at(end))) {
                lacking.insert(end);
            }
        }
        lost += model.positions.contains(0) && model.positions.contains(range.last) ? 0 : model.runs;
    }
    return static_cast<double>(lost) > most_lost * static_cast<double>(runs.size())
               ? std::vector(lacking.begin(), lacking.end())
               : std::vector<std::size_t>{};
}

std::vector<std::string> models_not_compared(const Records& records, const Range& range) {
    std::map<std::string, std::set<Revision>> revisions;
    for (const auto* run : records.in_order()) {
        revisions[run->machine()].insert(run->revision);
    }
    std::vector<std::string> models;
    for (const auto& [model, own] : revisions) {
        if (!own.contains(range.at(0)) || !own.contains(range.at(range.last))) {
            models.push_back(model);
        }
    }
    return models;
}

} // namespace regress::bisect
