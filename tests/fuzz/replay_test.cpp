#include "ingest/read_bytes.h"
#include "targets.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("no parser crashes on any fixture or on what the fuzzer found, whole or cut in half") {
    const auto targets = fuzz::target_names();
    for (const auto& entry : fs::recursive_directory_iterator(FIXTURES)) {
        const auto bytes = entry.is_regular_file() ? read_file(entry.path()) : "";
        for (const auto& target : targets) {
            INFO(target, " on ", entry.path().string());
            CHECK_NOTHROW(fuzz::feed(target, bytes));
            CHECK_NOTHROW(fuzz::feed(target, std::string_view(bytes).substr(0, bytes.size() / 2)));
        }
    }
}
