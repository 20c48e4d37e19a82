# Judges the models of a finished run of cuda-perf. The history is kept on a git ref.
# In every example, replace OWNER with the account that hosts your copy of regress.
name: ExecuTorch
on:
  workflow_run:
    workflows: [cuda-perf]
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
    concurrency: executorch-cache
    steps:
      - uses: OWNER/regress@main

  judge:
    # A fork's pull request may come from a branch called main, and a manual run may measure only a few models.
    if: >-
      github.event_name == 'workflow_run' && github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.event != 'pull_request' && github.event.workflow_run.event != 'workflow_dispatch'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      # The run's other artifacts are the exported models.
      - uses: actions/download-artifact@v8
        with:
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
          pattern: results-*
          path: gh${{ github.event.workflow_run.id }}
      # cuda-perf starts on every push, but measures only some of them.
      - id: results
        run: if [ -d gh${{ github.event.workflow_run.id }} ]; then echo found=true >>"$GITHUB_OUTPUT"; fi
      - id: pull
        uses: OWNER/regress@main
        with:
          args: history pull --db history.db
      - if: steps.results.outputs.found
        uses: OWNER/regress@main
        with:
          args: >-
            nightly --benchmark-dir gh${{ github.event.workflow_run.id }} --time ${{ github.event.workflow_run.created_at }}
            --db history.db --repo . --save signals.json
          publish: signals.json
      - if: always() && steps.pull.outcome == 'success'
        run: regress history push --db history.db
