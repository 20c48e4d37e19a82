# Written by `regress init`. How to build and run the benchmarks is in regress.yaml.
# In a public repository, GitHub disables this file after 60 idle days. `gh workflow enable benchmarks.yml` undoes that.
name: Benchmarks
# regress finds a bisection's jobs by this name.
run-name: ${{ inputs.issue_name }}
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      issue_name:
        description: Leave empty to measure now. regress fills both inputs to start a bisection.
      config:
        description: Leave empty.
permissions: {}
jobs:
  # Measures, adds to the history on the ref refs/regress/history, opens and closes issues, and starts bisections.
  nightly:
    if: ${{ !inputs.config }}
    runs-on: ubuntu-24.04
    permissions:
      actions: write
      contents: write
      issues: write
      pull-requests: write
    concurrency: benchmarks-nightly-${{ github.ref }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      # Install here what the benchmarks need.
      - uses: OWNER/regress@main
      - id: pull
        run: regress history pull --db history.db
      - name: Measure and judge
        run: |
          regress run --tonight --db history.db --branch "$GITHUB_REF_NAME"
          regress nightly --db history.db --repo . --branch "$GITHUB_REF_NAME" --confirm --save signals.json
          regress history push --db history.db
      - run: regress publish signals.json --workflow benchmarks.yml --send-config
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Keep the history, whatever failed
        if: always() && steps.pull.outcome == 'success'
        run: regress history push --db history.db
      - id: report
        if: ${{ !cancelled() && steps.pull.outcome == 'success' }}
        run: regress report --db history.db --repo . --branch "$GITHUB_REF_NAME" --out dashboard.html
      - if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        uses: actions/upload-artifact@v7
        with:
          name: dashboard-${{ github.run_attempt }}
          path: dashboard.html

  # Finds one signal's commit and opens its issue. A hosted job ends after six hours, so this one stops at five and starts the next.
  bisect:
    if: inputs.config
    runs-on: ubuntu-24.04
    permissions:
      actions: write
      contents: write
      issues: write
      pull-requests: write
    concurrency: benchmarks-${{ inputs.issue_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
      # Install here what the benchmarks need.
      - uses: OWNER/regress@main
      - name: Install the profiler that names the function
        run: command -v valgrind || { sudo apt-get update -q && sudo apt-get install -qy valgrind; }
      - id: config
        env:
          CONFIG: ${{ inputs.config }}
        run: |
          printf '%s' "$CONFIG" >bisection.yaml
          echo "key=regress-journal-$(cat bisection.yaml regress.yaml | sha256sum | cut -c1-32)" >>"$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v5
        with:
          path: .regress/bisection/journal.jsonl
          key: ${{ steps.config.outputs.key }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ steps.config.outputs.key }}-
      # Exit code 1 means that no culprit was found, which is an answer too.
      - run: regress bisect --config bisection.yaml --work-dir .regress/bisection --stop-after 5h --explain || [ $? -eq 1 ]
      - if: always()
        uses: actions/cache/save@v5
        with:
          path: .regress/bisection/journal.jsonl
          key: ${{ steps.config.outputs.key }}-${{ github.run_id }}-${{ github.run_attempt }}
      - id: pull
        run: regress history pull --db history.db
      - run: regress publish .regress/bisection/result.json --db history.db --workflow benchmarks.yml --send-config
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - if: always() && steps.pull.outcome == 'success'
        run: regress history push --db history.db
