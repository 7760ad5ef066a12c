"""Many recordings at once, on all the cores."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import TYPE_CHECKING

from floorwatch import terminal
from floorwatch.cores import threads_each, usable_cores
from floorwatch.jobs import Job, Outcome, cause
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_detector.cache import fetch
from floorwatch_ingest.recording import Recording

if TYPE_CHECKING:
    from floorwatch.analyst import Analyst

Report = tuple[int, Outcome]  # By the job's place in the list.
Reached = Callable[[int, float], None]


def analyze_all(jobs: Sequence[Job], site: Site, processes: int | None = None) -> Iterator[Outcome]:
    """An outcome for each job, in the order given, as soon as those before it are known."""
    lengths_s, outcomes = _measure(jobs)
    queue = [(n, jobs[n]) for n in sorted(lengths_s, key=lambda n: -lengths_s[n])]
    if not queue:
        yield from outcomes.values()
        return
    processes = min(processes or usable_cores(), len(queue))
    hire = partial(_analyst, fetch(), site, threads_each(processes))
    with terminal.progress(lengths_s) as reached:
        if processes == 1:
            reports = _in_this_process(sorted(queue, key=lambda job: job[0]), hire(), reached)
        else:
            reports = _in_workers(queue, hire, processes, reached)
        with closing(reports):
            for number in range(len(jobs)):
                while number not in outcomes:
                    done, outcomes[done] = next(reports)
                    reached(done, lengths_s[done])
                yield outcomes.pop(number)


def _measure(jobs: Sequence[Job]) -> tuple[dict[int, float], dict[int, Outcome]]:
    """The length of each recording that opens, and the outcome of each that does not."""
    lengths_s, failed = {}, {}
    for number, job in enumerate(jobs):
        try:
            with Recording(job.source, "") as recording:
                lengths_s[number] = recording.duration_s or 0.0
        except Exception as error:
            failed[number] = Outcome(job.source, failure=cause(job, error))
    return lengths_s, failed


def _analyst(models_dir: Path, site: Site, threads: int) -> "Analyst":
    from floorwatch.analyst import Analyst  # A process that only hands out jobs loads no networks.

    return Analyst(models_dir, site, threads)


def _in_this_process(
    queue: list[tuple[int, Job]], analyst: "Analyst", reached: Reached
) -> Generator[Report, None, None]:
    for number, job in queue:
        yield number, analyst.do(job, partial(reached, number))


def _in_workers(
    queue: list[tuple[int, Job]], hire: Callable[[], "Analyst"], processes: int, reached: Reached
) -> Generator[Report, None, None]:
    """A worker that dies takes only its own job with it, and is replaced."""
    busy: list[_Worker] = []
    try:
        while queue or busy:
            while queue and len(busy) < processes:
                busy.append(_Worker(hire))
                busy[-1].give(*queue.pop(0))
            ready = wait([worker.pipe for worker in busy])
            worker = next(worker for worker in busy if worker.pipe in ready)
            number, reply = worker.number, worker.reply()
            if not isinstance(reply, Outcome):
                reached(number, reply)
                continue
            if queue and worker.is_alive:
                worker.give(*queue.pop(0))
            else:
                busy.remove(worker)
                worker.dismiss()
            yield number, reply
    finally:
        for worker in busy:
            worker.dismiss()


class _Worker:
    """A process with its own models. It answers a job with the seconds reached, then an outcome."""

    def __init__(self, hire: Callable[[], "Analyst"]) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_work, args=(theirs, hire), daemon=True)
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Inherited: Ctrl-C is ours alone.
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def give(self, number: int, job: Job) -> None:
        self.number, self._job = number, job
        with suppress(ConnectionError):  # `reply` tells of its death.
            self.pipe.send(job)

    def reply(self) -> float | Outcome:
        try:
            reply: float | Outcome | UserError = self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            death = f"its process died with status {self._process.exitcode}"
            advice = "if memory ran out, lower --jobs"
            return Outcome(self._job.source, failure=f"{self._job.source}: {death}; {advice}")
        if isinstance(reply, UserError):
            raise reply
        return reply

    def dismiss(self) -> None:
        self._process.terminate()
        self._process.join()
        self.pipe.close()


def _work(pipe: Connection, hire: Callable[[], "Analyst"]) -> None:
    with suppress(EOFError, ConnectionError):
        try:
            analyst = hire()
        except UserError as error:
            pipe.send(error)
            return
        while True:
            pipe.send(analyst.do(pipe.recv(), pipe.send))
