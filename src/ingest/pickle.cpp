#include "ingest/pickle.h"

#include "support/bounds.h"
#include "support/error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <map>
#include <vector>

// A pickle is a program for a stack machine; Python's `pickletools` describes its instructions. A list is remembered
// before it is filled, so values refer to each other by their places in one table.
namespace regress::ingest {
namespace {

class Unpickler {
public:
    explicit Unpickler(std::string_view bytes) : bytes_(bytes) {}

    std::string json() {
        auto all = nlohmann::json::array();
        while (at_ < bytes_.size()) {
            while (step()) {
            }
            auto value = written(pop(), 0);
            if (value.is_array()) {
                all.insert(all.end(), value.begin(), value.end());
            } else {
                all.push_back(std::move(value));
            }
            memo_.clear();
        }
        return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }

private:
    enum class Shape { plain, list, dictionary, object };
    struct Value {
        Shape shape = Shape::plain;
        nlohmann::json plain;
        std::vector<std::size_t> items; ///< of a dictionary, each key and then its value; of an object, its state
    };

    [[nodiscard]] Error damaged() const {
        return input_error(fmt::format("byte {}: is a damaged or cut-off pickle", at_));
    }

    std::string_view take(std::uint64_t count) {
        if (count > bytes_.size() - at_) {
            throw damaged();
        }
        at_ += count;
        return bytes_.substr(at_ - count, count);
    }

    /// The least significant byte comes first.
    std::uint64_t number(std::size_t size) {
        std::uint64_t value = 0;
        const auto digits = take(size);
        for (auto place = digits.size(); place > 0; --place) {
            value = value << 8U | static_cast<unsigned char>(digits[place - 1]);
        }
        return value;
    }

    double real() {
        std::uint64_t bits = 0;
        for (const char digit : take(sizeof(double))) {
            bits = bits << 8U | static_cast<unsigned char>(digit);
        }
        return std::bit_cast<double>(bits);
    }

    void push(Value value) {
        require_at_most(values_.size(), limits::json_objects, "values");
        stack_.push_back(values_.size());
        values_.push_back(std::move(value));
    }
    void push_plain(nlohmann::json plain) { push({Shape::plain, std::move(plain), {}}); }

    [[nodiscard]] std::size_t top() const {
        if (stack_.empty()) {
            throw damaged();
        }
        return stack_.back();
    }

    std::vector<std::size_t> pop_last(std::size_t count) {
        if (count > stack_.size()) {
            throw damaged();
        }
        std::vector<std::size_t> last(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return last;
    }
    std::size_t pop() { return pop_last(1)[0]; }

    std::vector<std::size_t> pop_marked() {
        if (marks_.empty() || marks_.back() > stack_.size()) {
            throw damaged();
        }
        const auto mark = marks_.back();
        marks_.pop_back();
        return pop_last(stack_.size() - mark);
    }

    void extend_top(const std::vector<std::size_t>& more) {
        auto& items = values_[top()].items;
        items.insert(items.end(), more.begin(), more.end());
    }

    void recall(std::uint64_t index) {
        if (!memo_.contains(index)) {
            throw damaged();
        }
        stack_.push_back(memo_.at(index));
    }

    /// False at the end of a pickle.
    bool step() {
        const auto code = static_cast<unsigned char>(take(1)[0]);
        require_at_most(std::max(stack_.size(), marks_.size()), limits::json_objects, "values");
        // clang-format off
        switch (code) {
        case '.': return false;                                                // STOP
        case 0x80: take(1); break;                                             // PROTO
        case 0x95: take(8); break;                                             // FRAME
        case '(': marks_.push_back(stack_.size()); break;                      // MARK
        case 'N': push_plain(nullptr); break;                                  // NONE
        case 0x88: case 0x89: push_plain(code == 0x88); break;                 // NEWTRUE, NEWFALSE
        case 'K': push_plain(number(1)); break;                                // BININT1
        case 'M': push_plain(number(2)); break;                                // BININT2
        case 'J': push_plain(static_cast<std::int32_t>(number(4))); break;     // BININT
        case 'G': push_plain(real()); break;                                   // BINFLOAT
        case 0x8c: push_plain(std::string(take(number(1)))); break;            // SHORT_BINUNICODE
        case 'X': push_plain(std::string(take(number(4)))); break;             // BINUNICODE
        case 'C': case 0x8a: take(number(1)); push({}); break;                 // SHORT_BINBYTES, LONG1
        case 'B': take(number(4)); push({}); break;                            // BINBYTES
        case ']': case ')': case 0x8f: push({Shape::list, {}, {}}); break;     // EMPTY_LIST, EMPTY_TUPLE, EMPTY_SET
        case '}': push({Shape::dictionary, {}, {}}); break;                    // EMPTY_DICT
        case 0x85: case 0x86: case 0x87: push({Shape::list, {}, pop_last(code - 0x84U)}); break; // TUPLE1 to TUPLE3
        case 't': case 0x91: push({Shape::list, {}, pop_marked()}); break;     // TUPLE, FROZENSET
        case 'a': extend_top(pop_last(1)); break;                              // APPEND
        case 's': extend_top(pop_last(2)); break;                              // SETITEM
        case 'e': case 'u': case 0x90: extend_top(pop_marked()); break;        // APPENDS, SETITEMS, ADDITEMS
        case 0x94: memo_.emplace(memo_.size(), top()); break;                  // MEMOIZE
        case 'q': memo_[number(1)] = top(); break;                             // BINPUT
        case 'r': memo_[number(4)] = top(); break;                             // LONG_BINPUT
        case 'h': recall(number(1)); break;                                    // BINGET
        case 'j': recall(number(4)); break;                                    // LONG_BINGET
        case 'c': skip_line(); skip_line(); push({}); break;                   // GLOBAL
        case 0x93: case 0x81: case 'R': pop_last(2); push({}); break;          // STACK_GLOBAL, NEWOBJ, REDUCE
        case 'b': build(); break;                                              // BUILD
        default:
            throw input_error(fmt::format("byte {}: is a pickle with more than plain data (code {:#x})", at_, code),
                              "Pickle only a list of measurements.");
        }
        // clang-format on
        return true;
    }

    void skip_line() {
        while (take(1) != "\n") {
        }
    }

    void build() {
        const auto state = pop();
        values_[top()] = {Shape::object, {}, {state}};
    }

    /// Values may refer to themselves, or to one value very many times, so both depth and size are bounded.
    nlohmann::json written(std::size_t place, std::size_t depth) {
        require_at_most(depth, limits::nesting, "levels of nesting");
        require_at_most(++written_values_, limits::json_objects, "values");
        const auto& value = values_[place];
        if (value.shape == Shape::object) {
            return written(value.items[0], depth + 1);
        }
        if (value.shape == Shape::plain) {
            written_bytes_ += value.plain.is_string() ? value.plain.get_ref<const std::string&>().size() : 0;
            require_at_most(written_bytes_, limits::unpacked_bytes, "bytes");
            return value.plain;
        }
        if (value.shape == Shape::list) {
            auto list = nlohmann::json::array();
            for (const auto item : value.items) {
                list.push_back(written(item, depth + 1));
            }
            return list;
        }
        auto object = nlohmann::json::object();
        for (std::size_t i = 0; i + 1 < value.items.size(); i += 2) {
            if (const auto key = written(value.items[i], depth + 1); key.is_string()) {
                object[key.get<std::string>()] = written(value.items[i + 1], depth + 1);
            }
        }
        return object;
    }

    std::string_view bytes_;
    std::size_t at_ = 0;
    std::vector<Value> values_;
    std::vector<std::size_t> stack_;
    std::vector<std::size_t> marks_;
    std::map<std::uint64_t, std::size_t> memo_;
    std::size_t written_values_ = 0;
    std::size_t written_bytes_ = 0;
};

} // namespace

bool is_pickle(std::string_view bytes) {
    constexpr char oldest_protocol = 2;
    constexpr char newest_protocol = 5;
    return bytes.size() > 2 && bytes[0] == '\x80' && bytes[1] >= oldest_protocol && bytes[1] <= newest_protocol;
}

std::string pickle_as_json(std::string_view bytes) {
    return Unpickler(bytes).json();
}

} // namespace regress::ingest
