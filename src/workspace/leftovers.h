#pragma once

#include "git/repository.h"
#include "ingest/reader.h"

/// Many harnesses append to a results file of their own, or leave the last one in place when they fail, and the recipe
/// copies that file. The next run in the same checkout must not find it.
namespace regress::workspace {

/// A checkout as its build left it.
struct BuiltTree {
    fs::path root;
    fs::file_time_type built_at;
    const git::Repository& repository;
    std::string commit;
};

/// Takes back the files that were written since the build and hold results: those that a reader knows, and copies of
/// `output`. All else stays, such as caches and data that was downloaded.
void remove_leftover_results(const BuiltTree& tree, const fs::path& output, const ingest::Options& reading);

} // namespace regress::workspace
