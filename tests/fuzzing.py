"""Fuzz targets for our own parsers, with seeds. Each may refuse its input with a Failure, and do nothing else."""

import contextlib
import json

from covenant.agent.disk_tree import DiskTree
from covenant.core.errors import Failure
from covenant.git.patches import DiffObservation
from covenant.git.project import Project
from covenant.hosts.edits import predict
from covenant.hosts.events import guess_event, read_event
from covenant.hosts.replies import reply
from covenant.policy.loader import load_policy
from covenant.shell.analysis import analyse
from covenant.shell.runs import commands_run, without_heredoc_data


def shell(data, folder):
    command = data.decode(errors="replace")
    commands_run(command)
    without_heredoc_data(command)
    analyse(command, folder, DiskTree(), {"HOME": folder})


def payload(data, folder):
    reply(guess_event(data, "claude-code", {}), refusal="no")
    event = read_event(data, "claude-code", {"CLAUDE_PROJECT_DIR": folder})
    if event.action == "edit":
        predict(event)


def patch(data, folder):
    call = {"tool_name": "apply_patch", "cwd": folder, "tool_input": {"command": data.decode(errors="replace")}}
    payload(json.dumps(call).encode(), folder)


def diff(data, folder):
    for change in DiffObservation(Project(folder, None), data).changes:
        change.runs()


def config(data, folder):
    load_policy({"polydeukes.config.yaml": data}.get)


def run(target, data, folder):
    with contextlib.suppress(Failure):
        TARGETS[target](data, folder)


TARGETS = {"shell": shell, "payload": payload, "patch": patch, "diff": diff, "config": config}
FILES = {"a.txt": "one\ntwo\n", "n.ipynb": '{"cells": [{"id": "c", "source": ["x"]}]}'}
SEEDS = {
    "shell": [
        'for f in *.txt {a,b}; do [ -f "${f%.*}" ] && sed -i s/a/b/ "$f" 2>&1 | tee -a log; done',
        "cat <<-E >x; f() { case $1 in a|b) rm -rf -- $(ls | head -1);; esac; }\n\t`cp a b` $((1+2))\nE\nf a",
        "find . -name '*.txt' -exec sh -c 'mv $0' {} + ; xargs -I{} tar xf {} < a.txt; python3 -c \"open('a','w')\"",
    ],
    "payload": [
        '{"hook_event_name":"PreToolUse","tool_name":"Edit","tool_input":{"file_path":"a.txt","old_string":"one",'
        '"new_string":"","replace_all":true},"agent_id":"x","transcript_path":"t"}',
        '{"toolName":"create","toolArgs":{"path":"b","file_text":"\\ud800"},"sessionId":"s","timestamp":1}',
        '{"tool_name":"NotebookEdit","tool_input":{"notebook_path":"n.ipynb","cell_id":"c","new_source":"y"}}',
        '{"tool_name":"mcp__a__b","tool_input":{"k":["file:///a",{"p":"~/x"}]},"hook_event_name":"PostToolUse"}',
    ],
    "patch": [
        "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b\n@@ one\n-two\n+2\n*** End of File\n"
        "*** Add File: c\n+x\n*** Delete File: n.ipynb\n*** End Patch\n",
        "*** Begin Patch\n*** Update File: a.txt\n@@\n-two\n\n+x\n*** End Patch\n",
    ],
    "diff": [
        'diff --git a/a "b/\\303"\nrename from a\nrename to "\\303"\n--- a/a\n+++ "b/\\303"\n@@ -1,2 +1 @@\n-x\n y\n'
        "\\ No newline at end of file\n"
        "diff --git a/b b/b\nnew file mode 100644\nBinary files /dev/null and b/b differ\n",
        "--- /dev/null\t2020\n+++ b/n\n@@ -0,0 +1 @@\n+x\n",
    ],
    "config": [
        "protectedPaths: &p [a, '*.b', '!c*']\nadapters: {git: {protectedPaths: *p}}\nextends: [{path: x}]\n"
        "witness: {token: t, ttlMinutes: 1}\nuse: [{pack: conflict-markers, except: a}]\n"
        "languages: {l: {productionGlob: a, testCmd: b}}\nwaivers: [{rule: r, in: a, reason: b,"
        " expires: 2030-01-01}]\n"
        "disciplines:\n- {id: r, forbid: '(a|b)+', when: c, in: [d], examples: {breaks: [{path: a, post: b}]}}\n"
        "- {id: q, requireReceipt: l}\n- {id: p, requirePrecedent: {tool: x}}\n- {id: o, why: w, draft: true}\n",
        "disciplines:\n- id: d\n  declare:\n    mechanism: scoped-valve\n    scope: {source: f, include: [a]}\n"
        "    sources: {f: {file: a}, t: {transcript: true}}\n    supply: {pre: empty}\n    extract:\n"
        "      a: [{op: source, of: t}, {op: toolUses}, {op: filter, when: [{field: x, eq: 1}]}]\n"
        "      b: [{op: source, of: pre}, {op: lines}, {op: allMatches, re: (x)}]\n"
        "      c: [{op: union, of: [a, b]}]\n"
        "    relate: [{id: i, relation: {op: empty, of: c}, message: m}]\n"
        "    witness: {relate: [{id: j, relation: {op: equal, of: [a, b]}, message: m}]}\n",
    ],
}
