"""What all settings are made of."""

import os
import re
from typing import Annotated
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
)

from floorwatch_common.addresses import HIDDEN
from floorwatch_common.errors import UserError

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
NOT_KEPT = f"{HIDDEN} stands for a secret that this floorwatch does not have; enter it again"


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,  # It may be a password.
        defer_build=True,
    )


def _fraction(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(
            f"{value:g} is not a fraction of the picture, from 0 to 1; "
            "divide pixels by the picture's width or height"
        )
    return value


def shown(secret: str, hidden: str, info: SerializationInfo) -> str:
    """`hidden`, unless the dump's context has a function `reveal` to make something of secrets."""
    return str(info.context["reveal"](secret)) if info.context else hidden


def _only_a_reference(secret: str, info: SerializationInfo) -> str:
    return shown(secret, secret if not secret or VARIABLE.fullmatch(secret) else HIDDEN, info)


Fraction = Annotated[
    float, AfterValidator(_fraction), Field(json_schema_extra={"minimum": 0, "maximum": 1})
]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Text = Annotated[str, Field(min_length=1)]
Secret = Annotated[str, PlainSerializer(_only_a_reference)]


def resolved(secret: str) -> str:
    """A secret's value. It is a reference only if it is nothing but ${NAME}."""
    if secret == HIDDEN:
        raise UserError(NOT_KEPT)
    return with_variables(secret) if VARIABLE.fullmatch(secret) else secret


def with_variables(text: str) -> str:
    def value(reference: re.Match[str]) -> str:
        name = reference[1]
        if name not in os.environ:
            raise UserError(f"the variable {name} is not set; export it before starting")
        is_parameter = "://" in text and text[: reference.start()].endswith("=")
        return quote(os.environ[name], safe="") if is_parameter else os.environ[name]

    return VARIABLE.sub(value, text)
