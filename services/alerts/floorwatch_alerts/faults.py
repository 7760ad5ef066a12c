"""Something that keeps floorwatch from watching or warning as it should."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str
