// Built with optimisation, and so without frame pointers.

#include "scenes.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <ctime>

using namespace headroom::test;

namespace {

volatile double sink = 1;

[[gnu::noinline]] void wrapper() {
    expect(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
}

[[gnu::always_inline]] inline void inlined() {
    wrapper();
    sink = 2;
}

[[gnu::noinline]] void left() {
    wrapper();
    sink = 3;
}

[[gnu::noinline]] void right() {
    inlined();
    sink = 4;
}

/// Both callers reach the wrapper at the same depth of the stack.
void callers() {
#pragma GCC unroll 1
    for (int turn = 0; turn < 3; ++turn) {
        left();
        right();
        left();
    }
    sink = 0;
}

[[gnu::always_inline]] inline double millisecondsOf(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

/// The CPU clock is read seldom: on a busy machine each reading may end the thread's turn, and a thread that never runs
/// at one of the kernel's ticks gets no samples from a timer.
[[gnu::always_inline]] inline void burn(double milliseconds) {
    const double end = millisecondsOf(CLOCK_THREAD_CPUTIME_ID) + milliseconds;
    double left = milliseconds;
    while (left > 0) {
        const double until = millisecondsOf(CLOCK_MONOTONIC) + left;
        while (millisecondsOf(CLOCK_MONOTONIC) < until)
            for (int term = 0; term < 1000; ++term)
                sink = std::exp(-sink);
        left = end - millisecondsOf(CLOCK_THREAD_CPUTIME_ID);
    }
}

[[gnu::noinline]] void chemistry() {
    burn(60);
}

/// Its callers lie beyond a sample's copy of the stack, and are gone by the time its last samples are collected.
[[gnu::noinline]] void radiation() {
    std::array<volatile double, 20'000> spectrum{};
    burn(120);
    sink = spectrum[1];
}

[[gnu::noinline]] void nap() {
    expect(usleep(20'000) == 0);
}

[[gnu::noinline]] void input() {
    expect(poll(nullptr, 0, 150) == 0);
}

void work() {
    chemistry();
    nap();
    radiation();
    input();
    wrapper();
    sink = 5;
}

/// A signal would end any of these calls early, whatever its flags.
void systemCalls() {
    const timespec moment{0, 1000};
    for (int turn = 0; turn < 1500; ++turn) {
        burn(0.1);
        expect(ppoll(nullptr, 0, &moment, nullptr) == 0 && nanosleep(&moment, nullptr) == 0);
    }
    if (fork() == 0) {
        usleep(1000);
        _exit(0);
    }
    expect(wait(nullptr) > 0);
}

/// As a container does.
void forbidPerformanceEvents() {
    std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{rules.size(), rules.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

} // namespace

int main(int count, char** words) {
    if (count == 2 && std::string(words[1]).ends_with("-confined"))
        forbidPerformanceEvents();
    return play(count, words,
                {{"callers", callers},
                 {"work", work},
                 {"work-confined", work},
                 {"system-calls", systemCalls},
                 {"system-calls-confined", systemCalls}});
}
