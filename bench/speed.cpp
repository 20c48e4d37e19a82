// The project's own benchmarks. `--benchmark_out=F` writes a file that regress itself reads.
#include "analysis/levels/detect.h"
#include "analysis/nightly/nightly.h"
#include "analysis/verdicts/compare.h"
#include "app/adding.h"
#include "app/history_source.h"
#include "ingest/profile.h"
#include "ingest/read_bytes.h"
#include "simulated_machine.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

namespace {

using namespace regress;
using namespace regress::simulation;

History fleet_for(const benchmark::State& state) {
    Random random(1);
    return fleet(random, static_cast<std::size_t>(state.range(0)), static_cast<std::size_t>(state.range(1)));
}

void read_night(benchmark::State& state) {
    Random random(1);
    std::vector<std::string> entries;
    for (int b = 0; b < 1500; ++b) {
        std::vector<double> data(100);
        for (double& value : data) {
            value = 1 + 0.01 * normal(random);
        }
        entries.push_back(
            fmt::format(R"({{"name": "test_{}", "stats": {{"mean": 1, "data": [{}]}}}})", b, fmt::join(data, ", ")));
    }
    const auto file = fmt::format(R"({{"benchmarks": [{}]}})", fmt::join(entries, ", "));
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(ingest::read_bytes("night.json", file, {}, ingest::Origin::named));
    }
}

/// Steps of 2,000 operators that each launch a kernel. Its events have no arguments but their ids, so it has about
/// twice as many to a gigabyte as a real trace.
void write_trace(const fs::path& file, std::size_t bytes) {
    constexpr std::size_t operators = 2000;
    auto out = fmt::output_file(file.string());
    out.print(R"({{"traceEvents": [{{}})");
    const auto event = [&](std::string_view category, const std::string& name, std::size_t start, std::size_t length,
                           std::size_t id) {
        out.print(R"(,{{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {}.125, "dur": {}.5, )"
                  R"("args": {{"External id": {}, "correlation": {}}}}})",
                  category, name, 5'000'000'000'000 + start, length, id, id + 1);
    };
    for (std::size_t step = 0; fs::file_size(file) < bytes; ++step) {
        event("user_annotation", fmt::format("ProfilerStep#{}", step), 20 * operators * step, 20 * operators - 1, 0);
        for (auto id = operators * step; id < operators * (step + 1); ++id) {
            event("cpu_op", fmt::format("aten::operator{}", id % 200), 20 * id + 1, 10, id);
            event("cuda_runtime", "cudaLaunchKernel", 20 * id + 3, 5, id);
            event("kernel", fmt::format("kernel{}", id % operators), 20 * id + 9, 8, id);
        }
    }
    out.print("]}}");
}

/// The memory is the whole process's, so run this alone.
void read_gigabyte_trace(benchmark::State& state) {
    const auto file = fs::temp_directory_path() / fmt::format("regress-trace-{}.json", ::getpid());
    write_trace(file, 1'000'000'000);
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(ingest::load_profile(file));
    }
    fs::remove(file);
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    state.counters["peak_bytes"] = 1024 * static_cast<double>(usage.ru_maxrss);
}

void nightly(benchmark::State& state) {
    const auto history = fleet_for(state);
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(analysis::judge(history, {}));
    }
}

void detect(benchmark::State& state) {
    const auto history = fleet_for(state);
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(analysis::detect(history, {}, analysis::Detail::changes));
    }
}

/// `--history PATH` times `detect` on a history of your own, once it has been read.
void detect_history(benchmark::State& state, const char* path) {
    const auto history = app::HistorySource{{path}}.history();
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(analysis::detect(history, {}, analysis::Detail::changes));
    }
}

void compare(benchmark::State& state) {
    Random random(1);
    const std::vector<double> same(200, 1);
    const auto base = side(random, same, 3);
    const auto next = side(random, same, 3);
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(analysis::compare(base, next, {}));
    }
}

void bisect_100000_commits(benchmark::State& state) {
    std::size_t steps = 0;
    while (state.KeepRunning()) {
        Random random(1);
        steps += run_bisection(random, steady_noise(random, 0.02), {.commits = 100'000, .culprits = {31'415}}).runs;
    }
    state.counters["steps_per_second"] = benchmark::Counter(static_cast<double>(steps), benchmark::Counter::kIsRate);
}

/// Writes a fleet into a database, for timing the whole program on it.
void write_database(const fs::path& file, std::size_t benchmarks, std::size_t nights) {
    Random random(1);
    auto history = fleet(random, benchmarks, nights);
    for (std::size_t b = 0; b < benchmarks; b += 100) {
        plant_step(history.series[b], nights / 2 + b / 100 % 8 * nights / 17, 1.2);
    }
    store::Database database(file, store::Access::create);
    for (std::size_t night = 0; night < nights; ++night) {
        Run run{history.runs[night]};
        for (const auto& series : history.series) {
            run.measurements.push_back({series.key, series.points[night].value});
        }
        database.write([&] { app::add_run(database, std::move(run)); });
    }
}

} // namespace

BENCHMARK(read_night)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(read_gigabyte_trace)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(nightly)
    ->Args({1500, 40})
    ->Args({1500, 400})
    ->Args({15'000, 40})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(detect)->Args({10'000, 365})->Args({1, 1'000'000})->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(compare)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(bisect_100000_commits)->UseRealTime()->Unit(benchmark::kMillisecond);

int main(int count, char** arguments) {
    if (count == 5 && std::string_view(arguments[1]) == "--write-database") {
        write_database(arguments[2], std::stoul(arguments[3]), std::stoul(arguments[4]));
        return 0;
    }
    if (count > 2 && std::string_view(arguments[1]) == "--history") {
        benchmark::RegisterBenchmark("detect_history", detect_history, arguments[2])
            ->MeasureProcessCPUTime()
            ->Unit(benchmark::kMillisecond);
    }
    benchmark::Initialize(&count, arguments);
    benchmark::RunSpecifiedBenchmarks();
}
