#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regress {

/// A forgiving view of a JSON value, which keeps simdjson's heavy header out of the readers. Asking a value for
/// what it does not have gives an absent value, never an error.
class Json {
public:
    /// Parses a document, or several one after another as a list. Bare `NaN` and `Infinity` read as "NaN". Throws an
    /// error that names the place. The result is valid until this thread parses again.
    [[nodiscard]] static Json parse(const std::string& text);

    /// Present and not null.
    explicit operator bool() const;
    [[nodiscard]] bool has(std::string_view key) const { return (*this)[key].present_; }
    [[nodiscard]] bool is_object() const;
    [[nodiscard]] bool is_array() const;
    [[nodiscard]] bool is_string() const;
    [[nodiscard]] bool is_not_a_number() const { return is_string() && text() == "NaN"; }

    [[nodiscard]] Json operator[](std::string_view key) const;

    /// What a JSON Pointer leads to.
    [[nodiscard]] Json at(std::string_view pointer) const;

    /// The first item of a list; of anything else, itself.
    [[nodiscard]] Json first() const;
    [[nodiscard]] std::vector<Json> items() const;

    /// The items of a list; of anything else, itself alone.
    [[nodiscard]] std::vector<Json> records() const { return is_array() ? items() : std::vector{*this}; }
    [[nodiscard]] std::vector<std::pair<std::string, Json>> members() const;

    /// A finite number, also one written as a string.
    [[nodiscard]] std::optional<double> number() const;

    /// The finite numbers in a list; a lone number is a list of one.
    [[nodiscard]] std::vector<double> numbers() const;

    /// A string as it is, and a number or truth value as written. Anything else is empty.
    [[nodiscard]] std::string text() const;

private:
    friend struct JsonAccess;
    std::array<std::uintptr_t, 2> element_{};
    bool present_ = false;
};

} // namespace regress
