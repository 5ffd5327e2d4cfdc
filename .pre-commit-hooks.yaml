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
