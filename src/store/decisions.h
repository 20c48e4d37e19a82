#pragma once

#include "model/decision.h"
#include "model/key.h"
#include "model/record.h"
#include "store/database.h"

/// What people, `publish` and `bisect` have said of signals.
namespace regress::store {

void state_fact(Database& database, const Fact& fact, Stamp stamp = 0);

/// Oldest first, with those that were undone.
[[nodiscard]] std::vector<Fact> facts(Database& database);

void mute(Database& database, const Mute& mute, Stamp stamp = 0);

/// Those that hold at a time.
[[nodiscard]] std::vector<Mute> mutes(Database& database, double time);

/// The names of the notes that hold the address of a signal's issue, and its bisection's JSON.
constexpr const char* issue_note = "issue";
constexpr const char* bisection_note = "bisection";

void note(Database& database, const std::string& signal, const std::string& name, const std::string& value,
          Stamp stamp = 0);

/// What else is known of a signal, by name. What it lacks comes from the signals that were merged into it.
[[nodiscard]] Labels notes(Database& database, const std::string& signal);

} // namespace regress::store
