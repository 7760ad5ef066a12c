"""What alerts asks of the replica that holds a camera, and how that replica answers."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from google.protobuf.message import Message

from floorwatch.cluster import topics
from floorwatch.cluster.replica import Replica
from floorwatch_alerts.problems import Conflict
from floorwatch_common.errors import UserError
from floorwatch_common.v1.cluster_pb2 import Answer, Question

PATIENCE_S = 30.0  # Trying a camera that does not answer can take half of it.


class Asker:
    def __init__(self, replica: Replica) -> None:
        self._kafka = replica.kafka
        self._open: dict[str, Future[Answer]] = {}
        replica.follow(topics.EVENTS)
        replica.listen(self._hear)

    def ask(self, service: str, question: Question) -> Answer:
        question.id, question.time_s = secrets.token_hex(8), time.time()
        answering = self._open[question.id] = Future()
        self._kafka.publish(question)
        try:
            answer = answering.result(PATIENCE_S)
        except TimeoutError:
            raise Conflict(f"No {service} replica answered. Try again when one runs.") from None
        finally:
            del self._open[question.id]
        if answer.refusal:
            raise UserError(answer.refusal)
        return answer

    def _hear(self, answer: Message) -> None:
        answering = self._open.get(answer.id) if isinstance(answer, Answer) else None
        if answering and isinstance(answer, Answer) and not answering.done():
            answering.set_result(answer)


def answer_questions(replica: Replica, about: str, answer_to: Callable[[Question], Answer]) -> None:
    """`answer_to` may take long, and may raise UserError."""

    def reply(question: Question) -> None:
        try:
            answer = answer_to(question)
        except UserError as error:
            answer = Answer(refusal=str(error))
        answer.id = question.id
        replica.kafka.publish(answer)

    def hear(question: Message) -> None:
        if isinstance(question, Question) and question.WhichOneof("about") == about:
            is_awaited = time.time() - question.time_s < PATIENCE_S
            if is_awaited and replica.holds(question.camera_id):
                Thread(target=reply, args=(question,), name="answer", daemon=True).start()

    replica.follow(topics.EVENTS)
    replica.listen(hear)
