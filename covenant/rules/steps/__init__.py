"""Steps: from items to items. A new one is a subclass of `Step`, and a row below."""

from collections.abc import Iterable

from covenant.core import watchdog
from covenant.rules.items import Item
from covenant.rules.steps import occurrences, session, text, values

DeclaredStep = (
    text.LinesStep
    | text.MatchesStep
    | text.KeyByPatternStep
    | text.AllMatchesStep
    | values.JsonStep
    | values.SelectStep
    | values.FieldStep
    | values.ItemsStep
    | values.KeyByStep
    | values.FilterStep
    | values.AfterLastStep
    | values.FlattenKeysStep
    | values.SortStep
    | values.FirstStep
    | values.DropStep
    | session.ToolUsesStep
    | session.UserTextsStep
    | session.AgeMsStep
    | session.AgentTypeStep
)
AnyStep = (
    DeclaredStep
    # Only short rules compile to these.
    | occurrences.OccurrencesStep
    | session.CommandsRunStep
)


def run_steps(items: list[Item], steps: Iterable[AnyStep]) -> list[Item]:
    for step in steps:
        watchdog.tick()
        items = list(step.run(items))
    return items
