# The rules for this repository, for people, coding agents and CI alike. `pdks docs config` explains every key.

# Ready-made rules, most of which block.
use: [secrets, honest-tests, honest-checks, git-safety, conflict-markers]

# A change to this file or to one of these needs a human's approval. At `enforce: ask`, only an agent's change does.
# Git's hooks and the agents' own settings are always protected from agents.
protectedPaths:
@PROTECTED@

# A comment `pdks: allow RULE -- reason` waives the finding on its line. An agent has to ask before it adds one.
inlineWaivers: true

# How a human approves a blocked change: type the token at the commit prompt, after `pdks approve`, or as the first
# line of a message to Claude Code. It is no secret; what counts is who types it.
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
