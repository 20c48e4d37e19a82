#include "report/explanation.h"

#include "analysis/profiles/frame_names.h"
#include "report/figures.h"
#include "report/trace_cause.h"
#include "report/trace_changes.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::report {
namespace {

// More than these are not read; the JSON has them all.
constexpr std::size_t functions_shown = 10;
constexpr std::size_t changes_shown = 8;
constexpr std::size_t callers_shown = 3;
constexpr std::size_t files_shown = 10;
constexpr double least_share_shown = 0.01;
constexpr std::size_t longest_name = 60;

std::string cost_text(double cost, const Explanation& explanation) {
    return human(cost, text::is_one_of(explanation.unit, {"s", "B"}) ? explanation.unit : "count");
}

bool has_repeats(const Explanation& explanation) {
    return std::min(explanation.coverage[0].repeats, explanation.coverage[1].repeats) > 1;
}

/// Whether some functions lost about what others gained, and that is much of the whole.
bool has_only_traded_costs(const Attribution& part) {
    // Each of the two is at least this share of the total, which an ordinary run's noise is not.
    constexpr double least_share = 0.05;
    std::array<double, 2> moves{};
    for (const auto& function : part.functions) {
        moves.at(function.difference() > 0 ? 0 : 1) += function.is_noise() ? 0 : std::abs(function.difference());
    }
    const auto [smaller, larger] = std::ranges::minmax(moves);
    return smaller > least_share * part.base && smaller > larger / 2;
}

std::string totals_text(const Explanation& explanation) {
    const auto& whole = explanation.whole();
    const auto* subject = explanation.recording == Recording::kernel_summary ? "all kernels, "
                          : explanation.parts.empty()                        ? ""
                          : explanation.coverage[0].steps > 0                ? "a step, "
                                                                             : "the whole trace, ";
    return fmt::format("{}{} to {}{} ({}{})", subject, cost_text(whole.base, explanation),
                       cost_text(whole.next, explanation),
                       text::is_one_of(explanation.unit, {"s", "B"}) ? "" : " " + explanation.unit,
                       whole.base > 0 ? signed_percent(whole.next / whole.base - 1) : "new",
                       whole.is_noise() && whole.difference() != 0 ? ", within the noise" : "");
}

void add_parts(Document& document, const Explanation& explanation) {
    std::vector<Line> rows;
    for (const auto& part : explanation.parts) {
        if (part.base > 0 || part.next > 0) {
            rows.push_back({part.name == idle_part ? "idle, waiting for the host" : part.name,
                            human(part.base, "s"),
                            human(part.next, "s"),
                            (part.difference() < 0 ? "" : "+") + human(part.difference(), "s"),
                            {part.is_noise() && part.difference() != 0 ? "within the noise" : "", Style::faint}});
        }
    }
    document.table({"time in", ">before", ">after", ">change", "note"}, std::move(rows));
}

/// The largest that are not noise, in their order.
std::vector<const FunctionChange*> functions_to_show(const Attribution& part) {
    std::vector<const FunctionChange*> shown;
    for (const auto& function : part.functions) {
        if (!function.is_noise() && (std::abs(function.share) >= least_share_shown || function.share == 0)) {
            shown.push_back(&function);
        }
    }
    std::ranges::stable_sort(shown, std::greater{},
                             [](const FunctionChange* one) { return std::abs(one->difference()); });
    shown.resize(std::min(shown.size(), functions_shown));
    std::ranges::sort(shown);
    return shown;
}

/// Gives whether there was any to show.
bool add_functions(Document& document, const std::string& title, const Attribution& part,
                   const Explanation& explanation) {
    std::vector<Line> rows;
    const auto shown = functions_to_show(part);
    const auto brief = [&](const FunctionChange* one) {
        return text::shorten(explanation.label(one->name), longest_name);
    };
    for (const auto* function : shown) {
        const bool is_ambiguous = std::ranges::count(shown, brief(function), brief) > 1;
        auto callers = telling_callers(*function, explanation);
        for (auto& caller : callers) {
            caller = text::shorten(caller, explanation.recording == Recording::stacks ? longest_name / 2
                                                                                      : longest_name * 2 / 3);
        }
        rows.push_back({{is_ambiguous ? explanation.label(function->name) : brief(function), Style::name},
                        part.has_telling_shares() ? fmt::format("{:.0f}%", 100 * function->share) : "",
                        cost_text(function->base, explanation),
                        cost_text(function->next, explanation),
                        {text::join(callers, " ← "), Style::name},
                        function->is_touched || function->touched_caller.empty()
                            ? Span{function->is_touched ? "yes" : "", Style::strong}
                            : Span{"under " + text::shorten(function->touched_caller, longest_name / 2), Style::name}});
    }
    const bool has_rows = !rows.empty();
    document.table({title, ">share", ">own cost before", ">after", "mostly called from", "in the diff"},
                   std::move(rows));
    return has_rows;
}

/// Where nothing stands out, the largest moves are still what more repeats would settle.
void add_doubt(Document& document, const Explanation& explanation) {
    const auto& functions = explanation.work.functions;
    if (functions.empty()) {
        document.paragraph({explanation.whole().difference() == 0 ? "The two profiles do not differ."
                                                                  : "No function's own cost differs."});
        return;
    }
    const auto& largest =
        *std::ranges::max_element(functions, {}, [](const FunctionChange& one) { return std::abs(one.difference()); });
    document.paragraph(
        {"No function's change exceeds the noise. The largest is that of ",
         {text::shorten(explanation.label(largest.name), longest_name), Style::name},
         fmt::format(", from {} to {}.", cost_text(largest.base, explanation), cost_text(largest.next, explanation))});
}

void add_findings(Document& document, const Explanation& explanation) {
    for (const auto& caution : explanation_cautions(explanation)) {
        document.paragraph({caution});
    }
    if (explanation.cause) {
        document.paragraph({cause_text(*explanation.cause, explanation)});
    }
    add_parts(document, explanation);
    for (const auto& change :
         std::span(explanation.changes).first(std::min(changes_shown, explanation.changes.size()))) {
        document.paragraph(change_line(change, explanation));
    }
    constexpr std::array titles{"function", "operator", "kernel", "kernel"};
    bool has_any = !explanation.changes.empty();
    if (is_worth_a_table(explanation.work, explanation)) {
        has_any |= add_functions(document, titles.at(static_cast<std::size_t>(explanation.recording)), explanation.work,
                                 explanation);
    }
    if (is_worth_a_table(explanation.idle, explanation)) {
        has_any |= add_functions(document, "on the host, while the device is idle", explanation.idle, explanation);
    }
    if (!has_any) {
        add_doubt(document, explanation);
    }
    if (const auto basis = explanation_basis(explanation); !basis.empty()) {
        document.paragraph({{basis, Style::faint}});
    }
    if (const auto& files = explanation.files; !files.empty()) {
        const auto shown = std::span(files).first(std::min(files_shown, files.size()));
        document.paragraph(
            {"Changed files: ",
             {text::join({shown.begin(), shown.end()}, ", "), Style::name},
             files.size() > shown.size() ? fmt::format(" and {} more.", files.size() - shown.size()) : "."});
    }
}

} // namespace

std::string explanation_title(const Explanation& explanation) {
    return "Where the difference lies: " + totals_text(explanation);
}

std::string explanation_basis(const Explanation& explanation) {
    const auto side = [](const Coverage& coverage) {
        return text::count(coverage.repeats, "profile") +
               (coverage.ranks > 1 ? fmt::format(" of {} ranks", coverage.ranks) : "") +
               (coverage.steps > 0
                    ? fmt::format(" ({}{})", text::count(coverage.steps, "step"),
                                  coverage.warmup > 0 ? fmt::format(", without {} of warm-up", coverage.warmup) : "")
                    : "");
    };
    if (explanation.unit == "instructions") {
        return "";
    }
    return fmt::format("This rests on {} before and {} after. {}What does not exceed {} is left out.",
                       side(explanation.coverage[0]), side(explanation.coverage[1]),
                       explanation.recording == Recording::host_trace
                           ? "No GPU's kernels are in them, so the times are the CPU's. "
                           : "",
                       has_repeats(explanation) ? "their noise" : "the noise that they show");
}

std::vector<std::string> explanation_cautions(const Explanation& explanation) {
    const auto& base = explanation.coverage[0];
    const auto& next = explanation.coverage[1];
    const auto devices = [](const Coverage& side) {
        return text::join({side.devices.begin(), side.devices.end()}, " and ");
    };
    std::vector<std::string> cautions;
    if (base.devices != next.devices && !base.devices.empty() && !next.devices.empty()) {
        cautions.push_back(
            fmt::format("The devices differ: {} before, and {} after. That alone changes kernels and their times.",
                        devices(base), devices(next)));
    }
    if (base.ranks != next.ranks) {
        cautions.push_back(fmt::format("There {} before, and {} after. Each side is the mean of its own.",
                                       base.ranks == 1 ? "is 1 rank" : fmt::format("are {} ranks", base.ranks),
                                       next.ranks));
    }
    if (base.has_python != next.has_python) {
        cautions.emplace_back("Only one side was recorded with Python's stacks. They slow the host, and its modules "
                              "and functions only seem new or gone.");
    }
    if (explanation.recording != Recording::stacks && base.steps == 0) {
        cautions.emplace_back(
            "No steps are marked, so set-up and warm-up count, and both sides must have run as many iterations.");
    }
    if (explanation.recording == Recording::stacks && has_only_traded_costs(explanation.work)) {
        cautions.emplace_back("Some functions lost about what others gained. If the harness runs for a fixed time, the "
                              "figures are no costs: slower code just ran less often. Fix its number of iterations.");
    }
    if (explanation.is_unlike_benchmark) {
        cautions.emplace_back("The benchmark's own change is of quite another size: the profiler may distort the cost, "
                              "or cover other work.");
    }
    if (!has_repeats(explanation) && explanation.unit != "instructions") {
        cautions.emplace_back("Without repeats on both sides, a change may be no more than the noise between runs.");
    }
    return cautions;
}

std::vector<std::string> telling_callers(const FunctionChange& function, const Explanation& explanation) {
    const auto outer = std::span(function.path).first(function.path.size() - 1);
    std::vector<std::string> callers(outer.rbegin(), outer.rend());
    if (explanation.recording != Recording::stacks && !outer.empty()) {
        const bool is_wrapped = outer.back() == function.name || !analysis::is_operator(outer.back());
        callers = {is_wrapped ? "" : outer.back(), analysis::operator_in(outer), analysis::place_in(outer)};
        std::erase(callers, "");
        callers.erase(std::unique(callers.begin(), callers.end()), callers.end());
    }
    callers.resize(std::min(callers.size(), callers_shown));
    return callers;
}

bool is_worth_a_table(const Attribution& part, const Explanation& explanation) {
    constexpr double least_of_step = 0.1;
    const double step = explanation.step.difference();
    const bool is_large = !part.is_noise() && std::abs(part.difference()) >= least_of_step * std::abs(step);
    return &part == &explanation.idle ? is_large && part.difference() * step > 0
                                      : is_large || !is_worth_a_table(explanation.idle, explanation);
}

void add_explanation(Document& document, const Explanation& explanation) {
    document.heading({explanation_title(explanation)});
    add_findings(document, explanation);
}

void add_signal_profile(Document& document, const SignalProfile& profile) {
    const bool shows_change = !profile.movers().empty();
    const auto& whole = profile.explanation.whole();
    const bool is_opposite =
        !whole.is_noise() && whole.difference() != 0 && (whole.difference() > 0) != profile.is_worse;
    const auto* finding =
        shows_change
            ? (whole.is_noise() || is_opposite ? "only some parts changed along with it" : "the cost changed too")
            : (is_opposite ? "the cost went the other way" : "nothing accounts for this by more than the noise");
    document.paragraph({"In the profiles of ", name_span(profile.key),
                        fmt::format(", {}: {}.", finding, totals_text(profile.explanation))});
    if (shows_change) {
        add_findings(document, profile.explanation);
    }
}

} // namespace regress::report
