"""`floorwatch doctor`."""

from dataclasses import asdict
from typing import Annotated

from rich.text import Text
from typer import Argument, Exit, Option, Typer

from floorwatch import terminal
from floorwatch.commands.options import SiteFile, site_of

COLOURS = {"ok": "green", "warn": "yellow", "fail": "bold red"}

app = Typer()


@app.command()
def doctor(
    source: Annotated[
        str | None, Argument(help="An address, a USB device, a video file, or an id in --site.")
    ] = None,
    site: SiteFile = None,
    duration: Annotated[
        float, Option(min=3, max=120, metavar="SECONDS", help="How much video to examine.")
    ] = 15,
    json: Annotated[bool, Option("--json", help="A JSON line for each check.")] = False,
) -> None:
    """Check the models, disk, clock and back ends, and whether a camera will do."""
    from floorwatch.doctor.rounds import findings
    from floorwatch.feeds import cameras_of

    settings = site_of(site, None, None)
    named = [camera for camera in settings.cameras if camera.id == source]
    [camera] = [None] if source is None else named or cameras_of([source], settings.cameras)
    failed = False
    for finding in findings(settings, camera, duration):
        failed |= finding.verdict == "fail"
        if json:
            terminal.print_json(asdict(finding))
        else:
            verdict = f"{finding.verdict:4}", COLOURS[finding.verdict]
            terminal.say(Text.assemble(verdict, f"  {finding.check:10}  {finding.message}"))
    if failed:
        raise Exit(1)
