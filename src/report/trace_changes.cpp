#include "report/trace_changes.h"

#include "report/figures.h"
#include "support/text.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace regress::report {
namespace {

constexpr std::size_t kernels_named = 3;
constexpr std::size_t longest_kernel = 160; // the names of generated kernels may differ in one word, anywhere

class Sentence {
public:
    Sentence(const TraceChange& change, const Explanation& explanation)
        : change_(change), explanation_(explanation), is_on_host_(explanation.recording == Recording::host_trace),
          each_(explanation.coverage[0].steps > 0 ? " a step" : "") {}

    Line write() {
        switch (change_.kind) {
        case Alteration::slower:
        case Alteration::faster:
            subject();
            say(fmt::format(" is {}: {}{}", change_.kind == Alteration::slower ? "slower" : "faster", times(),
                            change_.next_calls == 0 ? "" : ", in " + counts()));
            break;
        case Alteration::copy:
            say(change_.base_calls == 0 ? "There is a new copy, " : "There are more copies, ");
            subject();
            say(fmt::format(": {}, in {}", times(), counts()));
            break;
        case Alteration::more_calls:
        case Alteration::fewer_calls:
            subject();
            say(fmt::format(" {}: {}, {} {}", how_often(), times(), change_.next_calls == 0 ? "and it had" : "in",
                            counts()));
            break;
        case Alteration::synchronisation:
            write_wait();
            break;
        case Alteration::fallback:
            subject({change_.operation});
            say(fmt::format(" fell back to the CPU: {}, and {} fewer launches", times(),
                            calls_text(change_.base_calls - change_.next_calls)));
            break;
        case Alteration::host:
            say(change_.difference() > 0 ? "The device waits longer for the host in "
                                         : "The device waits less for the host in ");
            subject();
            say(": " + times());
            break;
        default:
            write_replacement();
        }
        say(change_.is_partial ? ", not counting its other callers" : "");
        say(change_.rank ? fmt::format(", mostly on rank {}.", *change_.rank) : ".");
        if (change_.kind == Alteration::slower && change_.activity == Activity::communicating) {
            say(" That includes waiting for other ranks.");
        }
        return std::move(line_);
    }

private:
    void say(std::string words) { line_.emplace_back(std::move(words)); }
    void name(const std::string& whole) {
        line_.emplace_back(text::shorten(explanation_.label(whole), longest_kernel), Style::name);
    }

    void names(const std::vector<std::string>& all) {
        for (std::size_t i = 0; i < std::min(all.size(), kernels_named); ++i) {
            say(i == 0 ? "" : (i + 1 == all.size() ? " and " : ", "));
            name(all[i]);
        }
        say(all.size() > kernels_named ? fmt::format(" and {} more", all.size() - kernels_named) : "");
    }

    /// With its operator and its place, where they add something.
    void subject(const std::vector<std::string>& all) {
        names(all);
        bool is_open = false;
        for (const auto* outer : {&change_.operation, &change_.place}) {
            if (!outer->empty() && *outer != all[0]) {
                say(std::exchange(is_open, true) ? ", in " : " (in ");
                name(*outer);
            }
        }
        say(is_open ? ")" : "");
    }
    void subject() { subject(change_.next_names); }

    [[nodiscard]] std::string times() const {
        return fmt::format("{} to {}{}", human(change_.base, "s"), human(change_.next, "s"), each_);
    }

    [[nodiscard]] std::string counted(double calls) const {
        const bool is_one = calls_text(calls) == "1";
        return calls_text(calls) + (is_on_host_                             ? (is_one ? " call" : " calls")
                                    : change_.activity == Activity::copying ? (is_one ? " copy" : " copies")
                                                                            : (is_one ? " launch" : " launches"));
    }

    [[nodiscard]] std::string counts() const {
        const bool is_same = calls_text(change_.base_calls) == calls_text(change_.next_calls);
        if (is_same || change_.base_calls == 0 || change_.next_calls == 0) {
            return counted(std::max(change_.base_calls, change_.next_calls));
        }
        return fmt::format("{} where there {} {}", counted(change_.next_calls),
                           calls_text(change_.base_calls) == "1" ? "was" : "were", calls_text(change_.base_calls));
    }

    [[nodiscard]] std::string how_often() const {
        if (change_.base_calls == 0 || change_.next_calls == 0) {
            return change_.base_calls == 0 ? "is new" : "is gone";
        }
        return fmt::format("is {} {} often", is_on_host_ ? "called" : "launched",
                           change_.kind == Alteration::more_calls ? "more" : "less");
    }

    void write_wait() {
        const bool is_more = change_.next_calls > change_.base_calls;
        say(is_more ? (change_.base_calls == 0 ? "There is a new synchronisation in "
                                               : "There are more synchronisations in ")
                    : (change_.next_calls == 0 ? "A synchronisation is gone from "
                                               : "There are fewer synchronisations in "));
        subject();
        say(fmt::format(": {} to {}{}. The device's idle time after them goes from {} to {}",
                        calls_text(change_.base_calls), calls_text(change_.next_calls), each_, human(change_.base, "s"),
                        human(change_.next, "s")));
    }

    void write_replacement() {
        const auto& owner = change_.operation.empty() ? change_.place : change_.operation;
        const bool is_owned = !owner.empty() && owner != change_.base_names[0] && owner != change_.next_names[0];
        is_owned ? subject({owner}) : say("The program");
        say(" now uses ");
        names(change_.next_names);
        say(" in place of ");
        names(change_.base_names);
        say(change_.kind == Alteration::replaced
                ? ": "
                : fmt::format(", so that {} became {}: ", counted(change_.base_calls), calls_text(change_.next_calls)));
        say(times());
    }

    const TraceChange& change_;
    const Explanation& explanation_;
    bool is_on_host_;
    std::string each_;
    Line line_;
};

} // namespace

std::string calls_text(double calls) {
    return fmt::format("{:.{}f}", calls,
                       calls >= 100 || std::abs(calls - std::round(calls)) < 0.005 ? 0 : (calls < 1 ? 2 : 1));
}

Line change_line(const TraceChange& change, const Explanation& explanation) {
    return Sentence(change, explanation).write();
}

} // namespace regress::report
