#include "ingest/profile.h"

#include "ingest/clean_text.h"
#include "ingest/profiles/readers.h"
#include "ingest/unpack.h"
#include "support/bounds.h"
#include "support/numbers.h"
#include "support/text.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>

namespace regress::ingest {
namespace {

/// Lines of `outer;inner count`.
Profile read_folded(std::string_view content) {
    Profile profile{.unit = "samples", .sample = 1};
    std::size_t number = 0;
    for (auto line : text::split(content, '\n')) {
        ++number;
        line = text::trim(line);
        const auto space = line.find_last_of(" \t");
        const auto count = space == std::string_view::npos ? std::nullopt : parse_plain_number(line.substr(space + 1));
        if (count) {
            const auto frames = text::split(text::trim(line.substr(0, space)), ';');
            profile.work[{frames.begin(), frames.end()}].amount += *count;
            profile.sample = *count == std::floor(*count) ? profile.sample : 0;
        } else if (!line.empty() && !line.starts_with('#')) {
            throw input_error(fmt::format("line {}: is not a stack and its count", number),
                              "A profile is a trace of torch.profiler, Nsight Systems' cuda_gpu_kern_sum as CSV, "
                              "Nsight Compute's CSV, "
                              "folded stacks, Callgrind's output, `perf script`'s, pprof, or Python's pstats.");
        }
    }
    return profile;
}

/// The symbol of `address symbol+offset (file)`.
std::string_view symbol_in(std::string_view frame) {
    frame.remove_prefix(frame.find(' ') + 1);
    frame = frame.substr(0, frame.rfind(" ("));
    return frame.substr(0, frame.rfind("+0x"));
}

/// Recorded without `-g`, a sample is one line, with its frame after the event's name.
std::optional<std::string_view> frame_after_event(std::string_view line) {
    line = text::trim(line);
    for (auto colon = line.find(": "); line.ends_with(')') && colon != std::string_view::npos;
         colon = line.find(": ", colon + 1)) {
        const auto frame = text::trim(line.substr(colon + 1));
        const auto address_end = frame.find_first_not_of("0123456789abcdef");
        const auto next_word = frame.substr(0, frame.find(' ', address_end + 1));
        if (address_end > 0 && frame[address_end] == ' ' && !next_word.ends_with(':')) {
            return frame;
        }
    }
    return std::nullopt;
}

/// Samples between empty lines, each a header and then an indented frame on each line.
Profile read_perf_script(std::string_view content) {
    Profile profile{.unit = "samples", .sample = 1};
    Stack stack;
    const auto end_sample = [&] {
        if (!stack.empty()) {
            profile.work[{stack.rbegin(), stack.rend()}].amount += 1;
        }
        stack.clear();
    };
    for (const auto line : text::split(content, '\n')) {
        const auto frame = text::trim(line);
        if (line.starts_with('\t') && text::contains(frame, " ")) {
            stack.emplace_back(symbol_in(frame));
            continue;
        }
        end_sample();
        if (const auto only_frame = frame_after_event(line)) {
            stack.emplace_back(symbol_in(*only_frame));
        }
    }
    end_sample();
    return profile;
}

/// No other profile is JSON.
bool starts_as_trace(std::string_view text) {
    text = text::trim(text);
    const auto second = text.empty() ? text : text::trim(text.substr(1));
    return (text.starts_with('{') && second.starts_with('"')) || (text.starts_with('[') && second.starts_with('{'));
}

/// A trace may be too large to hold, so it is read as a stream, through zlib, which passes on a plain file as it is.
std::optional<Profile> stream_trace(const fs::path& path) {
    constexpr std::size_t head_bytes = 256;
    const std::unique_ptr<gzFile_s, decltype(&::gzclose)> file(
        fs::is_regular_file(path) ? ::gzopen(path.c_str(), "rbe") : nullptr, ::gzclose);
    const auto read = [&](std::span<char> buffer) {
        const int count = ::gzread(file.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
        int status = Z_OK;
        ::gzerror(file.get(), &status);
        return status == Z_OK
                   ? static_cast<std::size_t>(count)
                   : throw input_error(status == Z_ERRNO ? "cannot be read: " + std::generic_category().message(errno)
                                                         : "is a damaged or cut-off gzip file");
    };
    std::array<char, head_bytes> head{};
    if (!file || !starts_as_trace({head.data(), read(head)})) {
        return std::nullopt;
    }
    require_at_most(fs::file_size(path) / limits::mebibyte, limits::trace_bytes / limits::mebibyte, "MiB");
    ::gzrewind(file.get());
    return read_trace(read);
}

Profile read_any(std::string bytes) {
    if (std::size_t budget = limits::unpacked_bytes; is_gzip(bytes)) {
        bytes = gunzip(bytes, budget);
    }
    // A marshalled dictionary, whose first key is a tuple.
    if (bytes.size() > 1 && (bytes[0] & 0x7f) == '{' && (bytes[1] & 0x7f) == ')') {
        return read_pstats(bytes);
    }
    // Protocol buffers have small numbers for tags all over, where text has none but tabs, line ends and escapes.
    if (std::ranges::any_of(std::string_view(bytes).substr(0, 256),
                            [](char byte) { return byte > 0 && byte < '\t'; })) {
        return read_pprof(bytes);
    }
    clean_text(bytes);
    if (starts_as_trace(bytes)) {
        return read_trace([rest = std::string_view(bytes)](std::span<char> buffer) mutable {
            const auto count = rest.copy(buffer.data(), buffer.size());
            rest.remove_prefix(count);
            return count;
        });
    }
    if (auto launches = read_kernel_launches(bytes)) {
        return std::move(*launches);
    }
    if (auto summary = read_kernel_summary(bytes)) {
        return std::move(*summary);
    }
    if (bytes.starts_with("events:") || text::contains(bytes, "\nevents:")) {
        return read_callgrind(bytes);
    }
    const auto lines = text::trim(bytes);
    const auto last_line = lines.substr(lines.rfind('\n') + 1);
    return text::contains(bytes, "\n\t") || frame_after_event(last_line) ? read_perf_script(bytes) : read_folded(bytes);
}

} // namespace

Costs CallGraph::stacks() const {
    Costs costs;
    const auto add = [&](Stack stack, double cost) {
        for (auto found = callers.find(stack.back()); found != callers.end() && stack.size() < deepest_stack;
             found = callers.find(stack.back())) {
            const auto weight = [&](const auto& caller) {
                return std::ranges::find(stack, caller.first) == stack.end() ? caller.second : -1;
            };
            const auto heaviest = std::ranges::max_element(found->second, {}, weight);
            if (heaviest == found->second.end() || weight(*heaviest) < 0) {
                break;
            }
            stack.push_back(heaviest->first);
        }
        costs[{stack.rbegin(), stack.rend()}].amount += cost;
    };
    for (const auto& [function, cost] : own) {
        const auto direct = callers.contains(function) ? callers.at(function) : std::map<std::string, double>{};
        double total = 0;
        for (const auto& caller : direct) {
            total += caller.second;
        }
        for (const auto& [caller, weight] : total > 0 ? direct : decltype(direct){}) {
            add(caller == function ? Stack{function} : Stack{function, caller}, cost * weight / total);
        }
        if (total <= 0) {
            add({function}, cost);
        }
    }
    return costs;
}

Profile read_profile(std::string bytes) {
    auto profile = read_any(std::move(bytes));
    if (profile.recording != Recording::stacks) {
        return profile;
    }
    for (const auto& [stack, cost] : std::exchange(profile.work, {})) {
        if (cost.amount > 0 && cost.amount < largest_cost && !stack.empty()) {
            profile
                .work[{stack.end() - static_cast<std::ptrdiff_t>(std::min(stack.size(), deepest_stack)), stack.end()}]
                .amount += cost.amount;
        }
    }
    return profile;
}

Profile load_profile(const fs::path& file) {
    const auto naming_file = [&](const auto& read) {
        try {
            return read();
        } catch (const Error& error) {
            throw error.at(file.string());
        }
    };
    if (auto trace = naming_file([&] { return stream_trace(file); })) {
        return std::move(*trace);
    }
    auto bytes = read_file(file);
    return naming_file([&] { return read_profile(std::move(bytes)); });
}

} // namespace regress::ingest
