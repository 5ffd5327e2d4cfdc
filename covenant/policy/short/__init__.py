"""Short rules. Each compiles to pipelines and a comparison for the same engine that runs a declaration.

A new one is a subclass of `ShortRule` in a file here, a row below, and its keys in the schema.
"""

from covenant.policy.short.base import ShortRule
from covenant.policy.short.changes_with import ChangesWith
from covenant.policy.short.code import ForbidCode, KeepCode
from covenant.policy.short.commits import BranchRule, CommitMessageRule
from covenant.policy.short.files import ForbidPath, MaxSize, Require
from covenant.policy.short.forbid import Forbid
from covenant.policy.short.forbid_command import ForbidCommand
from covenant.policy.short.forbid_loss import ForbidLoss
from covenant.policy.short.forbid_read import ForbidRead
from covenant.policy.short.forbid_secret import ForbidSecret
from covenant.policy.short.forbid_tool import ForbidTool
from covenant.policy.short.generated import Generated
from covenant.policy.short.immutable import Immutable
from covenant.policy.short.keep import Keep
from covenant.policy.short.keep_names import KeepNames
from covenant.policy.short.never_lower import NeverLower
from covenant.policy.short.require_precedent import RequirePrecedent
from covenant.policy.short.require_receipt import RequireReceipt
from covenant.policy.short.run import Run
from covenant.policy.short.same_keys import SameKeys
from covenant.policy.short.schema import Schema

_KINDS: list[type[ShortRule]] = [
    Forbid,
    Keep,
    ForbidCode,
    KeepCode,
    KeepNames,
    NeverLower,
    Require,
    ForbidPath,
    MaxSize,
    Schema,
    Run,
    Immutable,
    ForbidSecret,
    ForbidCommand,
    ForbidRead,
    ForbidTool,
    ForbidLoss,
    Generated,
    RequirePrecedent,
    ChangesWith,
    SameKeys,
    RequireReceipt,
    CommitMessageRule,
    BranchRule,
]
SHORT_RULES = {kind.key(): kind for kind in _KINDS}
