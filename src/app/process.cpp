#include "app/process.h"

#include "git/command.h"
#include "support/interrupt.h"

namespace regress::app {

void prepare_process() {
    install_signal_handlers();
    git::forget_repository_variables();
}

} // namespace regress::app
