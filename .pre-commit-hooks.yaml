- id: secretgate
  name: secretgate
  description: Find secrets in the files being committed.
  entry: secretgate scan --force-exclude
  args: ["--"] # a file's name may start with a dash
  language: python
  require_serial: true # it has its own workers
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
