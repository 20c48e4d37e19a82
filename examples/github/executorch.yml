# Judges the phone jobs of a finished run. The history is a database in the cache.
name: ExecuTorch
on:
  workflow_run:
    workflows: [android-perf]
    branches: [main]
    types: [completed]
permissions:
  actions: read
  contents: read
  issues: write
concurrency: benchmarks
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
          path: gh${{ github.event.workflow_run.id }}
      - uses: actions/cache@v4
        with:
          path: history.db
          key: regress-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: regress-
      - uses: OWNER/regress@main
        with:
          args: >-
            nightly --benchmark-dir gh${{ github.event.workflow_run.id }} --commit ${{ github.event.workflow_run.head_sha }}
            --db history.db --repo . --save signals.json
          publish: signals.json
