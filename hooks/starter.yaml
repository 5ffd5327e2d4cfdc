# The rules for this repository, for people, coding agents and CI alike. `pdks docs config` explains every key.

# Ready-made rules, which block.
use: [secrets, honest-tests, git-safety, conflict-markers]

# Only a human may change these, and this file. The list starts with everything that could switch the gate off.
protectedPaths:
@PROTECTED@

# How a human approves a blocked change: type the token at the commit prompt, or as the first line of a message to
# Claude Code, where it lasts this many minutes. It is no secret; what counts is who types it.
witness:
  token: pdks witness
  ttlMinutes: 10

# Your own rules. Each only advises until it says `enforce: block`.
# disciplines:
#   - id: no-debugger
#     why: A forgotten breakpoint hangs the server.
#     forbid: '\bbreakpoint\(\)'
#     in: '*.py'

# What `pdks verify` runs.
# languages:
#   python:
#     productionGlob: 'src/**/*.py'
#     testCmd: 'pytest {scope}'
