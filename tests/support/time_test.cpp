#include "support/time.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("dates read alike however they are spelled") {
    constexpr double expected = 1'710'346'500; // date -ud '2024-03-13 16:15' +%s
    for (const auto* date :
         {"2024-03-13T16:15:00Z", "2024-03-13 17:15:00 +0100", "2024-03-13T11:15:00.000-05:00", "2024.03.13 16:15",
          "20240313161500", "20240313_161500", "13/03/2024 16:15", "3/13/24 4:15 PM", "Wed, 13 Mar 2024 16:15:00 GMT",
          "March 13th, 2024 4:15pm", "Wed Mar 13 11:15:00 2024 -0500", "20240313T161500Z", "20240313-161500",
          "2024-03-13T16:15:00.000000000Z", "13-Mar-24 16:15", "2024-03-13T18:15:00+02", "13.3.2024 16:15:00 UTC"}) {
        INFO(std::string(date));
        CHECK(parse_date(date) == expected);
    }
    CHECK_FALSE(parse_date("01/02/2024"));
    CHECK(parse_date("01/02/2024", DateOrder::day_first) == parse_date("2024-02-01"));
    CHECK_FALSE(parse_date("2024-02-30"));
    CHECK_FALSE(parse_date("20260102-0304:5"));
    CHECK_FALSE(parse_date("2026-01-02 03:04:"));
}
