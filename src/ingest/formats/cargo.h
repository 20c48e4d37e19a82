#pragma once

#include "ingest/reader.h"

#include <algorithm>

namespace regress::ingest {

/// Follows the lines with which cargo starts each target: `Running benches/json.rs
/// (target/release/deps/json-0123abcd)`.
class CargoTargets {
public:
    /// Says whether the line starts a target.
    bool take(std::string_view line) {
        const auto folder = line.rfind("deps");
        if (!text::trim(line).starts_with("Running ") || folder == std::string_view::npos || line.size() < folder + 5) {
            return false;
        }
        const auto file = line.substr(folder + 5);
        name_ = file.substr(0, file.rfind('-'));
        // Two packages of a workspace may have targets of one name, whose files differ only in their digests.
        auto& files = files_[name_];
        occurrence_ = static_cast<std::size_t>(std::ranges::find(files, file) - files.begin()) + 1;
        if (occurrence_ > files.size()) {
            files.emplace_back(file);
        }
        return true;
    }

    [[nodiscard]] const std::string& name() const { return name_; }

    /// Empty for the first target of a name.
    [[nodiscard]] std::string occurrence() const { return occurrence_ > 1 ? std::to_string(occurrence_) : ""; }

private:
    std::map<std::string, std::vector<std::string>> files_;
    std::string name_;
    std::size_t occurrence_ = 0;
};

} // namespace regress::ingest
