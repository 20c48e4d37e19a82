# Written by `regress init`. It posts the gate's comment on a pull request from a fork, whose own job may not.
# This job's token can write, so it must never check out or run the pull request's code.
name: Benchmark comment
on:
  workflow_run:
    workflows: [Benchmark gate]
    types: [completed]
permissions: {}
jobs:
  comment:
    if: >-
      github.event.workflow_run.head_repository.full_name != github.repository &&
      (github.event.workflow_run.conclusion == 'success' || github.event.workflow_run.conclusion == 'failure')
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      pull-requests: write
    steps:
      - uses: OWNER/regress@main
      - uses: actions/download-artifact@v8
        with:
          name: comparison
          path: ${{ runner.temp }}/gate
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: regress publish "$RUNNER_TEMP/gate/comparison.json"
        env:
          GITHUB_TOKEN: ${{ github.token }}
