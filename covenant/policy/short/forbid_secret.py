"""`forbidSecret`: no secret of a kind may be added. The `secrets` pack is made of these."""

from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.plan import DebtWording, Extraction
from covenant.rules.relations import Covered
from covenant.rules.sources.secrets import SecretsSource
from covenant.rules.subject import SubjectKind
from covenant.secrets.selection import SecretKind


class ForbidSecret(ShortRule, frozen=True):
    subject_kind = SubjectKind.RECORDED

    forbid_secret: str

    def demand(self, surroundings: Surroundings) -> Demand:
        kind = SecretKind(self.forbid_secret)
        fix = "Keep the secret outside git. If it was ever committed, revoke it and rewrite that commit."
        return Demand(
            relation=Covered(),
            operands=[Extraction(SecretsSource(side=side, kind=kind)) for side in ("post", "pre")],
            message="adds a secret ({key}): {value}",
            summary=f"no new {kind.replace('-', ' ')} in a tracked file or a commit message",
            fix=fix,
            as_debt=DebtWording("has a secret ({key}): {value}", fix),
        )
