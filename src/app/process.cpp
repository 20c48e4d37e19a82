#include "app/process.h"

#include "git/command.h"
#include "ingest/packages.h"
#include "ingest/read_bytes.h"
#include "model/packages.h"
#include "runner/this_machine.h"
#include "support/interrupt.h"

namespace regress::app {

void prepare_process() {
    install_signal_handlers();
    git::forget_repository_variables();
}

std::vector<std::string> input_formats() {
    return ingest::format_names();
}

Labels environment_for(const std::string& cpu) {
    return cpu == "this" ? runner::this_machine() : Labels{{"cpu", cpu}};
}

Labels packages_in(const fs::path& file) {
    return {{packages_fact, requirements_of(ingest::read_packages(file))}};
}

Exit meter(runner::MeterOptions options, const std::string& counter) {
    if (!counter.empty()) {
        options.counter = counter == "hardware" ? runner::Counter::hardware : runner::Counter::valgrind;
    }
    return static_cast<Exit>(runner::meter(options));
}

} // namespace regress::app
