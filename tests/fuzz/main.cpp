#include "json_mutator.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"
#include "targets.h"

#include <algorithm>
#include <cstdint>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto target = regress::environment_variable("FUZZ_TARGET");
    regress::set_thread_count(1);
    regress::fuzz::feed(target.empty() ? "any" : target, {reinterpret_cast<const char*>(data), size});
    return 0;
}

/// One time in three, changes a value in one of the input's files or lines, if that is JSON.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::string input(reinterpret_cast<const char*>(data), size);
    if (seed % 3 == 0) {
        for (const char separator : {regress::fuzz::file_separator, '\n'}) {
            const auto parts = regress::text::split(input, separator);
            const auto part = parts[seed / 3 % parts.size()];
            const auto changed = regress::fuzz::mutate_json(part, seed);
            if (changed && size - part.size() + changed->size() <= most) {
                input.replace(static_cast<std::size_t>(part.data() - input.data()), part.size(), *changed);
                std::ranges::copy(input, data);
                return input.size();
            }
        }
    }
    return LLVMFuzzerMutate(data, size, most);
}
