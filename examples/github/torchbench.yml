# TorchBench's userbenchmark test_bench, on PyTorch's nightly wheels. The history is the folder of results on the runner's
# own disk. Its home also has clones named pytorch, vision and audio, and its Python has what building them needs.
# The repository's variable WHEEL_INDEX is the address of the index that has the wheels.
name: TorchBench
# regress finds a bisection's jobs by this name.
run-name: ${{ inputs.issue_name }}
on:
  schedule:
    - cron: "0 14 * * *"
  workflow_dispatch:
    inputs:
      issue_name:
        description: Leave empty to measure now. regress fills both inputs to start a bisection.
      config:
        description: Leave empty.
permissions:
  contents: read
  issues: write
  actions: write
env:
  WHEEL_INDEX: ${{ vars.WHEEL_INDEX }}
jobs:
  nightly:
    if: ${{ !inputs.config }}
    runs-on: self-hosted
    # The default is six hours, and the job's token lasts for 24.
    timeout-minutes: 1380
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - uses: OWNER/regress@main
      - name: Install the wheels and the models
        run: |
          pip uninstall -y torch torchvision torchaudio
          pip install --pre torch torchvision torchaudio --index-url "$WHEEL_INDEX"
          python install.py --continue_on_fail
      - name: Measure and judge
        run: |
          tonight=$HOME/.torchbench/test_bench/gh$GITHUB_RUN_ID
          mkdir -p "$tonight"
          git -C "$HOME/pytorch" fetch origin main nightly
          python run_benchmark.py test_bench --device cuda --test train,eval --output "$tonight/metrics.json"
          # These two work only with their own build of torch, so a bisection must not vary them apart from it.
          pip freeze --exclude torchvision --exclude torchaudio >"$tonight/packages.txt"
          regress nightly --pytorch-dir "$HOME/pytorch" --benchmark-dir "$tonight" --packages "$tonight/packages.txt" --save signals.json
      - run: regress publish signals.json --workflow torchbench.yml --send-config
        env:
          GITHUB_TOKEN: ${{ github.token }}

  # Finds the day among the wheels, and builds PyTorch only within that day.
  bisect:
    if: inputs.config
    runs-on: self-hosted
    timeout-minutes: 4320
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - uses: OWNER/regress@main
      - name: Install the wheels and the models
        run: |
          pip uninstall -y torch torchvision torchaudio
          pip install --pre torch torchvision torchaudio --index-url "$WHEEL_INDEX"
          python install.py --continue_on_fail
      - name: Write the recipe
        run: |
          cat >recipe.yaml <<'END'
          repo: ~/pytorch
          prebuilt:
            # The nightly branch has a commit for each wheel, with the subject "2026-03-12 nightly release (<commit of main>)".
            list: >-
              git -C ~/pytorch log -60 --format='%H %s' origin/nightly |
              sed -nE 's/^([0-9a-f]+) ([0-9]+)-([0-9]+)-([0-9]+) nightly release.*/\1 dev\2\3\4/p'
            install: >-
              pip uninstall -y torch torchvision torchaudio &&
              pip install --pre "torch==$(sed 's/a0$//' version.txt).$REGRESS_PREBUILT" torchvision torchaudio --index-url "$WHEEL_INDEX" &&
              pip install --no-deps -r "$REGRESS_PACKAGES" --extra-index-url "$WHEEL_INDEX"
          build: >-
            pip uninstall -y torch torchvision torchaudio &&
            pip install --no-deps -r "$REGRESS_PACKAGES" --extra-index-url "$WHEEL_INDEX" &&
            pip install --no-build-isolation -e . &&
            pip install --no-build-isolation --no-deps --no-cache-dir "git+file://$HOME/vision" "git+file://$HOME/audio"
          run: |
            # Outside PyTorch's checkout, so that `import torch` finds what was installed.
            cd "$GITHUB_WORKSPACE"
            set -- --device cuda --test train,eval
            if [ -s "$REGRESS_TESTS" ]; then
              # TorchBench runs a model once for each key under `details`, and each run gives all of its metrics.
              { echo details:; sed 's/metric=.*/metric=latencies/; s/.*/  "&": {}/' "$REGRESS_TESTS" | sort -u; } >wanted.yaml
              set -- --device cuda --run-bisect wanted.yaml
            fi
            python run_benchmark.py test_bench "$@" --output "$REGRESS_OUTPUT"
          END
      # Exit code 1 means that no culprit was found, which is an answer too.
      - env:
          CONFIG: ${{ inputs.config }}
        run: |
          printf '%s' "$CONFIG" >bisection.yaml
          work=$HOME/.torchbench/bisection/$(sha256sum <bisection.yaml | cut -c1-16)
          regress bisect --config bisection.yaml --settings recipe.yaml --work-dir "$work" --stop-after 70h || [ $? -eq 1 ]
          cp "$work/result.json" result.json
      - uses: actions/upload-artifact@v7
        with:
          name: bisection
          path: result.json
          overwrite: true

  # A job's token ends after 24 hours, so a new job tells the result, or starts the bisection's next three days.
  publish:
    needs: bisect
    if: inputs.config
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/regress@main
      - uses: actions/download-artifact@v8
        with:
          name: bisection
      - run: regress publish result.json --workflow torchbench.yml --send-config
        env:
          GITHUB_TOKEN: ${{ github.token }}
