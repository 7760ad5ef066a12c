"""The words that the API uses for the messages' enumerations, by number."""

from typing import Any, Literal

from floorwatch_common.incident_types import SeverityName as SeverityName
from floorwatch_common.incident_types import TypeName as TypeName
from floorwatch_common.v1.incident_pb2 import IncidentType, Outcome, Severity, Sign

OutcomeName = Literal["real", "false", "drill"]


def _words(enumeration: Any, prefix: str) -> dict[int, str]:
    return {number: name.removeprefix(prefix).lower() for name, number in enumeration.items()}


TYPES = _words(IncidentType, "INCIDENT_TYPE_")
SEVERITIES = _words(Severity, "SEVERITY_")
SIGNS = _words(Sign, "SIGN_")
OUTCOMES = _words(Outcome, "OUTCOME_")


def number_of(word: str | None, words: dict[int, str]) -> Any:
    return next((number for number, each in words.items() if each == word), None)
