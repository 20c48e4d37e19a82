name: regress
description: Tells a team when its benchmarks really changed, and which commit did it.
inputs:
  args:
    description: Arguments for regress, with shell-like quotes but no expansion. Empty only installs it.
    default: ""
  publish:
    description: A file for `regress publish`, such as the one that `--save` wrote. It is published even if a gate failed.
    default: ""
  tarball:
    description: The path or address of the self-contained tarball. By default it is this version's release, or else it is built once and cached.
    default: ""
  release-token:
    description: >-
      A token that may read the contents of a private copy of regress, to download its release. The job's own token
      reads only the job's repository. It is sent to GitHub's API alone, and no command sees it.
    default: ""
  comment-key:
    description: Keeps this job's pull-request comment apart from those of other jobs, as in a matrix.
    default: ""
  token:
    description: The token for publishing. The first command never sees it.
    default: ${{ github.token }}
  webhook:
    description: A Slack-style webhook's address.
    default: ""
outputs:
  new:
    description: From nightly, the number of new signals.
    value: ${{ steps.run.outputs.new }}
  signal:
    description: From nightly, the id of the first new signal.
    value: ${{ steps.run.outputs.signal }}
  suspected:
    description: From nightly, the id of the first suspected signal.
    value: ${{ steps.run.outputs.suspected }}
  regressed:
    description: From compare, ab and validate, the number of regressions.
    value: ${{ steps.run.outputs.regressed }}
  gate:
    description: From a gate, passed, failed or cannot_judge.
    value: ${{ steps.run.outputs.gate }}
  outcome:
    description: From bisect, found, not_reproduced or inconclusive.
    value: ${{ steps.run.outputs.outcome }}
  paused:
    description: From bisect, true if --stop-after ended it.
    value: ${{ steps.run.outputs.paused }}
  culprit:
    description: From bisect, the first culprit.
    value: ${{ steps.run.outputs.culprit }}
  candidates:
    description: From bisect, the culprit and any neighbours that could not be told from it.
    value: ${{ steps.run.outputs.candidates }}
  matrix:
    description: From matrix, the whole matrix for fromJson.
    value: ${{ steps.run.outputs.matrix }}
runs:
  using: composite
  steps:
    - id: fetch
      shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        RELEASE_TOKEN: ${{ inputs.release-token || github.token }}
      run: |
        if [ "$RUNNER_OS" != Linux ]; then
          echo "::error::regress runs on Linux only. Upload this job's results as an artifact, and judge them in a Linux job."
          exit 1
        fi
        "$GITHUB_ACTION_PATH/tools/action-install" fetch "$TARBALL"
    - id: cache
      if: steps.fetch.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/regress.tar.gz
        key: ${{ steps.fetch.outputs.key }}
    - id: build
      if: steps.fetch.outputs.key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action-install" build'
    - if: steps.fetch.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/regress.tar.gz
        key: ${{ steps.fetch.outputs.key }}
    - id: run
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
      run: |
        [ -n "$ARGS" ] || exit 0
        words=$(mktemp)
        xargs printf '%s\0' <<<"$ARGS" >"$words"
        mapfile -d '' arguments <"$words"
        regress "${arguments[@]}"
    - if: ${{ !cancelled() }}
      shell: bash
      env:
        FILE: ${{ inputs.publish }}
        COMMENT_KEY: ${{ inputs.comment-key }}
        GITHUB_TOKEN: ${{ inputs.token }}
        REGRESS_WEBHOOK_URL: ${{ inputs.webhook }}
      run: '[ -z "$FILE" ] || regress publish --comment-key "$COMMENT_KEY" -- "$FILE"'
