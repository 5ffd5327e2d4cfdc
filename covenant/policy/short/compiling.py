"""Compiling a short rule together with the keys that all kinds share: `in`, `except` and `when`."""

from covenant.policy.body import RuleBody
from covenant.policy.faults import Node
from covenant.policy.matching import any_regex, excepting, glob_clause
from covenant.policy.short import SHORT_RULES
from covenant.policy.short.base import Surroundings, listed, read_keys
from covenant.policy.short.lines import matching_lines
from covenant.rules.combinators import OnlyIn
from covenant.rules.plan import Comparison, Extraction, RulePlan
from covenant.rules.subject import SubjectKind

FILE_KEYS = ("in", "except", "when")


def compile_short_rule(rule: Node, test_commands: dict[str, str]) -> RuleBody:
    key = next(key for key in SHORT_RULES if key in rule)
    kind = SHORT_RULES[key]
    for file_key in FILE_KEYS:
        narrows_reads = kind.subject_kind is SubjectKind.READ and file_key != "when"
        if file_key in rule and not kind.subject_kind.takes_files and not narrows_reads:
            rule[file_key].fault(f"{key} does not judge files, so this could never apply")

    if "within" in rule and key not in ("forbid", "keep"):
        rule["within"].fault("goes only with forbid or keep")

    paths = excepted = excepting(rule["except"])
    if "in" in rule:
        paths = (glob_clause(rule["in"]), *excepted)
    demand = read_keys(kind, rule).demand(Surroundings(paths, excepted, test_commands))
    extract = {f"{key} {number}": operand for number, operand in enumerate(demand.operands)}
    comparison = Comparison(key, demand.relation, tuple(extract), demand.message)

    conditions = [f"{word} {listed(rule[word])}" for word in ("in", "except") if rule[word].value]
    when = None
    if "when" in rule:
        pattern = any_regex(rule["when"])
        when = "new lines"
        extract["pre"] = matching_lines("pre", pattern, "line")
        extract["post"] = matching_lines("post", pattern, "line")
        extract[when] = Extraction(OnlyIn(("post", "pre"), count=True))
        conditions.append(f"when a new line matches /{pattern}/")

    plan = RulePlan(extract, (comparison,), when=when, fix=demand.fix, as_debt=demand.as_debt)
    summary = ", ".join([demand.summary, *conditions])
    return RuleBody(plan, kind.subject_kind, paths + demand.paths, summary=summary)
