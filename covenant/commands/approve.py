"""`pdks approve`: a human at a terminal looks at what was refused in this clone, and approves it."""

import os
import time

from covenant.agent.observations import disk_side
from covenant.agent.trusted_policy import TrustedPolicy
from covenant.approvals.contents import content_on_disk, nature_of
from covenant.approvals.diffs import masked_diff
from covenant.approvals.questions import collect_answers
from covenant.approvals.store import Refusal, editing, has_records
from covenant.approvals.terminal import BY_TERMINAL, Prompt, automation, human_says_yes
from covenant.core.errors import Failure
from covenant.core.files import relative
from covenant.core.observation import UNKNOWN, Side, side_of
from covenant.core.text import count, printable
from covenant.git import nested
from covenant.git.blobs import Blobs
from covenant.git.project import Project, locate
from covenant.git.trees import Tree
from covenant.judge.masking import Mask
from covenant.policy.model import Policy


def approve_refusals(project: Project, number: int | None, prompt: Prompt) -> tuple[int, str]:
    """The exit code, and what to say."""
    policies = _policies(project)
    tokens = [policy.token for policy in policies if policy.token]
    if not tokens:
        raise Failure(
            "no-witness", "the config has no `witness` block, so nothing can be approved; see `pdks docs witness`"
        )
    variable = automation()
    if variable:
        raise Failure("not-a-human", f"only a human at a terminal can approve, and {variable} is set here")
    numbered = dict(enumerate(_standing(project), 1))
    if not numbered and number is None:
        return 0, "pdks: no refusal is waiting for approval.\n"
    if number is not None and number not in numbered:
        raise Failure("bad-input", f"there is no refusal {number}; {count(len(numbered), 'refusal')} can be approved")
    chosen = numbered if number is None else {number: numbered[number]}

    mask = Mask()
    shown = "".join(_shown(each, refusal, mask) for each, refusal in chosen.items())
    if len(chosen) > 1:
        shown += f"This approves all {len(chosen):,}. For one alone, run `pdks approve N`.\n"
    answer = human_says_yes(prompt, shown, tokens)
    if answer is None:
        raise Failure("not-a-human", "there is no terminal here to ask at; run `pdks approve` in one")
    if not answer:
        return 2, "pdks: nothing was approved.\n"
    with editing(project) as records:
        things = dict.fromkeys(thing for refusal in chosen.values() for thing in refusal.things)
        records.approve(things, BY_TERMINAL)
        for refusal in records.refusals:
            if all(thing in things for thing in refusal.things):
                refusal.state = "approved"
    return 0, f"pdks: approved {count(len(chosen), 'refusal')}. The same call or commit will now pass.\n"


def _policies(project: Project) -> list[Policy]:
    """A config that does not load leaves the last one that did, so that its repair can be approved."""
    in_force = TrustedPolicy(project, remember=False)
    if in_force.error and not in_force.trusted:
        raise in_force.error
    if any(policy.token for policy in in_force.policies):
        return in_force.trusted + in_force.policies
    return in_force.policies + nested.policies_on_disk(project, nested.config_folders(project))


def _standing(project: Project) -> list[Refusal]:
    """The oldest first, so that a new refusal changes no number."""
    if not has_records(project):
        return []
    with editing(project) as records:
        collect_answers(records)
    seen = set(records.approvers())
    indexes: dict[str, dict[str, tuple[str, str]]] = {}
    standing = []
    for refusal in records.refusals:
        if refusal.state == "standing" and not seen.issuperset(refusal.things) and _still_holds(refusal, indexes):
            standing.append(refusal)
            seen.update(refusal.things)
    return standing


def _still_holds(refusal: Refusal, indexes: dict[str, dict[str, tuple[str, str]]]) -> bool:
    if not os.path.isdir(refusal.root):
        return False
    project = locate(refusal.root)
    if refusal.is_staged and refusal.blobs:
        if refusal.root not in indexes:
            indexes[refusal.root] = Tree(project.git).listing()
        _, staged = indexes[refusal.root].get(relative(refusal.path, project.git.top), (None, None))
        return staged == refusal.blobs[1] or not any(refusal.blobs)
    return not refusal.stands_while or content_on_disk(project, refusal.path).digest in refusal.stands_while


def _shown(number: int, refusal: Refusal, mask: Mask) -> str:
    minutes = int(time.time() - refusal.time) // 60
    when = f"{minutes:,} min ago" if minutes else "just now"
    lines = [f"{number}. From {refusal.source}, {when}:", *map(printable, refusal.findings)]
    natures = {nature_of(thing.content) for thing in refusal.things}
    lines += [f"(the file will be {nature})" for nature in natures if nature]
    if refusal.command:
        lines += [f"$ {printable(line)}" for line in refusal.command.split("\n")]
    elif refusal.holds_a_secret:
        lines.append("(the change is not shown, since it holds a secret)")
    elif refusal.is_proposed:
        lines += refusal.diff.splitlines()
    elif refusal.path:
        lines += masked_diff(refusal.path, *_sides(refusal), mask).splitlines()
    return "\n   ".join(lines) + "\n\n"


def _sides(refusal: Refusal) -> tuple[Side, Side]:
    """Of a change that has been made: as git held it at the refusal, or the file on disk against HEAD."""
    git = locate(refusal.root).repository
    try:
        if git is None:
            return None, disk_side(refusal.path)
        with Blobs(git) as blobs:
            if refusal.blobs:
                old, new = (blob and blobs.text(blob, refusal.path) for blob in refusal.blobs)
                return old, new
            name = relative(refusal.path, git.top).replace("\n", "/")
            return side_of(blobs.find(f"HEAD:{name}")), disk_side(refusal.path)
    except (OSError, Failure):
        return UNKNOWN, UNKNOWN
