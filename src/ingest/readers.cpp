#include "ingest/reader.h"

namespace regress::ingest {

// One row for each reader in formats/, tried in this order. Those with the loosest signs come last.
#define REGRESS_READERS(ROW)                                                                                           \
    ROW(mapped)                                                                                                        \
    ROW(pytest_benchmark)                                                                                              \
    ROW(androidx)                                                                                                      \
    ROW(nvbench)                                                                                                       \
    ROW(lm_eval)                                                                                                       \
    ROW(aiperf)                                                                                                        \
    ROW(trtexec_times)                                                                                                 \
    ROW(torch_measurements)                                                                                            \
    ROW(google_benchmark)                                                                                              \
    ROW(torchbench)                                                                                                    \
    ROW(executorch)                                                                                                    \
    ROW(pytorch_v3)                                                                                                    \
    ROW(jmh)                                                                                                           \
    ROW(hyperfine)                                                                                                     \
    ROW(nanobench)                                                                                                     \
    ROW(benchmark_dotnet)                                                                                              \
    ROW(pyperf)                                                                                                        \
    ROW(asv)                                                                                                           \
    ROW(criterion_folder)                                                                                              \
    ROW(vllm)                                                                                                          \
    ROW(llama_bench)                                                                                                   \
    ROW(vitest)                                                                                                        \
    ROW(tinybench)                                                                                                     \
    ROW(k6)                                                                                                            \
    ROW(fio)                                                                                                           \
    ROW(gungraun_json)                                                                                                 \
    ROW(go_json)                                                                                                       \
    ROW(perf_stat)                                                                                                     \
    ROW(github_action_benchmark)                                                                                       \
    ROW(history_export_csv)                                                                                            \
    ROW(history_export)                                                                                                \
    ROW(bencher)                                                                                                       \
    ROW(xctest)                                                                                                        \
    ROW(catch2_xml)                                                                                                    \
    ROW(catch2_console)                                                                                                \
    ROW(divan)                                                                                                         \
    ROW(gungraun)                                                                                                      \
    ROW(mlperf)                                                                                                        \
    ROW(trtexec)                                                                                                       \
    ROW(tflite)                                                                                                        \
    ROW(torch_benchmark)                                                                                               \
    ROW(rust_text)                                                                                                     \
    ROW(go)                                                                                                            \
    ROW(ncu)                                                                                                           \
    ROW(nvbench_csv)                                                                                                   \
    ROW(aiperf_csv)                                                                                                    \
    ROW(hyperfine_csv)                                                                                                 \
    ROW(jmh_csv)                                                                                                       \
    ROW(benchmark_dotnet_csv)                                                                                          \
    ROW(google_benchmark_csv)                                                                                          \
    ROW(pytest_benchmark_csv)                                                                                          \
    ROW(llama_bench_csv)                                                                                               \
    ROW(torchserve)                                                                                                    \
    ROW(inductor)                                                                                                      \
    ROW(markdown)                                                                                                      \
    ROW(table)

#define REGRESS_DECLARE(format) extern const Reader format##_reader;
#define REGRESS_ADDRESS(format) &format##_reader,

REGRESS_READERS(REGRESS_DECLARE)

std::span<const Reader* const> readers() {
    static constexpr std::array table{REGRESS_READERS(REGRESS_ADDRESS)};
    return table;
}

} // namespace regress::ingest
