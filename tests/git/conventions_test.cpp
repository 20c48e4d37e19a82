#include "git/conventions.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("a pull request's number is found as each way of merging writes it") {
    CHECK(git::pull_request_of("Revert \"Fuse (#12)\" (#34)", "") == 34);
    CHECK(git::pull_request_of("Merge pull request #56 from a/b", "") == 56);
    CHECK(git::pull_request_of("Fuse", "See x/pull/1\nPull Request resolved: https://github.com/a/b/pull/78\n") == 78);
    CHECK_FALSE(git::pull_request_of("Fuse", "See x/pull/1"));
}

TEST_CASE("only a commit id makes a nightly release") {
    CHECK(git::nightly_source("2026-01-02 nightly release (abc1234)\n") == "abc1234");
    CHECK(git::nightly_source("Mend the nightly release (again)").empty());
}

TEST_CASE("a submodule is found by its path, quoted or not") {
    const auto* text = "[submodule \"one\"]\n\tpath = a\n[submodule \"two\"]\n\tpath = \"c#\"\n\tURL = ../sharp\n";
    CHECK(git::module_at(text, "a").name == "one");
    CHECK(git::module_at(text, "c#").url == "../sharp");
    CHECK(git::module_at(text, "b").name.empty());
}
