#pragma once

#include "git/repository.h"
#include "ingest/reader.h"

#include <set>

namespace regress::workspace {

/// A checkout as its build left it.
struct BuiltTree {
    fs::path root;
    fs::file_time_type built_at;
    const git::Repository& repository;
    std::string commit;
};

/// Many harnesses append to a results file of their own, or leave the last one in place when they fail, and the recipe
/// copies or converts that file. The next run in the same checkout must not find it.
class Leftovers {
public:
    /// Takes back the files that were written since the build and hold the results in `output`, or that have held
    /// results before. All else stays, such as caches and a benchmark's own data.
    void take_back(const BuiltTree& tree, const fs::path& output, const ingest::Options& reading);

private:
    std::set<fs::path> known_; ///< within a checkout
};

} // namespace regress::workspace
