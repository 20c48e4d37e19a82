#include "model/timeline.h"

#include "model/conditions.h"
#include "support/text.h"

#include <unordered_map>

namespace regress {

std::uint32_t number_for(const std::string& name) {
    if (name.empty()) {
        return 0;
    }
    return static_cast<std::uint32_t>(std::stoul(text::digest(name).substr(8), nullptr, 16)) | 1U;
}

Timeline::Timeline(std::vector<RunInfo> runs, std::vector<RunNumber> numbers)
    : runs_(std::move(runs)), numbers_(std::move(numbers)) {
    std::unordered_map<std::string_view, RunIndex> firsts;
    for (RunIndex run; run < runs_.size(); ++run) {
        if (run == numbers_.size()) {
            numbers_.push_back(static_cast<RunNumber>(run.value() + 1));
        }
        by_number_.emplace_back(numbers_[run], run);
        hosts_.push_back(number_for(host_of(runs_[run])));
        const auto& commit = runs_[run].commit;
        firsts_of_commit_.push_back(commit.empty() ? run : firsts.try_emplace(commit, run).first->second);
    }
    std::ranges::sort(by_number_);
}

RunIndex Timeline::at_or_after(RunNumber number) const {
    const auto found = std::ranges::lower_bound(by_number_, std::pair(number, RunIndex()));
    return found == by_number_.end() ? RunIndex(runs_.size()).back(1) : found->second;
}

std::string Timeline::run_mark(RunIndex run) const {
    const auto& info = runs_[run];
    // A run's commit and time may be known only while it is the newest, when flags supply them; its id always is.
    const auto mark = info.id.empty() ? info.commit + (info.time ? std::to_string(*info.time) : "") : info.id;
    return mark.empty() ? info.source + std::to_string(run.value()) : mark;
}

} // namespace regress
