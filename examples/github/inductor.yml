# Judges the reports of a finished run of E2E performance, in Intel's backend for Triton. The history is kept on a git ref.
name: Inductor
on:
  workflow_run:
    workflows: [E2E performance]
    branches: [main]
    types: [completed]
  push:
    branches: [main]
permissions:
  actions: read
  contents: write
  issues: write
jobs:
  # A job that workflow_run starts may read the cache but not write it, so a push caches the build of regress for it.
  # If your copy of regress has a release, remove this job and its trigger.
  cache:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    concurrency: inductor-cache
    steps:
      - uses: OWNER/regress@main

  judge:
    # A fork's pull request may come from a branch called main.
    if: >-
      github.event_name == 'workflow_run' && github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.event != 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      # Each job's artifact has its tables, and a .env that names the commits and the GPU.
      - uses: actions/download-artifact@v8
        with:
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
          pattern: logs-*-performance
          path: gh${{ github.event.workflow_run.id }}
      - id: pull
        uses: OWNER/regress@main
        with:
          args: history pull --db history.db
      - uses: OWNER/regress@main
        with:
          args: nightly --benchmark-dir gh${{ github.event.workflow_run.id }} --db history.db --repo . --save signals.json
          publish: signals.json
      - if: always() && steps.pull.outcome == 'success'
        run: regress history push --db history.db
