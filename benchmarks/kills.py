"""Kills the embedded product at seeded moments, starts it again, and counts what is lost.

    python -m benchmarks.kills [--kills 100] [--seed 0] [--without-journal]

The observations are simulated, and pass faster than real time. The tracker, fusion, alerts, desk,
SQLite, WebSocket and webhook are those of `floorwatch run`. A kill is SIGKILL: half of them at any
moment, and half as soon as somebody next hears of something, which is the worst moment.
"""

import argparse
import json
import multiprocessing
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from threading import Event, Thread

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.doomed import WAITS_S, live
from floorwatch_alerts import data_folder
from floorwatch_alerts.json import as_json
from floorwatch_alerts.lifecycle import is_alarm
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Change, Incident
from tests.delivery.servers import Receiver, eventually

KILLS_A_ROUND = 5
LAST_KILL_S, LAST_LIFE_S = 30, 14
ALARMS = {"repeat_s": 3, "escalate_s": 7}  # Often, so that there is always something to lose.
HISTORY = "SELECT message FROM changes"
PRELOADED = [  # Once, in the process that each life is forked from.
    "alembic.command",
    "benchmarks.doomed",
    "floorwatch_alerts.delivery.channels.webhook",
    "floorwatch_alerts.service",
    "floorwatch_fusion.service",
    "floorwatch_tracker.service",
    "httpx",
    "tests.delivery.servers",
    "uvicorn.protocols.websockets.auto",
]
FAILURES = ("lost", "doubled", "missed", "undelivered", "sent under two ids")


class Round:
    """One data folder, several lives, and all that the outside was told."""

    def __init__(self, folder: Path, seed: int, phone: Receiver, has_journal: bool) -> None:
        self._folder, self._seed, self._phone, self._has_journal = folder, seed, phone, has_journal
        cameras = [{"id": name, "source": f"{name}.mp4"} for name in WAITS_S]
        settings = {"cameras": cameras, "alarms": ALARMS, "recipients": [phone.webhook(repeat_s=1)]}
        self._site, self._epoch_s = Site.model_validate(settings), time.time()
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(PRELOADED)
        self._scene_s = self._context.RawValue("d", 0)
        self._random = random.Random(seed)
        self._at_the_news: Callable[[], object] = lambda: None
        self._told: list[dict] = []
        phone.answer = self._answer

    def run(self, kills: int) -> Counter[str]:
        for at_s in sorted(self._random.uniform(2, LAST_KILL_S) for _ in range(kills)):
            self._live_and_die(at_s)
            self._scene_s.value += self._random.uniform(0, 1.5)
            if not self._has_journal:
                (self._folder / data_folder.JOURNAL).unlink()
        end_s = max(self._scene_s.value, LAST_KILL_S) + LAST_LIFE_S
        process, pipe, console = self._start(until_s=end_s)
        eventually(lambda: self._scene_s.value >= end_s)
        with suppress(AssertionError):
            eventually(lambda: not self._rows("SELECT 1 FROM deliveries WHERE state = 'waiting'"))
        pipe.send("stop")
        process.join()
        console.join()
        return self._count() + Counter(kills=kills)

    def _answer(self, body: bytes) -> int:
        """The phone is away for a third of the time, so that messages are owed."""
        if not body.endswith(b"}"):  # The kill came between the headers and the body.
            return 400
        if 4 < self._scene_s.value % 12 < 8 and self._scene_s.value < LAST_KILL_S:
            return 503
        self._at_the_news()
        return 200

    def _live_and_die(self, at_s: float) -> None:
        process, _, console = self._start(until_s=at_s + 4)
        while self._scene_s.value < at_s and process.is_alive():
            time.sleep(0.001)
        if self._random.random() < 0.5:
            self._at_the_news = process.kill
            process.join(2)
            self._at_the_news = lambda: None
        process.kill()
        process.join()
        console.join()

    def _start(self, until_s: float):
        ours, theirs = self._context.Pipe()
        arguments = self._folder, self._site, self._seed, self._epoch_s, self._scene_s, theirs
        process = self._context.Process(target=live, args=arguments, daemon=True)
        process.start()
        theirs.close()
        is_listening = Event()
        console = Thread(target=self._listen, args=(*ours.recv(), is_listening), daemon=True)
        console.start()
        is_listening.wait()
        ours.send(until_s)
        return process, ours, console

    def _listen(self, url: str, token: str, is_listening: Event) -> None:
        """An operator, who acknowledges what has been escalated."""
        headers = {"Authorization": f"Bearer {token}"}
        address = f"{url.replace('http', 'ws')}/api/v1/ws"
        with (
            suppress(WebSocketException, httpx.TransportError),
            httpx.Client(headers=headers, trust_env=False, verify=False, timeout=60) as api,
            connect(address, additional_headers=headers, proxy=None, open_timeout=60) as websocket,
        ):
            is_listening.set()
            for frame in map(json.loads, websocket):
                self._at_the_news()
                self._told.append(frame)
                if frame["event"] == "escalated":
                    reply = api.post(f"{url}/api/v1/incidents/{frame['id']}/acknowledge")
                    self._told.append(reply.json())

    def _count(self) -> Counter[str]:
        sent = self._phone.payloads()
        told = {
            (each["id"], each["revision"], each["state"], each["severity"])
            for each in [*self._told, *(payload["data"] for payload in sent)]
        }
        history = {each.sequence: each for each in map(Change.FromString, self._rows(HISTORY))}
        cursors = {int(each["cursor"]) for each in self._told if each.get("cursor")}
        forms = (as_json(change.incident) for change in history.values())
        stored = {(e["id"], e["revision"], e["state"], e["severity"]) for e in forms}
        incidents = map(Incident.FromString, self._rows("SELECT message FROM incidents"))
        alarms = {each.id: each.camera_id for each in incidents if is_alarm(each)}
        owed = self._rows("SELECT id FROM deliveries WHERE state != 'superseded'")
        ids = {payload["id"] for payload in sent}
        changes = {(payload["data"]["id"], payload["data"]["revision"]) for payload in sent}
        return Counter(
            {
                "alarms": len(alarms),
                "changes told": len(told),
                "messages": len(ids),
                "repeated under the same id": len(sent) - len(ids),
                "lost": max(len(told - stored), len(cursors - history.keys())),
                "doubled": len(alarms) - len(set(alarms.values())),
                "missed": len(WAITS_S.keys() - alarms.values()),
                "undelivered": len(set(owed) - ids) + len(alarms.keys() - dict(changes)),
                "sent under two ids": len(ids) - len(changes),
            }
        )

    def _rows(self, query: str) -> list:
        with closing(sqlite3.connect(self._folder / data_folder.DATABASE)) as database:
            return [row for (row,) in database.execute(query)]


def kill(kills: int, seed: int = 0, has_journal: bool = True) -> Counter[str]:
    totals: Counter[str] = Counter()
    for round_seed in count(seed):
        if (left := kills - totals["kills"]) <= 0:
            break
        with tempfile.TemporaryDirectory() as folder, closing(Receiver()) as phone:
            found = Round(Path(folder), round_seed, phone, has_journal).run(
                min(left, KILLS_A_ROUND)
            )
        if failures := {name: found[name] for name in FAILURES if found[name]}:
            print(f"seed {round_seed}: {failures}", file=sys.stderr)
        totals += found
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--without-journal", action="store_true", help="a control: it must fail")
    options = parser.parse_args()
    totals = kill(options.kills, options.seed, not options.without_journal)
    for name in dict.fromkeys([*totals, *FAILURES]):
        print(f"{totals[name]:6}  {name}")
    sys.exit(any(totals[name] for name in FAILURES))


if __name__ == "__main__":
    main()
