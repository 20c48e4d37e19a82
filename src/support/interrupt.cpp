#include "support/interrupt.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace regress {
namespace {

std::atomic<int> guards{0};
std::atomic<int> noted{0};

void die_of(int number) {
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void on_signal(int number) {
    noted = number;
    if (guards == 0) {
        die_of(number);
    }
}

} // namespace

void install_signal_handlers() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(number, on_signal) == SIG_IGN && number == SIGHUP) {
            std::signal(number, SIG_IGN); // as under nohup
        }
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

InterruptGuard::InterruptGuard() {
    ++guards;
}

InterruptGuard::~InterruptGuard() {
    if (--guards == 0 && noted != 0) {
        die_of(noted);
    }
}

bool interrupt_noted() {
    return noted != 0;
}

void check_interrupt() {
    if (noted != 0) {
        throw Interrupted{};
    }
}

} // namespace regress
