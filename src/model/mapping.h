#pragma once

#include "model/field.h"
#include "model/key.h"

#include <filesystem>
#include <optional>

namespace regress {

/// One entry of `readers:` in the settings: where a harness's JSON has its results. A text that starts with a slash is
/// a JSON Pointer, and any other stands for itself.
struct Mapping {
    std::string files;   ///< a pattern for the file's name
    std::string results; ///< a list, an object whose keys name the benchmarks, or one result

    // These start at a result.
    std::string benchmark;
    std::string metric;
    std::string value;
    std::string iterations;
    std::string unit;
    std::string status;

    // These start at the document.
    std::string commit;
    std::string time;

    std::optional<Better> better;
    Labels dimensions;
    std::string runs; ///< a list of runs, at each of which `results`, `commit` and `time` then start
};

/// Where a run keeps the profiles of some benchmarks.
struct ProfilePlace {
    std::string benchmark;      ///< a pattern
    std::string pattern;        ///< of paths within a run's folder; empty if only the newest run has one
    std::filesystem::path file; ///< the newest run's file or folder, if a flag names it
};

/// What the settings say about reading results.
struct Mappings {
    std::vector<Mapping> json;
    std::map<std::string, Role> columns; ///< by title, in small letters
    std::vector<ProfilePlace> profiles;
};

} // namespace regress
