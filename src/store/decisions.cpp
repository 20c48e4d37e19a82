#include "store/database.h"

#include "support/time.h"

namespace regress::store {

void Database::decide(const Decision& decision) {
    // A link adds to a verdict, and does not replace it.
    constexpr const char* upsert = R"(
INSERT INTO decisions VALUES (?1, ?2, ?3, ?4, ?5, ?6, '', '', '') ON CONFLICT DO UPDATE SET
  verdict = iif(?2 = 'linked', verdict, ?2), reason = iif(?3 = '', reason, ?3), issue = iif(?4 = '', issue, ?4),
  culprit = iif(?5 = '', culprit, ?5), time = ?6)";
    db_.execute(upsert,
                {decision.signal, decision.verdict, decision.reason, decision.issue, decision.culprit, decision.time});
}

void Database::forget(const std::string& signal) {
    db_.execute("DELETE FROM decisions WHERE signal = ?", {signal});
}

std::vector<Decision> Database::decisions() const {
    std::vector<Decision> all;
    auto rows =
        db_.query("SELECT signal, verdict, reason, issue, culprit, time, kind, onset, benchmark FROM decisions");
    while (rows.next()) {
        all.push_back({rows.text(0),
                       rows.text(1),
                       rows.text(2),
                       rows.text(3),
                       rows.text(4),
                       rows.real(5).value_or(0),
                       {rows.text(6), rows.text(7), rows.text(8)}});
    }
    return all;
}

void Database::mute(const Mute& mute) {
    db_.execute("REPLACE INTO mutes VALUES (?, ?, ?)", {mute.pattern, mute.until, mute.reason});
}

std::vector<Mute> Database::mutes(double time) const {
    std::vector<Mute> mutes;
    for (auto rows = db_.query("SELECT pattern, until, reason FROM mutes WHERE until > ? ORDER BY pattern", {time});
         rows.next();) {
        mutes.push_back({rows.text(0), rows.real(1).value_or(0), rows.text(2)});
    }
    return mutes;
}

Labels Database::notes(const std::string& signal) const {
    Labels notes;
    if (has_signals()) {
        for (auto rows = db_.query("SELECT name, value FROM notes WHERE signal = ?", {signal}); rows.next();) {
            notes[rows.text(0)] = rows.text(1);
        }
    }
    return notes;
}

void Database::note(const std::string& signal, const std::string& name, const std::string& value) {
    if (notes(signal)[name] != value) {
        write([&] { db_.execute("REPLACE INTO notes VALUES (?, ?, ?, ?)", {signal, name, value, now()}); });
    }
}

void Database::record_bisection(const std::string& signal, const std::string& culprit, const std::string& result) {
    write([&] {
        if (!culprit.empty()) {
            decide({.signal = signal, .verdict = "linked", .culprit = culprit, .time = now()});
        }
        note(signal, bisection_note, result);
    });
}

} // namespace regress::store
