#include "model/units.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("units give their factor and direction, and an unknown direction is a guess") {
    CHECK(parse_unit("µs/op").factor == 1e-6);
    CHECK(parse_unit("MiB/s").factor == 1'048'576);
    CHECK(parse_unit("ops/ms").better == Better::higher);
    CHECK(parse_unit("widgets").better_guessed);
    CHECK(unit_in_name("load_time(ms)").name == "load_time");
}

TEST_CASE("a unit reads alike with a full stop or in full width") {
    CHECK(parse_unit("ms.").factor == 1e-3);
    CHECK(unit_in_name("parse （ｍｓ）").unit.factor == 1e-3);
}

TEST_CASE("a unit's case counts, and a statistic's name beside it does not") {
    CHECK(parse_unit("Gb/s").name == "bit/s");
    CHECK(parse_unit("Mbps").factor == 1e6);
    CHECK(parse_unit("GB/s").name == "B/s");
    CHECK(parse_unit("M").factor == 1e6);
    CHECK(parse_unit("m").factor == 60);
    CHECK(parse_unit("M/s").better == Better::higher);
    CHECK(parse_unit("median ms").factor == 1e-3);
    CHECK(parse_unit("us (p99)").factor == 1e-6);
    CHECK(unit_in_name("ops/sec").unit.name == "ops/s");
    CHECK(unit_in_name("read MB/s").unit.factor == 1e6);
}
