#pragma once

#include <algorithm>
#include <cassert>
#include <compare>
#include <concepts>
#include <cstdint>

namespace regress {

/// A position in one sort of list, which `Tag` names. It serves as a subscript, but is never made by accident: not from
/// a plain number, nor from a position in another sort of list, with which it cannot be compared either.
template <typename Tag>
class Index {
public:
    constexpr Index() = default;
    template <std::integral Number>
    constexpr explicit Index(Number value) : value_(static_cast<std::uint32_t>(value)) {}

    /// Past every position that there is.
    [[nodiscard]] static constexpr Index last() { return Index(INT32_MAX); }

    constexpr operator std::size_t() const { return value_; }
    [[nodiscard]] constexpr std::size_t value() const { return value_; }

    /// So many positions earlier, or the first.
    [[nodiscard]] constexpr Index back(std::size_t count) const { return Index(value() - std::min(value(), count)); }

    constexpr Index& operator++() {
        ++value_;
        return *this;
    }
    constexpr Index& operator--() {
        assert(value_ > 0);
        --value_;
        return *this;
    }
    template <std::integral Number>
    friend constexpr Index operator+(Index index, Number count) {
        return Index(index.value() + static_cast<std::size_t>(count));
    }
    template <std::integral Number>
    friend constexpr Index operator-(Index index, Number count) {
        assert(index.value() >= static_cast<std::size_t>(count));
        return Index(index.value() - static_cast<std::size_t>(count));
    }
    friend constexpr std::size_t operator-(Index later, Index earlier) {
        assert(later.value_ >= earlier.value_);
        return later.value_ - earlier.value_;
    }

    friend constexpr bool operator==(Index, Index) = default;
    friend constexpr std::strong_ordering operator<=>(Index, Index) = default;

private:
    std::uint32_t value_ = 0;
};

template <typename Tag, typename Other>
requires(!std::same_as<Tag, Other>) bool operator==(Index<Tag>, Index<Other>) = delete;
template <typename Tag, typename Other>
requires(!std::same_as<Tag, Other>) std::strong_ordering operator<=>(Index<Tag>, Index<Other>) = delete;

} // namespace regress
