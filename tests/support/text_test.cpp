#include "ingest/numbers.h"
#include "ingest/units.h"
#include "support/text.h"
#include "support/time.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("dates read alike however they are spelled") {
    constexpr double expected = 1'710'346'500; // date -ud '2024-03-13 16:15' +%s
    for (const auto* date :
         {"2024-03-13T16:15:00Z", "2024-03-13 17:15:00 +0100", "2024-03-13T11:15:00.000-05:00", "2024.03.13 16:15",
          "20240313161500", "20240313_161500", "13/03/2024 16:15", "3/13/24 4:15 PM", "Wed, 13 Mar 2024 16:15:00 GMT",
          "March 13th, 2024 4:15pm", "Wed Mar 13 11:15:00 2024 -0500"}) {
        INFO(std::string(date));
        CHECK(parse_date(date) == expected);
    }
    CHECK_FALSE(parse_date("01/02/2024"));
    CHECK(parse_date("01/02/2024", DateOrder::day_first) == parse_date("2024-02-01"));
    CHECK_FALSE(parse_date("2024-02-30"));
}

TEST_CASE("a number proves its decimal mark only if the other cannot be meant") {
    using ingest::DecimalMark;
    CHECK(ingest::decimal_mark_of("1,234") == DecimalMark::unknown);
    CHECK(ingest::decimal_mark_of("0,234") == DecimalMark::comma);
    CHECK(ingest::decimal_mark_of("1,234.5") == DecimalMark::point);
    CHECK(ingest::parse_number("1.234,5", DecimalMark::comma) == 1234.5);
    CHECK(ingest::parse_number("\u22121\u202f234.5") == -1234.5);
}

TEST_CASE("units give their factor and direction, and an unknown direction is a guess") {
    CHECK(ingest::parse_unit("µs/op").factor == 1e-6);
    CHECK(ingest::parse_unit("MiB/s").factor == 1'048'576);
    CHECK(ingest::parse_unit("ops/ms").better == Better::higher);
    CHECK(ingest::parse_unit("widgets").better_guessed);
    CHECK(ingest::unit_in_name("load_time(ms)").name == "load_time");
}

TEST_CASE("text is matched, ordered and made safe") {
    CHECK(text::matches("test_*[a-?]", "test_eval[a-b]"));
    CHECK_FALSE(text::matches("test_*x", "test_eval"));
    CHECK(text::natural_less("gh99", "gh100"));
    CHECK(text::printable("a\x1b[2J\n\xc2\x9b\xff") == "a\uFFFD[2J \uFFFD\uFFFD");
    CHECK(text::shell_word("it's $HOME") == R"('it'\''s $HOME')");
}
