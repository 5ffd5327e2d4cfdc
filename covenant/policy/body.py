"""What a rule's body compiles to, whether it was declared or written short."""

from msgspec import Struct

from covenant.core.scopes import Scope
from covenant.rules.plan import RulePlan
from covenant.rules.subject import SubjectKind


class RuleBody(Struct, frozen=True):
    plan: RulePlan
    subject_kind: SubjectKind
    paths: Scope
    description: str = ""  # Of a declaration, for `pdks explain`.
    summary: str = ""  # Of a short rule, for that and for an agent's brief.
