"""What became of a call that a host put to its user. No event says so; only the host's own record does."""

import time
from collections.abc import Callable

from covenant.approvals.store import Records, Refusal
from covenant.hosts.prompts import Answer, Question, answer_to

BY_PROMPT = "a yes at the agent's prompt"
# A host writes its record a moment after the call, and the next call can be that quick.
_LAG_SECONDS, _POLL_SECONDS, _RECENT_SECONDS = 0.6, 0.03, 600


def collect_answers(records: Records, is_awaited: Callable[[Refusal], bool] = lambda refusal: False) -> None:
    """Turn each human's yes into an approval. What another hook has allowed stays unapproved."""
    answers: dict[Question, Answer] = {}
    for refusal in records.refusals:
        question = refusal.question
        if question is None:
            continue
        if question not in answers:
            waits = is_awaited(refusal) and time.time() - refusal.time < _RECENT_SECONDS
            answers[question] = _answer(question, _LAG_SECONDS if waits else 0)
        if answers[question] == Answer.PENDING:
            continue
        refusal.question = None
        if answers[question] == Answer.HUMAN_YES:
            refusal.state = "allowed"
            records.approve((thing for thing in refusal.things if not thing.command), BY_PROMPT)
        elif answers[question] == Answer.NO:
            refusal.was_asked = False
            records.left = [(thing, then) for thing, then in records.left if thing not in refusal.things]


def _answer(question: Question, seconds: float) -> Answer:
    deadline = time.monotonic() + seconds
    while True:
        answer = answer_to(question)
        if answer != Answer.PENDING or time.monotonic() >= deadline:
            return answer
        time.sleep(_POLL_SECONDS)
