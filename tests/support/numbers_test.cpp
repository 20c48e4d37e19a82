#include "support/numbers.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("a number proves its decimal mark only if the other cannot be meant") {
    CHECK(decimal_mark_of("1,234") == DecimalMark::unknown);
    CHECK(decimal_mark_of("0,234") == DecimalMark::comma);
    CHECK(decimal_mark_of("1,234.5") == DecimalMark::point);
    CHECK(parse_number("1.234,5", DecimalMark::comma) == 1234.5);
    CHECK(parse_number("\u22121\u202f234.5") == -1234.5);
}

TEST_CASE("full-width digits are digits") {
    const auto quantity = split_quantity("１２．５ ms");
    CHECK(parse_number(quantity.number) == 12.5);
    CHECK(quantity.unit == "ms");
}
