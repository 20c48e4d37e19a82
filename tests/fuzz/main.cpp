#include "support/files.h"
#include "targets.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto target = regress::environment_variable("FUZZ_TARGET");
    regress::fuzz::feed(target.empty() ? "any" : target, {reinterpret_cast<const char*>(data), size});
    return 0;
}
