"""Tells an installer whether this machine, and a camera, will do."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["ok", "warn", "fail"]


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Verdict
    message: str


def graded(check: str, seen: str, advice: str, *, warn: bool, fail: bool = False) -> Finding:
    """The advice is given only with a warning or a failure."""
    if not (warn or fail):
        return Finding(check, "ok", seen)
    return Finding(check, "fail" if fail else "warn", f"{seen}; {advice}")
