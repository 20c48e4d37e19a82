#pragma once

#include "github/client.h"
#include "github/ledger.h"

#include <nlohmann/json_fwd.hpp>

#include <span>

namespace regress::github {

/// The first line of a body, by which it is found again.
[[nodiscard]] std::string marker(std::string_view kind, const std::string& key);
[[nodiscard]] std::optional<Item> marked(const std::vector<Item>& items, const std::string& mark);

/// Whether any item has a marker of this kind.
[[nodiscard]] bool has_marker(const std::vector<Item>& items, std::string_view kind);

/// Text that is not valid UTF-8 is mended, not refused.
[[nodiscard]] std::string dump(const nlohmann::json& value);

/// The signals' issues and their comments. Doing anything twice adds nothing.
class Issues {
public:
    /// `ledger` remembers each signal's issue, and may be null.
    Issues(Client& client, const Ledger* ledger) : client_(client), ledger_(ledger) {}

    /// The issues that have the label; they are read once.
    const std::vector<Item>& load();

    /// By its label, by its remembered number, or among the newest. The first id is the signal's own.
    [[nodiscard]] std::optional<Item> find(const std::vector<std::string>& ids);

    Item open(const std::string& id, const std::string& title, const std::string& words,
              std::vector<std::string> labels);

    /// A title that somebody has changed stays theirs.
    void rewrite(const Item& issue, const std::string& id, const std::string& title, const std::string& words);
    void close(const Item& issue);
    void reopen(const Item& issue);

    /// Closes the issues that other clones opened for the same signal, under its former ids.
    void close_duplicates(const Item& issue, std::span<const std::string> former_ids);

    [[nodiscard]] std::vector<Item> comments(const std::string& number);

    /// Whether an app or this token's owner wrote it. Anyone can write a marker.
    [[nodiscard]] bool is_own(const Item& item) { return item.author.empty() || item.author == client_.login(); }

    /// Returns whether anything changed.
    bool keep_comment(const std::string& number, const std::string& mark, const std::string& words);

    /// A note of the ledger on a signal, for this repository.
    [[nodiscard]] std::string recall(const std::string& id, const std::string& name) const;
    void remember(const std::string& id, const std::string& name, const std::string& value);

    /// Says what was done, unless nothing really was.
    void report(const std::string& action) const;

private:
    [[nodiscard]] std::optional<Item> find_unlabelled(const std::string& mark);
    void remember_issue(const std::string& id, const Item& issue);

    Client& client_;
    const Ledger* ledger_;
    std::optional<std::vector<Item>> labelled_;
    std::optional<std::vector<Item>> newest_;
};

} // namespace regress::github
