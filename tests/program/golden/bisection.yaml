start: "4cad8d0b519bd1fed94c82c18fb60c2a793b7e9d"
end: "62383d632fb208f89b6314990fc8fff414150d9c"
start_version: "2.0.dev9"
start_git_version: "4cad8d0b519bd1fed94c82c18fb60c2a793b7e9d"
end_version: "2.0.dev10"
end_git_version: "62383d632fb208f89b6314990fc8fff414150d9c"
threshold: 7.00
direction: "both"
timeout: 120
tests:
  - "work"
details:
  "work": 0.201499
suspects:
  "19658b00c9b2e9c8cf2540fff60e0320dcbc52b4": 2.6
signal: "f6351cebad"
repo: "HERE/repo"
run: "printf \"benchmark,value\\nwork,$(cat level)\\n\" > \"$REGRESS_OUTPUT\""
