"""Joins the calls of many cameras into batches, as Triton does."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from floorwatch_common.geometry import Picture
from floorwatch_detector.inference.failover import Outputs


class Batcher:
    """No call waits for company: a batch is whatever of one size came while the last one ran."""

    def __init__(self, run: Callable[[Picture], Outputs], max_batch: int) -> None:
        self._run, self._max_batch = run, max_batch
        self._waiting: list[tuple[Picture, Future[Outputs]]] = []
        self._arrived = threading.Condition()
        threading.Thread(target=self._serve, name="batches", daemon=True).start()

    def submit(self, picture: Picture) -> Future[Outputs]:
        """The picture and each of its outputs are a batch of one."""
        answer: Future[Outputs] = Future()
        with self._arrived:
            self._waiting.append((picture, answer))
            self._arrived.notify()
        return answer

    def _serve(self) -> None:
        while True:
            pictures, answers = zip(*self._next_batch(), strict=True)
            try:
                outputs = self._run(np.concatenate(pictures))
            except Exception as error:
                for answer in answers:
                    answer.set_exception(error)
            else:
                for row, answer in enumerate(answers):
                    answer.set_result([output[row : row + 1] for output in outputs])

    def _next_batch(self) -> list[tuple[Picture, Future[Outputs]]]:
        """The oldest call always goes, so that a rare size is not kept waiting."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._waiting)
            shape = self._waiting[0][0].shape
            rows = [row for row, (x, _) in enumerate(self._waiting) if x.shape == shape]
            return [self._waiting.pop(row) for row in reversed(rows[: self._max_batch])]
