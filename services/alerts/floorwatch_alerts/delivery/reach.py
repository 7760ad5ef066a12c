"""Who can be reached now."""

from collections.abc import Iterable
from time import time
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from floorwatch_alerts.delivery.lane import Lane
from floorwatch_alerts.faults import Fault
from floorwatch_common.site import Site


class RecipientState(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    name: str
    channel: str
    state: Literal["ok", "failing", "untried"]
    on_duty: bool
    step: int
    """The place in the escalation chain, or 0 if told at once."""
    error: str | None
    waiting: int
    """Messages still owed."""
    last_success_s: float | None
    failing_since_s: float | None


class Reach(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    reach: Literal["all", "some", "none", "nobody_on_duty", "nobody_named"]
    """How many of those on duty are not failing."""
    items: list[RecipientState]

    @classmethod
    def of(cls, site: Site, lanes: Iterable[Lane]) -> Self:
        items = [_state(site, lane) for lane in lanes]
        failing = [item.state == "failing" for item in items if item.on_duty]
        if not failing:
            return cls(reach="nobody_on_duty" if items else "nobody_named", items=items)
        return cls(reach="none" if all(failing) else "some" if any(failing) else "all", items=items)

    def faults(self) -> list[Fault]:
        overall = {
            "none": [Fault("no_recipient", "No recipient can be reached. Watch this screen.")],
            "nobody_on_duty": [Fault("delivery", "No recipient is on duty.")],
        }
        return overall.get(self.reach, []) + [
            Fault("delivery", f"{item.name} cannot be reached: {item.error}.")
            for item in self.items
            if item.error
        ]


def _state(site: Site, lane: Lane) -> RecipientState:
    recipient, health, chain = lane.recipient, lane.health, site.alarms.chain
    return RecipientState(
        name=recipient.name,
        channel=recipient.channel,
        state=health.state,
        on_duty=site.in_schedule(recipient.schedule, time()),
        step=chain.index(recipient.name) + 1 if recipient.name in chain else 0,
        error=health.error,
        waiting=lane.waiting,
        last_success_s=health.last_success_s,
        failing_since_s=health.failing_since_s,
    )
