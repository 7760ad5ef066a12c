"""`floorwatch teach`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from floorwatch import terminal
from floorwatch.commands.options import DetectorFile, Layout, SiteFile, site_of
from floorwatch_common.errors import UserError

WORK_FOLDER = "unfinished-teaching"

app = Typer()


@app.command()
def teach(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE",
            help="Recordings of one view, a camera's address, or its id in --site.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the student and its report go.")],
    network: Annotated[str, Option(metavar="NAME", help="The student's network.")] = "small",
    steps: Annotated[
        int | None, Option(min=1, max=10**6, help="Of training.", show_default="the network's")
    ] = None,
    width: Annotated[
        float | None,
        Option(help="Scales its channels.", show_default="the network's"),
    ] = None,
    duration: Annotated[
        float | None,
        Option(
            min=1,
            metavar="SECONDS",
            help="Use this much of each source.",
            show_default="all of a file, 300 of a camera",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="One seed gives one student.")] = 0,
    device: Annotated[str, Option(metavar="NAME", help="cpu, cuda or cuda:N.")] = "cpu",
    site: SiteFile = None,
    detector: DetectorFile = None,
    layout: Layout = None,
) -> None:
    """Teach a small student one camera's view, from its own footage and with no labels."""
    from rich.progress import Progress

    from floorwatch.feeds import cameras_of
    from floorwatch_detector.cache import fetch
    from floorwatch_detector.models import Models
    from floorwatch_training.designs import course_named
    from floorwatch_training.teaching import album, course
    from floorwatch_training.teaching.sources import runs_from

    settings, work = site_of(site, detector, layout), out / WORK_FOLDER
    plan = course_named(network, width, steps, seed, device)
    listed = {name: each for each in settings.cameras for name in (each.source, each.id)}
    cameras = [listed.get(source) or cameras_of([source])[0] for source in sources]
    with Progress(console=terminal.err, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Picking pictures", total=None)

        def progress(share: float) -> None:
            stage = "Labelling" if share < course.LABELLING_SHARE else "Training"
            bar.update(task, description=stage, total=1, completed=share)

        try:
            work.mkdir(parents=True, exist_ok=True)
            photos = album.varied(run for each in cameras for run in runs_from(each, duration))
            teacher = Models(fetch(), settings.detector).teacher
            lesson = course.lesson_of(photos, teacher, work, progress)
            card = course.teach(lesson, plan, out, work, progress)
            course.write_report(lesson, card, out)
        except OSError as error:
            raise UserError(f"cannot write to {out}: {str(error.strerror).lower()}") from None
        except UserError:
            shutil.rmtree(work, ignore_errors=True)
            raise
    shutil.rmtree(work)
    for name, fact in course.facts(lesson, card).items():
        terminal.say(f"{name}: {fact}")
    terminal.say(f"See {out / course.REPORT_FILE}. Use it with --student {out}")
