# A nightly that opens one issue for each signal, starts its bisection, and closes the issue on recovery.
# The history and the bisections' configs live on a branch of their own, `benchmarks`, which you make once.
# In every example, replace OWNER with the account that hosts your copy of regress.
name: Nightly
on:
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: write
  issues: write
  actions: write
concurrency: benchmarks
jobs:
  nightly:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/checkout@v4
        with:
          ref: benchmarks
          path: store
      - run: pytest --benchmark-only --benchmark-json tonight.json
      - uses: OWNER/regress@main
        with:
          args: nightly --benchmark-dir tonight.json --db store/history.db --repo . --save signals.json
      - run: regress publish signals.json --workflow bisect.yml --bisection-root store
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Keep the history
        if: ${{ !cancelled() }}
        working-directory: store
        run: |
          regress report --db history.db --out index.html
          git add -A
          git -c user.name=regress -c user.email=regress@example.invalid commit -m "Add run $GITHUB_RUN_ID"
          git push
