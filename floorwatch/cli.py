"""The commands. Each imports what it needs when it is called, so that `--help` is instant."""

import io
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from floorwatch import leaving, terminal
from floorwatch.commands import doctor, export_triton, keeping, serve, teach, train
from floorwatch.commands.options import (
    DEFAULT_PORT,
    DetectorFile,
    Duration,
    Jobs,
    JsonChanges,
    Layout,
    Port,
    ProfileName,
    SiteFile,
    StudentFolder,
    site_of,
    with_student,
)
from floorwatch.cores import keep_libraries_to_one_thread
from floorwatch.folders import data_dir
from floorwatch_common import logs
from floorwatch_common.errors import UserError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
models = typer.Typer(no_args_is_help=True, help="The networks that floorwatch runs.")
app.add_typer(models, name="models")
models.add_typer(export_triton.app)
app.add_typer(serve.app)
app.add_typer(keeping.app)
token = typer.Typer(no_args_is_help=True, help="Bearer tokens for the API.")
app.add_typer(token, name="token")
app.add_typer(teach.app)
app.add_typer(train.app)
app.add_typer(doctor.app)


@leaving.promptly()
def main() -> None:
    keep_libraries_to_one_thread()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be any bytes.
    logging.getLogger("floorwatch_ingest").setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # Or it prints two lines for each retry.
    try:
        logs.start()
        with logs.crash_logged():
            app(prog_name="floorwatch")
    except UserError as error:
        terminal.complain(error)
        sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"floorwatch {version('floorwatch')}")
        raise typer.Exit


@app.callback()
def _floorwatch(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Watches cameras and warns when someone falls, collapses or lies still."""


@app.command()
def demo(port: Port = 0, duration: Duration = None, json: JsonChanges = False) -> None:
    """Watch simulated cameras with the real models."""
    from floorwatch.demo import run_demo

    run_demo(port, duration, json)


@app.command()
def run(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE", help="RTSP or HTTP addresses, USB devices or video files."),
    ] = None,
    site: SiteFile = None,
    profile: ProfileName = None,
    port: Port = DEFAULT_PORT,
    duration: Duration = None,
    json: JsonChanges = False,
    detector: DetectorFile = None,
    layout: Layout = None,
    student: StudentFolder = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Other machines need HTTPS.")
    ] = "127.0.0.1",
    tls_cert: Annotated[Path | None, Option(metavar="FILE", help="A PEM certificate.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its key.")] = None,
    proxy: Annotated[
        list[str] | None, Option(metavar="ADDRESS", help="An HTTPS proxy on another machine.")
    ] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The https:// address that people open.")
    ] = None,
) -> None:
    """Watch cameras live, and serve the console and the API. With no source: the stored site."""
    from floorwatch.feeds import cameras_of, is_hopeless
    from floorwatch.live import Watch, report
    from floorwatch_alerts.exposure import Exposure

    if student and not (sources or site):
        raise UserError("--student needs the camera that it was taught on: give a SOURCE or --site")
    exposure = Exposure(host, tls_cert, tls_key, proxy or (), url)
    exposure.check()
    settings = with_student(site_of(site, detector, layout, profile), student)
    cameras = [*settings.cameras, *cameras_of(sources or [], settings.cameras)]
    if is_hopeless(cameras):
        raise typer.Exit(1)
    seed = settings.model_copy(update={"cameras": cameras}) if sources or site or detector else None
    with Watch(seed, data_dir(), port, exposure) as watch:
        if profile and not seed:
            watch.desk.edit_site(lambda stored: stored | {"profile": settings.profile})
        report(watch, duration, json)
    if cameras and watch.cameras.any_unusable():
        raise typer.Exit(1)


@app.command()
def analyze(
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="Video files. With none, those of --site.")
    ] = None,
    json: Annotated[bool, Option("--json", help="A JSON line for each incident.")] = False,
    mot: Annotated[
        Path | None, Option(metavar="DIR", help="Write MOTChallenge rows to DIR/<stem>.txt.")
    ] = None,
    render: Annotated[
        Path | None, Option(metavar="DIR", help="Write video with skeletons, trails and labels.")
    ] = None,
    jobs: Jobs = None,
    site: SiteFile = None,
    profile: ProfileName = None,
    detector: DetectorFile = None,
    layout: Layout = None,
    student: StudentFolder = None,
) -> None:
    """Find the incidents in recordings: each FILE alone, or a site's together."""
    from floorwatch.batch import analyze_all
    from floorwatch.jobs import plan

    settings = with_student(site_of(site, detector, layout, profile), student)
    if files:
        outcomes = analyze_all(plan(files, mot, render), settings, jobs)
    else:
        from floorwatch.together import analyze_site

        outcomes = iter(analyze_site(settings, mot, render))
    if not terminal.print_outcomes(outcomes, json):
        raise typer.Exit(1)


@app.command()
def track(
    sequence_dir: Annotated[Path, Argument(help="A MOTChallenge folder with det/det.txt.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the tracks.")],
) -> None:
    """Run the tracker alone, online, on a MOTChallenge sequence's detections."""
    from floorwatch.mot import track_sequence

    track_sequence(sequence_dir, out)


@app.command("eval")
def evaluate(
    folder: Annotated[Path, Argument(help="Footage, with a labels.csv.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where picture strips go.", show_default="floorwatch-eval"),
    ] = None,
    json: Annotated[bool, Option("--json", help="The summary as one JSON line.")] = False,
    jobs: Jobs = None,
    site: SiteFile = None,
    profile: ProfileName = None,
    detector: DetectorFile = None,
    layout: Layout = None,
    student: StudentFolder = None,
) -> None:
    """Score floorwatch on labelled footage, and show each miss and false alarm."""
    from floorwatch import evaluation

    settings = with_student(site_of(site, detector, layout, profile), student)
    summary = evaluation.evaluate(folder, out, settings, jobs)
    (terminal.print_json if json else evaluation.print_summary)(summary)
    if summary["failures"]:
        raise typer.Exit(1)


@models.command()
def fetch(
    folder: Annotated[
        Path | None, Option("--dir", metavar="DIR", help="Prepare this folder, not the cache.")
    ] = None,
) -> None:
    """Download and convert the models now, for instance for a site with no network."""
    from floorwatch_detector import cache

    terminal.say(str(cache.fetch(folder, cache.EVERY_FILE)))


@token.command()
def create(
    role: Annotated[
        Literal["viewer", "operator", "admin"], Option(case_sensitive=False, help="What it may do.")
    ],
    name: Annotated[str, Option(help="What the audit log calls it.", show_default="its id")] = "",
) -> None:
    """Print a new token. It works at once, also in a floorwatch that is running."""
    from floorwatch_alerts.tokens import create_token

    print(create_token(data_dir(), name, role))
