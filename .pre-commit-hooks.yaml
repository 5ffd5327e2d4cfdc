- id: pdks
  name: pdks
  description: Judge the staged change by the rules in polydeukes.config.yaml.
  entry: pdks covenant check
  language: python
  # pdks reads the index itself, and has to see a commit that only deletes files.
  pass_filenames: false
  always_run: true
  # Advice exits 0, and would otherwise be hidden.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: pdks-commit-msg
  name: pdks-commit-msg
  description: Judge the commit's message.
  entry: pdks check --message
  language: python
  always_run: true
  verbose: true
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"

- id: pdks-pre-push
  name: pdks-pre-push
  description: Judge the commits that are about to be pushed.
  entry: pdks check --push
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
