#include "ingest/profiles/trace_events.h"

#include "ingest/profiles/trace_names.h"
#include "ingest/profiles/trace_quotes.h"
#include "support/bounds.h"
#include "support/numbers.h"
#include "support/text.h"

#include <fmt/format.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <unordered_map>
#include <utility>

namespace regress::ingest::trace {
namespace {

/// RapidJSON's view of a source.
class Stream {
public:
    using Ch = char;

    explicit Stream(const ByteSource& source) : source_(source), buffer_(buffer_bytes) { refill(); }

    [[nodiscard]] char Peek() const { return buffer_[at_]; }
    char Take() {
        const char letter = buffer_[at_];
        if (size_ > 0 && ++at_ == size_) {
            refill();
        }
        return letter;
    }
    [[nodiscard]] std::size_t Tell() const { return before_ + at_; }

    // It is never written to.
    static char* PutBegin() { return nullptr; }
    static void Put(char /*letter*/) {}
    static std::size_t PutEnd(char* /*start*/) { return 0; }

    [[nodiscard]] bool has_ended() const { return size_ == 0; }

    /// Says that a value has ended here.
    void mark() { marked_ = Tell(); }

    /// Says that a name's key has ended here.
    void expect_name() {
        if (size_ - at_ < longest_mended_name) {
            refill();
        }
        hide_stray_quotes(std::span(buffer_).first(size_).subspan(at_));
    }

private:
    static constexpr std::size_t buffer_bytes = std::size_t{1} << 16U;
    // Quotes come with the names of Python's frames, which are far shorter.
    static constexpr std::size_t longest_mended_name = buffer_bytes / 8;

    /// Keeps what has not been taken, and reads on behind it.
    void refill() {
        const auto kept = size_ - at_;
        std::memmove(buffer_.data(), buffer_.data() + at_, kept);
        before_ += std::exchange(at_, 0);
        require_at_most(before_ / limits::mebibyte, limits::trace_bytes / limits::mebibyte, "MiB");
        require_at_most((before_ - marked_) / limits::mebibyte, limits::line_bytes / limits::mebibyte,
                        "MiB in one string");
        size_ = kept + source_(std::span(buffer_).subspan(kept));
        // Kineto does not escape names, and some have control characters.
        for (auto& letter : std::span(buffer_).first(size_).subspan(kept)) {
            letter = static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
        }
        buffer_[0] = size_ == 0 ? '\0' : buffer_[0];
    }

    const ByteSource& source_;
    std::vector<char> buffer_;
    std::size_t size_ = 0;
    std::size_t at_ = 0;
    std::size_t before_ = 0;
    std::size_t marked_ = 0;
};

/// Microseconds since 1970 with three decimals have more digits than a double, so the two parts are read apart.
std::optional<Nanoseconds> nanoseconds(std::string_view microseconds) {
    constexpr Nanoseconds latest = 3'000'000'000'000'000; // µs: the year 2065. A start plus a length still fits.
    const bool has_exponent = microseconds.find_first_of("eE") != std::string_view::npos;
    Nanoseconds whole = 0;
    const auto* rest =
        has_exponent ? microseconds.data() : std::from_chars(microseconds.begin(), microseconds.end(), whole).ptr;
    const auto fraction =
        rest == microseconds.end() && !microseconds.empty() ? 0 : parse_plain_number({rest, microseconds.end()});
    if (!fraction || whole < 0 || whole > latest || *fraction < 0 || *fraction > static_cast<double>(latest - whole)) {
        return std::nullopt;
    }
    return 1000 * whole + std::llround(1000 * *fraction);
}

/// A trace that went through a data frame has `7.0` for 7.
std::optional<std::size_t> whole_from(std::string_view number) {
    return text::whole_number(number.substr(0, number.find('.')));
}

std::uint32_t id_from(std::string_view number) {
    return static_cast<std::uint32_t>(whole_from(number).value_or(0));
}

/// Takes the fields that matter as they go by.
class Collector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Collector> {
public:
    using Size = rapidjson::SizeType;

    explicit Collector(Stream& stream) : stream_(stream) {}

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON's handlers work by hiding the base's.
    bool Key(const char* text, Size size, bool /*copy*/) {
        const std::string_view key(text, size);
        target_ = nullptr;
        if (key == "name" && list_depth_ > 0) {
            stream_.expect_name();
        }
        if (depth_ == 1) {
            section_ = key;
        } else if (list_depth_ > 0 && depth_ == list_depth_ + 1) {
            target_ = field_for(key);
        } else if (list_depth_ > 0 && depth_ == list_depth_ + 2) {
            target_ = argument_for(key);
        } else if (depth_ == 2 && section_ == "distributedInfo" && key == "rank") {
            target_ = &rank_;
        } else if (depth_ == 3 && section_ == "deviceProperties" && key == "name" && events_.device_model.empty()) {
            target_ = &events_.device_model;
        }
        return true;
    }
    bool String(const char* text, Size size, bool /*copy*/) {
        if (size > limits::line_bytes) {
            throw input_error(fmt::format("{}: a string is longer than the limit of {} MiB", place(),
                                          limits::line_bytes / limits::mebibyte));
        }
        if (target_ != nullptr) {
            target_->assign(text, size);
        }
        return Default();
    }
    bool Default() {
        stream_.mark();
        target_ = nullptr;
        return true;
    }
    bool StartObject() { return ++depth_ <= limits::nesting ? Default() : throw too_deep(); }
    bool StartArray() {
        list_depth_ = depth_ == 0 || (depth_ == 1 && section_ == "traceEvents") ? depth_ + 1 : list_depth_;
        return StartObject();
    }
    bool EndObject(Size /*size*/) {
        if (--depth_ == list_depth_ && list_depth_ > 0) {
            add_event();
            std::ranges::for_each(fields_, &std::string::clear);
            ++index_;
        }
        return Default();
    }
    bool EndArray(Size /*size*/) {
        list_depth_ = depth_-- == list_depth_ ? 0 : list_depth_;
        return Default();
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

    [[nodiscard]] std::string place() const {
        return list_depth_ > 0 ? fmt::format("traceEvents[{}]", index_)
                               : (section_.empty() ? "the document" : text::shorten(section_, 60));
    }

    Events finish() && {
        join_threads_of_no_process();
        events_.threads = threads_.size();
        events_.rank = id_from(rank_);
        return std::move(events_);
    }

private:
    enum Field {
        phase,
        category,
        name,
        process,
        thread,
        start,
        length,
        correlation,
        external,
        sequence,
        forward_thread,
        collective,
        field_count
    };

    std::string* field_for(std::string_view key) {
        constexpr std::array<std::string_view, correlation> keys{"ph", "cat", "name", "pid", "tid", "ts", "dur"};
        const auto* found = std::ranges::find(keys, key);
        return found == keys.end() ? nullptr : &fields_.at(static_cast<std::size_t>(found - keys.begin()));
    }

    std::string* argument_for(std::string_view key) {
        constexpr std::array<std::pair<std::string_view, Field>, 6> keys{{{"correlation", correlation},
                                                                          {"External id", external},
                                                                          {"external id", external},
                                                                          {"Sequence number", sequence},
                                                                          {"Fwd thread id", forward_thread},
                                                                          {"Collective name", collective}}};
        const auto* found = std::ranges::find(keys, key, &std::pair<std::string_view, Field>::first);
        return found == keys.end() ? nullptr : &fields_.at(found->second);
    }

    struct Known {
        NameId name = 0;
        Role role = Role::operation;
        Activity activity = Activity::computing;
    };

    /// A trace repeats a few thousand names millions of times.
    std::optional<Known> known_as(Category sort) {
        const auto& spelling = fields_[name];
        auto& seen = known_.at(static_cast<std::size_t>(sort));
        if (const auto found = seen.find(spelling); found != seen.end()) {
            return found->second;
        }
        auto meaning = meaning_of(sort, with_stray_quotes(spelling));
        if (!meaning) {
            return std::nullopt;
        }
        name_bytes_ += spelling.size();
        require_at_most(name_bytes_ / limits::mebibyte, limits::trace_name_bytes / limits::mebibyte, "MiB of names");
        const auto [id, is_new] = ids_.try_emplace(meaning->name, static_cast<NameId>(ids_.size()));
        if (is_new) {
            require_at_most(ids_.size(), limits::trace_stacks, "different names");
            events_.names.push_back(std::move(meaning->name));
        }
        const Known known{id->second, meaning->role, meaning->activity};
        return seen.size() < limits::trace_stacks ? seen[spelling] = known : known;
    }

    void join_threads_of_no_process() {
        std::vector<std::size_t> numbers(threads_.size());
        for (auto one = threads_.begin(); one != threads_.end(); ++one) {
            const auto next = std::next(one);
            const bool joins =
                one->first.second.empty() && next != threads_.end() && next->first.first == one->first.first;
            numbers[one->second] = (joins ? next : one)->second;
        }
        for (auto& event : events_.host) {
            event.thread = static_cast<std::uint16_t>(numbers[event.thread]);
        }
    }

    void add_event() {
        const auto sort = fields_[phase] == "X" ? category_of(fields_[category]) : Category::other;
        const auto known = sort == Category::other ? std::nullopt : known_as(sort);
        // An event that had not ended when the profiler stopped has a length below 0.
        if (!known || fields_[length].starts_with('-')) {
            return;
        }
        const auto from = nanoseconds(fields_[start]);
        const auto duration = nanoseconds(fields_[length]);
        if (!from || !duration) {
            throw input_error(fmt::format("{}: `{}` is not a time in microseconds", place(), from ? "dur" : "ts"));
        }
        require_at_most(events_.host.size() + events_.device.size() + 1, limits::trace_events, "events");
        Event event{*from, *from + *duration, known->name, id_from(fields_[correlation]), id_from(fields_[external])};
        if (sort == Category::kernel || sort == Category::copy) {
            events_.device.push_back({event, fields_[collective].empty() ? known->activity : Activity::communicating});
            return;
        }
        auto role = known->role;
        if (role == Role::operation) {
            // Sequence numbers start at 0.
            event.link = whole_from(fields_[sequence]) ? id_from(fields_[sequence]) + 1 : 0;
            role = id_from(fields_[forward_thread]) != 0 || fields_[name].starts_with("autograd::engine")
                       ? Role::backward
                       : role;
        }
        // Kineto gives Intel's waits the thread that waited, but no process. That thread's own events may come later.
        const auto process_id = sort == Category::sync ? "" : fields_[process];
        const auto number = threads_.try_emplace({fields_[thread], process_id}, threads_.size()).first->second;
        require_at_most(threads_.size(), limits::trace_threads, "threads");
        events_.host.push_back({event, static_cast<std::uint16_t>(number), role, known->activity});
    }

    Stream& stream_;
    std::size_t depth_ = 0;
    std::size_t list_depth_ = 0; ///< of the list of events; 0 outside it
    std::size_t index_ = 0;
    std::string section_;
    std::string rank_;
    std::array<std::string, field_count> fields_;
    std::string* target_ = nullptr;
    std::array<std::unordered_map<std::string, Known>, static_cast<std::size_t>(Category::copy) + 1> known_;
    std::unordered_map<std::string, NameId> ids_;
    std::size_t name_bytes_ = 0;
    std::map<std::pair<std::string, std::string>, std::size_t> threads_; ///< by thread and process
    Events events_;
};

} // namespace

Events read_events(const ByteSource& source) {
    constexpr unsigned leniency =
        rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
    Stream stream(source);
    Collector collector(stream);
    if (const auto result = rapidjson::Reader().Parse<leniency>(stream, collector); result.IsError()) {
        throw stream.has_ended()
            ? input_error("ends in the middle of " + collector.place(), "The run may have been cut off.")
            : input_error(fmt::format("byte {}: is not valid JSON, in {}", result.Offset() + 1, collector.place()));
    }
    return std::move(collector).finish();
}

} // namespace regress::ingest::trace
