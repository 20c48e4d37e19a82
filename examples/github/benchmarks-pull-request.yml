# Written by `regress init`. How to build and run the benchmarks is in regress.yaml.
# Add no schedule here: GitHub may disable a file that has one, and the gate would go with it.
name: Benchmark gate
on:
  pull_request:
    # The label regress:accepted lets a slowdown or a removal pass.
    types: [opened, synchronize, reopened, labeled, unlabeled]
permissions: {}
jobs:
  # Measures a pull request, and its base if that is needed, and keeps one comment up to date.
  pull-request:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: benchmarks-pull-request-${{ github.ref }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - uses: OWNER/regress@main
      # Keep this before any of the pull request's code runs. Git sends the header to GitHub alone, and stores it nowhere.
      - name: Fetch the history, and both sides' files from Git LFS
        env:
          TOKEN: ${{ github.token }}
        run: |
          login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
          export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_VALUE_0="Authorization: Basic $login"
          regress history pull --db "$RUNNER_TEMP/history.db" || echo "::warning::Going on without the history."
          git grep -q filter=lfs HEAD^1 HEAD -- ':(glob)**/.gitattributes' || exit 0
          git lfs fetch origin "$(git rev-parse HEAD^1)" "$(git rev-parse HEAD)"
      # Install here what the benchmarks need.
      - name: Measure and judge
        run: >-
          regress ab HEAD^1 HEAD --db "$RUNNER_TEMP/history.db" --keep-builds --min-effect 3 --fail-on regressed,removed
          --save "$RUNNER_TEMP/comparison.json"
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: '[ ! -f "$RUNNER_TEMP/comparison.json" ] || regress publish "$RUNNER_TEMP/comparison.json"'
      # A fork's job may not comment, so benchmarks-comment.yml does.
      - if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name != github.repository }}
        uses: actions/upload-artifact@v7
        with:
          name: comparison
          path: ${{ runner.temp }}/comparison.json
          overwrite: true
