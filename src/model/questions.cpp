#include "model/questions.h"

#include "support/numbers.h"

#include <cmath>

namespace regress {

bool is_score(const SeriesKey& key) {
    const auto& meaning = key.meaning;
    return (key.unit.empty() || key.unit == "%") &&
           (meaning.sort == Sort::check || (meaning.sort == Sort::other && meaning.better == Better::higher));
}

std::optional<double> questions_of(const SeriesKey& key) {
    if (!is_score(key) || better_of(key) != Better::higher) {
        return std::nullopt;
    }
    for (const auto& name : {std::string(scope_prefix) + "questions", std::string("questions")}) {
        if (const auto found = key.dimensions.find(name); found != key.dimensions.end()) {
            const auto count = parse_plain_number(found->second);
            return count >= 2 ? count : std::nullopt;
        }
    }
    return std::nullopt;
}

double largest_sampling_error(double questions) {
    return 0.5 / std::sqrt(questions);
}

} // namespace regress
