"""The networks that can be taught or trained, by name."""

from floorwatch_common.errors import UserError
from floorwatch_training.network import Design
from floorwatch_training.small import Small

DEFAULT = "small"
DESIGNS: dict[str, Design] = {
    DEFAULT: Design(Small),
}


def design_named(name: str) -> Design:
    if name.lower() not in DESIGNS:
        raise UserError(f"there is no network {name!r}: use one of {', '.join(DESIGNS)}")
    return DESIGNS[name.lower()]
