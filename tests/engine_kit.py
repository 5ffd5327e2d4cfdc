"""Judging in this process, for tests of the rule language."""

import json

from covenant.core.observation import Change, Observation, Target
from covenant.core.verdict import Stage
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.rulebook import Rulebook
from covenant.policy.loader import load_policy


def policy_of(config, cache=None, **files):
    text = config if isinstance(config, str) else json.dumps(config)
    everything = {"polydeukes.config.yaml": text, **files}
    return load_policy({name: each.encode() for name, each in everything.items()}.get, cache)


class Given(Observation):
    def __init__(self, changes, files=None, stage=Stage.GIT):
        """`changes` maps a path to its (pre, post)."""
        super().__init__("/project", stage, [Change.between(path, *sides) for path, sides in changes.items()])
        self.changed_paths = list(changes) if stage == Stage.GIT else None
        self.targets = [Target("self-mod", [path], "is changed") for path in changes]
        self._files = files or {}

    def read(self, path):
        return super().read(path) if path not in self._files else self._files[path]

    def paths(self):
        return sorted({*super().paths(), *self._files})


def verdict_of(config, changes, files=None):
    policy = config if hasattr(config, "rules") else policy_of(config)
    return decide(judge(Rulebook([policy], Stage.GIT), Given(changes, files)))


def located(verdict):
    return [finding.location for finding in verdict.refusals()]


def rows(verdict):
    ruled = [(ruling.event, ruling.label, ruling.subject) for ruling in verdict.rulings]
    return sorted(ruled + [("passed", *pair) for pair in verdict.passed])


def short(**rule):
    return {"disciplines": [{"id": "r", "enforce": "block", **rule}]}


def step(op, **arguments):
    return {"op": op, **arguments}


def source(name):
    return step("source", of=name)


def declared(extract, relation, mechanism="added-only", message="{key}={value}", **more):
    relate = [{"id": "c", "relation": relation, "message": message}]
    return short(declare={"mechanism": mechanism, "extract": extract, "relate": relate, **more})


def added_only(*steps, count=False):
    extract = {side: [source(side), step("lines"), *steps] for side in ("pre", "post")}
    extract["new"] = [step("onlyIn", of="post", notIn="pre", count=count)]
    return declared(extract, step("empty", of="new"), supply={"pre": "empty", "post": "empty"})
