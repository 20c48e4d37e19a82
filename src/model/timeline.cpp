#include "model/timeline.h"

#include <unordered_map>

namespace regress {

Timeline::Timeline(std::vector<RunInfo> runs, std::vector<RunNumber> numbers)
    : runs_(std::move(runs)), numbers_(std::move(numbers)) {
    std::unordered_map<std::string_view, std::size_t> firsts;
    for (std::size_t place = 0; place < runs_.size(); ++place) {
        if (place == numbers_.size()) {
            numbers_.push_back(static_cast<RunNumber>(place) + 1);
        }
        places_.emplace_back(numbers_[place], place);
        const auto& commit = runs_[place].commit;
        commit_places_.push_back(commit.empty() ? place : firsts.try_emplace(commit, place).first->second);
    }
    std::ranges::sort(places_);
}

std::size_t Timeline::at_or_after(RunNumber number) const {
    const auto found = std::ranges::lower_bound(places_, std::pair(number, std::size_t{0}));
    return found == places_.end() ? std::max<std::size_t>(1, runs_.size()) - 1 : found->second;
}

std::size_t Timeline::at_or_before(RunNumber number) const {
    const auto found = std::ranges::upper_bound(places_, std::pair(number, runs_.size()));
    return found == places_.begin() ? 0 : std::prev(found)->second;
}

std::string Timeline::run_mark(std::size_t place) const {
    const auto& info = runs_[place];
    // A run's commit and time may be known only while it is the newest, when flags supply them; its id always is.
    const auto mark = info.id.empty() ? info.commit + (info.time ? std::to_string(*info.time) : "") : info.id;
    return mark.empty() ? info.source + std::to_string(place) : mark;
}

} // namespace regress
