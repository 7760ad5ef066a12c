"""What every replica is given alike, in place of a data folder."""

from dataclasses import dataclass, field

from floorwatch_common.errors import UserError

MIN_KEY = 16


@dataclass(frozen=True)
class Shared:
    database_url: str = field(repr=False)
    key: str = field(repr=False)
    owner_token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if len(self.key) < MIN_KEY:
            made = "as from `openssl rand -hex 32`"
            raise UserError(f"FLOORWATCH_KEY needs at least {MIN_KEY} characters, {made}")
