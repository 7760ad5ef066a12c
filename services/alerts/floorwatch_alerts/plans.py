"""Each floor's plan. It is drawn again on upload, so that nothing but its pixels is ever served."""

import io
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import Engine, delete, insert, select

from floorwatch_alerts.database import writing
from floorwatch_alerts.tables import plans
from floorwatch_common.errors import UserError

MAX_SIDE = 4096
MAX_PIXELS = 50_000_000


@dataclass(frozen=True)
class Plan:
    id: str
    width: int
    height: int


def current_plan(engine: Engine, floor: str = "") -> Plan | None:
    sizes = select(plans.c.id, plans.c.width, plans.c.height).where(plans.c.floor == floor)
    with engine.connect() as connection:
        row = connection.execute(sizes).first()
    return Plan(*row) if row else None


def plan_picture(engine: Engine, floor: str) -> bytes | None:
    with engine.connect() as connection:
        webp: bytes | None = connection.scalar(select(plans.c.webp).where(plans.c.floor == floor))
    return webp


def replace_plan(engine: Engine, upload: bytes | None, floor: str = "") -> None:
    rows = [] if upload is None else [_redrawn(upload, floor)]
    with writing(engine) as connection:
        connection.execute(delete(plans).where(plans.c.floor == floor))
        for row in rows:
            connection.execute(insert(plans), row)


def _redrawn(upload: bytes, floor: str) -> dict[str, object]:
    from PIL import Image, ImageOps  # Seldom needed.

    too_large = UserError(f"the plan is over {MAX_PIXELS // 10**6} megapixels; scale it down")
    try:
        given = Image.open(io.BytesIO(upload), formats=["PNG", "JPEG", "WEBP"])
        if given.width * given.height > MAX_PIXELS:
            raise too_large
        upright = ImageOps.exif_transpose(given).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise UserError("the plan is not a whole PNG, JPEG or WebP picture") from None
    upright.thumbnail((MAX_SIDE, MAX_SIDE))
    on_paper, webp = Image.new("RGB", upright.size, "white"), io.BytesIO()
    on_paper.paste(upright, mask=upright)  # Or black lines would vanish on the dark console.
    on_paper.save(webp, "WEBP", quality=90, method=1)
    size = {"width": upright.width, "height": upright.height}
    plan_id = sha256(upload + floor.encode()).hexdigest()[:12]
    return {"id": plan_id, "floor": floor, "webp": webp.getvalue(), **size}
