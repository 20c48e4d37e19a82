#include "app/process.h"
#include "cli.h"
#include "support/console.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

#include <malloc.h>

namespace {

using namespace regress;

Exit explain(const Error& error) {
    console::note("error: " + text::printable(error.what()) +
                  (error.hint().empty() ? "" : "\n  " + text::replace_all(error.hint(), "\n", "\n  ")));
    return error.exit();
}

Exit run(int count, const char* const* arguments) {
    try {
        return cli::run(count, arguments);
    } catch (const Error& error) {
        return explain(error);
    } catch (const Interrupted&) {
        return Exit::outside_failure; // not reached: on the way here, the signal ends the process
    } catch (const std::bad_alloc&) {
        return explain(outside_error("out of memory", "For a large fleet, split the work with --shard."));
    } catch (const fs::filesystem_error& error) {
        return explain(outside_error(error.path1().string() + ": " + error.code().message()));
    } catch (const std::exception& error) {
        return explain(outside_error(error.what()));
    }
}

} // namespace

int main(int count, char** arguments) {
#ifdef __GLIBC__
    // Files of a few megabytes are read one after another. Handing each buffer back to the kernel, to fault it in
    // again, would cost a third of the time.
    mallopt(M_MMAP_THRESHOLD, 32 * limits::mebibyte);
    mallopt(M_TRIM_THRESHOLD, 256 * limits::mebibyte);
#endif
    app::prepare_process();
    const auto exit = run(count, arguments);
    console::status("");
    return static_cast<int>(exit);
}
