#pragma once

namespace regress::app {

/// What every command needs first: the signal handlers, and an environment that is safe to hand on.
void prepare_process();

} // namespace regress::app
