#pragma once

#include "app/history_source.h"
#include "store/signals.h"

#include <set>
#include <unordered_map>

namespace regress::app {

/// The stored signals as one branch has them, with their runs as places in its timeline. A branch that has no copy of
/// a signal starts from another's, as far as the two share its runs; so an id, and what was decided on it, holds on
/// both.
class BranchSignals {
public:
    /// The branch has runs.
    BranchSignals(store::Database& database, const Branch& branch, const Timeline& timeline);

    /// Oldest first, with their announcements and decisions.
    [[nodiscard]] const std::vector<Signal>& signals() const { return signals_; }
    [[nodiscard]] const std::set<std::string>& other_ids() const { return other_ids_; }
    [[nodiscard]] const std::vector<Fact>& facts() const { return facts_; }

    /// Whether a run that a signal rests on was since removed or marked bad, or a rename of its day undone.
    [[nodiscard]] bool is_undermined(const Signal& signal) const;

    /// Whether one clone has had both, and held them to be two.
    [[nodiscard]] bool are_distinct(const Signal& one, const Signal& other) const;

    void add_announcements(Signal& signal) const;

    /// A signal may lose episodes after it was told: to another clone's copy of it, or when runs go. If most of another
    /// signal is made of those, it has been told too.
    void add_earlier_telling(Signal& signal, std::span<const Signal> all) const;

    /// The place of a run. For one that is gone, that of its neighbour on one side.
    [[nodiscard]] RunIndex place_of(const store::RunRef& run, Neighbour neighbour) const;

    /// Makes these the branch's signals. Only a migration gives a stamp.
    void save(std::span<const Signal> signals, Stamp stamp = 0) const;

    [[nodiscard]] store::StoredSignal stored_form(Signal signal, Stamp created) const;

private:
    struct Source {
        store::StoredSignal stored;
        bool is_borrowed = false; ///< from another branch, or from a decision
        bool is_undermined = false;
        std::size_t place = 0; ///< in `signals_`
    };

    [[nodiscard]] bool has(const store::RunRef& run) const { return places_.contains(run.identity); }
    [[nodiscard]] bool keep_shared(store::StoredSignal& stored) const;
    [[nodiscard]] bool rests_on_disowned(const store::StoredSignal& stored) const;
    [[nodiscard]] Signal placed(const Source& source) const;
    [[nodiscard]] store::StoredSignal withdrawn_form(const Source& source, const Signal& signal) const;
    [[nodiscard]] Event event_of(const store::Announcement& told) const;
    void choose_sources();
    void save_announcements(const Signal& signal, Stamp stamp) const;

    store::Database& database_;
    const Branch& branch_;
    const Timeline& timeline_;
    std::unordered_map<std::string_view, RunIndex> places_; ///< by identity
    Labels merged_ids_;
    std::vector<Fact> facts_;
    std::multimap<std::string, store::Announcement> announcements_; ///< by the id of today
    std::map<std::string, Source> sources_;
    std::vector<Signal> signals_;
    std::set<std::string> other_ids_;
};

} // namespace regress::app
