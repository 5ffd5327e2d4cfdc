"""Compiling one rule of a config or a pack."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from covenant.core import scopes
from covenant.core.verdict import Level, Stage
from covenant.policy.body import RuleBody
from covenant.policy.declared.compiling import compile_declaration
from covenant.policy.faults import Node
from covenant.policy.model import Example, Rule, RuleNotes, stored
from covenant.policy.short.compiling import FILE_KEYS, compile_short_rule
from covenant.policy.shortcuts import needs_a_secret, path_literal, with_shortcuts
from covenant.rules.relations import Covered
from covenant.rules.sources.base import Need

RULE_LISTS = {
    "disciplines": (Stage.BEFORE, Stage.GIT),
    "sessionDisciplines": (Stage.BEFORE,),
    "changeSetDisciplines": (Stage.GIT,),
}


class RuleTerms(Struct, frozen=True, kw_only=True):
    """What the file or the `use` entry that brings in a rule says about it."""

    label: str
    level: Level | None  # None if none is declared, and the rule advises.
    git_level: Level
    defined_at: str
    from_pack: bool = False
    excepted: scopes.Scope = ()
    inline_waivers: bool = False


def compile_body(rule: Node, test_commands: dict[str, str]) -> RuleBody:
    """Reports every fault of the rule."""
    if "declare" in rule:
        for key in FILE_KEYS:
            if key in rule:
                rule[key].fault("belongs to short rules; a declaration has `scope`")
        body = compile_declaration(rule["declare"])
    else:
        body = compile_short_rule(rule, test_commands)

    listed_in = rule.path[0]
    needs = body.plan.needs(with_witness=False)
    if listed_in == "sessionDisciplines" and Need.CHANGE_SET in needs:
        rule.fault("needs the whole change, which a tool call does not show; move it to changeSetDisciplines")
    if listed_in == "changeSetDisciplines" and Need.SESSION in needs:
        rule.fault("reads an agent's session, which a git check does not have; move it to sessionDisciplines")

    for examples in rule["examples"].children():
        for example in examples.children():
            for file in (example, *example["files"].children()):
                if "path" in file and file["pre"].value is None and file["post"].value is None:
                    file.fault("needs `post` (a new file), `pre` (a deletion) or both")
    return body


def finished_rule(rule: Node, body: RuleBody, terms: RuleTerms) -> Rule:
    """The body must be free of faults."""
    why = " ".join((rule["why"].value or "").split())
    fix = " ".join((rule["fix"].value or body.plan.fix).split())
    as_debt = body.plan.as_debt
    if as_debt and rule["fix"].value:
        as_debt = replace(as_debt, fix=fix)
    plan, screen = with_shortcuts(replace(body.plan, why=why, fix=fix, as_debt=as_debt))
    needs = plan.needs()
    relation = plan.relate[0].relation
    compares_lines = isinstance(relation, Covered) or plan.trial is not None

    notes = RuleNotes(
        description=body.description,
        summary=body.summary,
        written={key: value for key, value in rule.value.items() if key != "examples"},
        examples=_examples(rule, terms.excepted),
        needs_change_set=Need.CHANGE_SET in needs,
    )
    return Rule(
        label=terms.label,
        levels=_levels(rule, needs, terms),
        git_level=terms.git_level,
        subject_kind=body.subject_kind,
        paths=body.paths + terms.excepted,
        path_literal=path_literal(body.paths),
        screen=screen,
        needs_a_secret=needs_a_secret(plan),
        reads_text=Need.TEXT in needs,
        reads_syntax=Need.SYNTAX in needs,
        runs_command=Need.PROGRAM in needs,
        reads_history=Need.HISTORY in needs,
        compares_lines=compares_lines,
        only_additions=compares_lines and relation != Covered(net=True),
        defined_at=terms.defined_at,
        defined_by_pack=terms.from_pack,
        inline_waivers=terms.inline_waivers,
        source=stored(plan),
        notes=stored(notes),
    )


def _levels(rule: Node, needs: Need, terms: RuleTerms) -> dict[Stage, Level]:
    """What happened is judged again after a call and at the end of a turn, unless the rule is about who did it."""
    level = terms.level or Level.ADVISE
    levels = dict.fromkeys(RULE_LISTS[str(rule.path[0])], level)
    if needs & (Need.SESSION | Need.COMMIT):
        return levels
    if Stage.BEFORE in levels and Need.CHANGE_SET not in needs:
        levels[Stage.AFTER] = level
    levels[Stage.TURN] = level
    only_advises = Stage.BEFORE not in levels and terms.git_level is Level.ADVISE
    if only_advises or Need.RECEIPT in needs:
        levels[Stage.TURN] = Level.ADVISE
    return levels


def _examples(rule: Node, excepted: scopes.Scope) -> dict[str, list[Example]]:
    """Less those of a pack that the project has taken out of its scope."""
    kept = {}
    for listed in rule["examples"].children():
        examples = msgspec.convert(listed.value, list[Example])
        kept[listed.name] = [each for each in examples if each.path is None or scopes.admits(excepted, each.path)]
    return kept
