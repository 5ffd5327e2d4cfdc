disciplines:
  - id: aws
    why: An AWS key in a repository is in every clone and stays in its history.
    forbid: '\b(?:AKIA|ASIA)[A-Z2-7]{16}\b'
