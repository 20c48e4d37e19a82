# TorchServe's gate. The history is its ring of nights, kept in the cache even when the gate fails.
name: TorchServe
on:
  schedule:
    - cron: "0 2 * * *"
permissions:
  contents: read
jobs:
  nightly:
    runs-on: self-hosted
    # As in TorchServe's own workflow. The default of six hours would cut the suite off.
    timeout-minutes: 1320
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      # The runner has Python, Java and ApacheBench.
      - run: pip install -r benchmarks/requirements-ab.txt
      - run: python benchmarks/auto_benchmark.py --input benchmarks/benchmark_config_gpu.yaml --skip false
      - uses: actions/cache/restore@v5
        with:
          path: /tmp/ts_artifacts
          key: ring-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ring-
      - uses: OWNER/regress@main
        with:
          args: validate --input-artifacts-dir /tmp/ts_artifacts --update
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: /tmp/ts_artifacts
          key: ring-${{ github.run_id }}-${{ github.run_attempt }}
