#pragma once

#include "store/json.h"
#include "store/old_formats/migrate.h"
#include "store/signals.h"

namespace regress::store {

/// Takes the rows of the old tables, which the old ref holds too, as JSON. Runs come before what refers to them, and
/// are named by their old identities, or by null for one before all that are left.
class OldRows {
public:
    explicit OldRows(Database& database) : database_(database) {}

    [[nodiscard]] static Stamp stamp_of(const json& seconds);
    [[nodiscard]] static std::string identity_of(const json& run);

    /// Notes a run, and gives it for storing.
    [[nodiscard]] RunInfo take_run(const json& row);
    void take_signal(const json& row, std::string_view members, const std::function<Key(std::uint32_t)>& key_of);

    /// Of any other table. `deleted` is when it was, if so.
    void take(std::string_view table, const json& row, Stamp deleted = 0);

    [[nodiscard]] const FirstRelease& first_release() const { return first_release_; }

private:
    [[nodiscard]] RunRef run_named(const json& identity) const;
    void take_decision(const json& row, Stamp deleted);
    void take_fact(const json& row);

    Database& database_;
    std::map<std::string, StoredRun> runs_;
    FirstRelease first_release_;
};

} // namespace regress::store
