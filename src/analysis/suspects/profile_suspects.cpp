#include "analysis/suspects/profile_suspects.h"

#include "analysis/profiles/frame_names.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

// What was measured outweighs words that a path shares with a benchmark's name, and not a hint that a person wrote.
constexpr double profile_score = 50;

// How surely each sign means that a commit changed a function. Only their order has a reason.
constexpr double by_definition = 1;
constexpr double by_subject = 0.6;
constexpr double by_mention = 0.4;
constexpr double by_file = 0.2;

// A caller counts half as much as its callee, so those further out count for nothing.
constexpr double caller_discount = 0.5;
constexpr std::size_t callers_counted = 3;
constexpr std::size_t functions_counted = 20;
constexpr std::size_t functions_named = 3;

/// By frame. An operator counts as much as the kernels and operators that it is made of: it is what programs call.
std::map<std::string, double> weights_of(const SignalProfile& profile) {
    auto moved = profile.movers();
    moved.resize(std::min(moved.size(), functions_counted));
    double total = 0;
    std::ranges::for_each(moved, [&](const FunctionChange* one) { total += std::abs(one->difference()); });
    const bool is_trace = profile.explanation.recording != Recording::stacks;
    std::map<std::string, double> weights;
    for (const auto* function : moved) {
        double weight = std::abs(function->difference()) / total;
        const auto& path = function->path;
        const auto own = is_trace ? std::min(std::ranges::find_if(path, is_operator), path.end() - 1) : path.end() - 1;
        for (const auto& frame : std::set(own, path.end())) {
            weights[frame] += weight;
        }
        for (auto caller = own; caller != path.begin() && static_cast<std::size_t>(own - caller) < callers_counted;) {
            weights[*--caller] += weight *= caller_discount;
        }
    }
    return weights;
}

std::string without_marks(std::string_view name) {
    return text::replace_all(text::lower(name), "_", "");
}

/// The names under which source code knows a frame. A kernel that is a template is known by what it computes too.
std::vector<std::string> source_names(const std::string& frame, const Explanation& explanation) {
    std::vector<std::string> names{std::string(source_name(frame))};
    if (const auto& label = explanation.label(frame); label != frame && text::contains(label, "<")) {
        const auto inner = std::string_view(label).substr(label.find('<') + 1);
        names.emplace_back(inner.substr(0, inner.find_first_of(",>")));
    }
    // Shorter words are in every diff.
    std::erase_if(names, [](const std::string& name) { return name.size() < 3; });
    return names;
}

double evidence(const std::string& frame, const std::string& name, const Commit& commit, const Touches& touches) {
    const auto python = frame.find(".py:");
    const auto own_file = python == std::string::npos ? "" : frame.substr(0, python + 3);
    const bool has_file = std::ranges::any_of(touches.files, [&](const fs::path& file) {
        return own_file.empty()
                   ? name.size() > 3 && text::contains(without_marks(file.stem().string()), without_marks(name))
                   : file.filename() == own_file;
    });
    const bool has_definition =
        (has_file || own_file.empty()) &&
        std::ranges::any_of(touches.definitions, [&](const std::string& line) { return defines(line, name); });
    const double by_diff =
        has_definition ? by_definition : (touches.words.contains(name) ? by_mention : (has_file ? by_file : 0));
    // Many commits brush a function. One that names it in its subject too is about it.
    return by_diff + (text::identifiers(commit.subject).contains(name) ? by_subject : 0);
}

} // namespace

void score_by_profile(std::span<Suspect> suspects, std::span<const Touches> touches, const SignalProfile& profile) {
    std::vector<std::map<std::string, double>> reasons(suspects.size());
    for (const auto& [frame, weight] : weights_of(profile)) {
        std::vector<double> each(suspects.size());
        double total = 0;
        const auto names = source_names(frame, profile.explanation);
        for (std::size_t i = 0; i < suspects.size(); ++i) {
            for (const auto& name : touches[i].files.empty() ? std::span<const std::string>() : names) {
                each[i] = std::max(each[i], evidence(frame, name, suspects[i].commit, touches[i]));
            }
            total += each[i];
        }
        for (std::size_t i = 0; i < suspects.size(); ++i) {
            suspects[i].score += profile_score * weight * each[i] / std::max(1.0, total);
            if (each[i] > by_file) {
                reasons[i][profile.explanation.label(frame)] += weight * each[i];
            }
        }
    }
    for (std::size_t i = 0; i < suspects.size(); ++i) {
        std::vector<std::pair<std::string, double>> ordered(reasons[i].begin(), reasons[i].end());
        std::ranges::stable_sort(ordered, std::greater{}, [](const auto& reason) { return reason.second; });
        for (const auto& reason : std::span(ordered).first(std::min(functions_named, ordered.size()))) {
            suspects[i].functions.push_back(reason.first);
        }
    }
}

} // namespace regress::analysis
