"""A policy for a run in which no person takes part."""

from msgspec.structs import replace

from covenant.policy.model import Policy, Rule, stored


def unattended(policy: Policy) -> Policy:
    """With no token, and with no rule or witness that waits for a human's words."""
    return replace(policy, token="", rules=[_without_human(rule) for rule in policy.rules])


def unattended_mode(rule: Rule) -> str:
    """What becomes of the rule, as `pdks explain` says it."""
    if rule.plan.reads_human:
        return "skip (no-observation)"
    if rule.plan.witness_reads_human:
        return "judge (its witness stays shut)"
    return "judge"


def _without_human(rule: Rule) -> Rule:
    if rule.plan.reads_human:
        return replace(rule, screen=None, source=stored(replace(rule.plan, trial=None, is_skipped=True)))
    if rule.plan.witness_reads_human:
        return replace(rule, source=stored(replace(rule.plan, witness=())))
    return rule
