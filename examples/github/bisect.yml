# Dispatched by nightly.yml. Sharing its concurrency group makes this wait until the config has been pushed.
name: Bisect
on:
  workflow_dispatch:
    inputs:
      issue_name:
        description: The folder of the config, such as bisection-gh123
        required: true
permissions:
  contents: read
  issues: write
concurrency: benchmarks
jobs:
  bisect:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: benchmarks
          path: store
          persist-credentials: false
      - uses: OWNER/regress@main
        with:
          args: bisect --config "store/${{ inputs.issue_name }}/config.yaml" --repo . --work-dir work
          publish: work/result.json
