#pragma once

#include "model/backtest.h"
#include "model/culprit.h"
#include "model/history.h"
#include "report/document.h"

#include <span>

/// The documents that become issues and their comments.
namespace regress::report {

struct SignalContext {
    const Listing& listing;
    std::string commit_url;
    std::string config_path; ///< of the file that bisects the first new signal, if one is written
    std::string db;          ///< where `publish` finds the history, if it is a database
};

/// What moved, by how much, how sure, since which commits, and how to bisect it.
[[nodiscard]] Document issue_document(std::span<const SignalView> signals, const SignalContext& context);

/// The new signals in full, and a line for each of the others.
[[nodiscard]] Document nightly_document(std::span<const SignalView> signals, const SignalContext& context);

/// A line for each signal.
void add_signal_table(Document& document, std::span<const SignalView> signals);

void add_withdrawn(Document& document, const Listing& listing);

/// What an issue says of the nights alone, with no guess at the cause.
[[nodiscard]] Document findings_document(const SignalView& signal, const std::string& commit_url);

} // namespace regress::report
