"""What one recipient is still owed, and which of it to try next."""

from collections.abc import Iterator
from math import inf

from floorwatch_alerts.delivery.record import ALARMS, PICTURED, TEST, Delivery, State

RETRY_AFTER_S = (1, 2, 2, 5, 5, 5, 10, 10, 10, 10, 30)  # Dense for a minute; the last repeats.
GIVE_UP_AFTER_S = 24 * 3600
MAX_ATTEMPTS = {TEST: 1, PICTURED: 3}
STUCK_AFTER_ATTEMPTS = 3
STALE_AFTER_S = 60
ONLY_THE_LATEST = frozenset({"repeated", "reminded", PICTURED})


class Backlog:
    """Each incident's messages go in order. Incidents do not wait for each other."""

    def __init__(self) -> None:
        self._queues: dict[str, list[Delivery]] = {}

    def __iter__(self) -> Iterator[Delivery]:
        return (delivery for queue in self._queues.values() for delivery in queue)

    def add(self, delivery: Delivery) -> list[Delivery]:
        """Gives those that the new one supersedes."""
        queue = self._queues.setdefault(delivery.incident_id, [])
        is_repeat = delivery.event in ONLY_THE_LATEST
        outdated = [old for old in queue if is_repeat and old.event == delivery.event]
        queue.append(delivery)
        for old in outdated:
            self.settle(old, "superseded")
        queue[0].due_s = 0
        return outdated

    def next(self, now_s: float) -> Delivery | None:
        """First attempts go before retries, and a new alarm before anything left from an outage."""

        def precedence(delivery: Delivery) -> tuple[float, ...]:
            is_stale = now_s - delivery.created_s > STALE_AFTER_S
            is_drill = delivery.incident.get("drill", True)
            urgency = is_stale, is_drill, delivery.event not in ALARMS
            return delivery.tried_s, *urgency, delivery.created_s

        due = (delivery for delivery in self._candidates() if delivery.due_s <= now_s)
        return min(due, key=precedence, default=None)

    def next_due_s(self) -> float:
        return min((delivery.due_s for delivery in self._candidates()), default=inf)

    def sent(self, delivery: Delivery, now_s: float) -> None:
        delivery.attempts += 1
        delivery.error, delivery.sent_s = None, now_s
        self.settle(delivery, "sent")

    def failed(self, delivery: Delivery, cause: str, now_s: float) -> None:
        delay_s = RETRY_AFTER_S[min(delivery.attempts, len(RETRY_AFTER_S) - 1)]
        delivery.attempts += 1
        delivery.error, delivery.tried_s, delivery.due_s = cause, now_s, now_s + delay_s
        is_spent = delivery.attempts >= MAX_ATTEMPTS.get(delivery.event, inf)
        if is_spent or now_s - delivery.created_s > GIVE_UP_AFTER_S:
            self.settle(delivery, "abandoned")

    def hurry(self) -> None:
        """The recipient is back, or has new settings: nothing need wait for its retry."""
        for delivery in self:
            delivery.due_s = 0

    def settle(self, delivery: Delivery, state: State) -> None:
        delivery.state = state
        queue = self._queues.get(delivery.incident_id, [])
        if delivery in queue:  # It may have been superseded while it was being sent.
            queue.remove(delivery)
            if not queue:
                del self._queues[delivery.incident_id]

    def _candidates(self) -> Iterator[Delivery]:
        for head, *rest in self._queues.values():
            yield head
            fresh = next((delivery for delivery in rest if not delivery.attempts), None)
            if fresh and _may_overtake(fresh, head):
                yield fresh


def _may_overtake(fresh: Delivery, head: Delivery) -> bool:
    """One message that is always refused must not hold back the news that follows it."""
    if head.event == PICTURED:
        return head.attempts > 0
    is_stuck = head.attempts >= STUCK_AFTER_ATTEMPTS and head.tried_s >= fresh.created_s
    return is_stuck and fresh.event != PICTURED
