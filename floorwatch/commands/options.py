"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from floorwatch_common.errors import UserError

if TYPE_CHECKING:
    from floorwatch_common.site import Site

DEFAULT_PORT = 8080

SiteFile = Annotated[Path | None, Option("--site", metavar="FILE", help="A site file.")]
DetectorFile = Annotated[
    Path | None, Option("--detector", metavar="FILE", help="Your own ONNX detector.")
]
Layout = Annotated[
    str | None,
    Option(metavar="NAME", help="Its layout: yolov8, yolo11, yolox, rt-detr or d-fine."),
]
ProfileName = Annotated[
    str | None,
    Option(
        "--profile",
        metavar="NAME",
        help="What else to watch for: care, station, campus, walkway, bus or sports.",
    ),
]
StudentFolder = Annotated[
    Path | None, Option("--student", metavar="DIR", help="A student that `teach` wrote.")
]
Jobs = Annotated[
    int | None, Option(min=1, help="Recordings analysed at once.", show_default="one a core")
]
Port = Annotated[int, Option(min=0, max=65535, help="The API's port; 0 takes any free one.")]
Duration = Annotated[
    float | None, Option(min=0, metavar="SECONDS", help="Stop after watching for this long.")
]
JsonChanges = Annotated[bool, Option("--json", help="A JSON line for each change of an incident.")]


def site_of(
    file: Path | None, detector: Path | None, layout: str | None, profile: str | None = None
) -> "Site":
    from pydantic import ValidationError

    from floorwatch_common.behaviours import profile_named
    from floorwatch_common.site import OwnDetector, Site
    from floorwatch_common.site_file import load_site

    site = load_site(file) if file else Site()
    if profile is not None:
        site = site.model_copy(update={"profile": profile_named(profile)})
    if detector is None and layout is None:
        return site
    if detector is None or layout is None:
        raise UserError("--detector and --layout go together; give both")
    try:
        own = OwnDetector.model_validate({"path": detector, "layout": layout.lower()})
    except ValidationError as invalid:
        raise UserError(f"--layout {layout}: {invalid.errors()[0]['msg'].lower()}") from None
    return site.model_copy(update={"detector": own})


def with_student(site: "Site", folder: Path | None) -> "Site":
    """Refuses a student, given here or in the site file, that cannot be loaded."""
    if not (folder := folder or site.teaching.student):
        return site
    from floorwatch_detector.student import Student

    Student.load(folder)
    teaching = site.teaching.model_copy(update={"student": folder.resolve()})
    return site.model_copy(update={"teaching": teaching})
