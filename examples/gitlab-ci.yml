# Nothing needs GitHub. The history is a database in the cache, and the dashboard goes to GitLab Pages.
pages:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: 0
  cache: {key: regress, paths: [history.db], when: always}
  script:
    - go test -run '^$' -bench . ./... > tonight.txt
    - regress nightly --benchmark-dir tonight.txt --db history.db --repo . --commit "$CI_COMMIT_SHA"
      --time "$CI_PIPELINE_CREATED_AT" --github-issue public/issue.md --out public/bisection.yaml
    - regress report --db history.db --out public/index.html
  artifacts: {paths: [public]}
