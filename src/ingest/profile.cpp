#include "ingest/profile.h"

#include "ingest/clean_text.h"
#include "ingest/profiles/readers.h"
#include "ingest/unpack.h"
#include "support/numbers.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regress::ingest {
namespace {

// Deeper frames are left out at the outer end, so that recursion cannot exhaust the page or this program's stack.
constexpr std::size_t deepest_stack = 200;

/// Lines of `outer;inner count`.
Profile read_folded(std::string_view content) {
    Profile profile{"samples"};
    std::size_t number = 0;
    for (auto line : text::split(content, '\n')) {
        ++number;
        line = text::trim(line);
        const auto space = line.find_last_of(" \t");
        const auto count = space == std::string_view::npos ? std::nullopt : parse_plain_number(line.substr(space + 1));
        if (count) {
            const auto frames = text::split(text::trim(line.substr(0, space)), ';');
            profile.costs[{frames.begin(), frames.end()}] += *count;
        } else if (!line.empty() && !line.starts_with('#')) {
            throw input_error(
                fmt::format("line {}: is not a stack and its count", number),
                "A profile is folded stacks, Callgrind's output, `perf script`'s, pprof, or Python's pstats.");
        }
    }
    return profile;
}

/// Samples between empty lines, each a header and then an indented `address symbol+offset (file)` for each frame.
Profile read_perf_script(std::string_view content) {
    Profile profile{"samples"};
    Stack stack;
    const auto end_sample = [&] {
        if (!stack.empty()) {
            profile.costs[{stack.rbegin(), stack.rend()}] += 1;
        }
        stack.clear();
    };
    for (const auto line : text::split(content, '\n')) {
        auto frame = text::trim(line);
        if (!line.starts_with('\t') || !text::contains(frame, " ")) {
            end_sample();
            continue;
        }
        frame.remove_prefix(frame.find(' ') + 1);
        frame = frame.substr(0, frame.rfind(" ("));
        stack.emplace_back(frame.substr(0, frame.rfind("+0x")));
    }
    end_sample();
    return profile;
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
    if (bytes.starts_with("events:") || text::contains(bytes, "\nevents:")) {
        return read_callgrind(bytes);
    }
    return text::contains(bytes, "\n\t") ? read_perf_script(bytes) : read_folded(bytes);
}

} // namespace

std::map<Stack, double> CallGraph::stacks() const {
    std::map<Stack, double> costs;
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
        costs[{stack.rbegin(), stack.rend()}] += cost;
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
    const auto read = read_any(std::move(bytes));
    Profile profile{read.unit};
    for (const auto& [stack, cost] : read.costs) {
        if (cost > 0 && cost < 1e30 && !stack.empty()) {
            profile.costs[{stack.end() - static_cast<std::ptrdiff_t>(std::min(stack.size(), deepest_stack)),
                           stack.end()}] += cost;
        }
    }
    return profile;
}

Profile load_profile(const fs::path& path) {
    std::vector<fs::path> files{path};
    if (fs::is_directory(path)) {
        files.assign(fs::directory_iterator(path), {});
    }
    Profile whole;
    for (const auto& file : files) {
        auto bytes = read_file(file);
        try {
            const auto profile = read_profile(std::move(bytes));
            whole.unit = profile.costs.empty() ? whole.unit : profile.unit;
            for (const auto& [stack, cost] : profile.costs) {
                whole.costs[stack] += cost;
            }
        } catch (const Error& error) {
            throw error.at(file.string());
        }
    }
    if (whole.costs.empty()) {
        throw input_error(path.string() + ": holds no samples", "For `perf`, record call graphs with -g.");
    }
    return whole;
}

} // namespace regress::ingest
