"""What `floorwatch train` does, and says as it goes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from rich.progress import Progress

from floorwatch import terminal
from floorwatch.cores import usable_cores
from floorwatch_common.errors import UserError
from floorwatch_common.lessons import CARD_FILE
from floorwatch_training import own_classes, trainer
from floorwatch_training.designs import design_named
from floorwatch_training.export import FLOAT_FILE
from floorwatch_training.sets.entries import LabelledSet
from floorwatch_training.sets.pictures import digest_of, lesson_of

PASSES = 40  # Over the pictures, unless that is fewer steps than the network's own number.
MAX_USUAL_STEPS = 20_000
MAX_THREADS = 8  # More only wait for each other, on batches this small.
WITHOUT_TRACKS = "yolox"


def train_on(
    labelled: LabelledSet, out: Path, name: str, side_px: int | None, course: trainer.Course
) -> None:
    if (out / CARD_FILE).exists():
        raise UserError(f"{out} holds a student; name another folder with --out")
    if course.design.history:
        terminal.complain(
            f"photos have no earlier tracks, so {name} is trained as {WITHOUT_TRACKS}"
        )
        name, course = WITHOUT_TRACKS, replace(course, design=design_named(WITHOUT_TRACKS))
    passes = min(PASSES * len(labelled.taught) // course.design.batch, MAX_USUAL_STEPS)
    course = replace(course, steps=course.steps or max(passes, course.design.steps))
    torch.set_num_threads(min(usable_cores(), MAX_THREADS))
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock", timeout=0):
            facts = _trained(labelled, out, name, side_px, course)
    except Timeout:
        raise UserError(f"another training is using {out}; name another folder") from None
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from None
    for fact in facts.items():
        terminal.say(": ".join(fact))
    terminal.say(f"Pictures are in {out / own_classes.REPORT_FILE}")
    terminal.say(f"Use it with --detector {out / FLOAT_FILE} --layout yolov8")


def _trained(
    labelled: LabelledSet, out: Path, name: str, side_px: int | None, course: trainer.Course
) -> dict[str, str]:
    checkpoint = out / f"checkpoint-{digest_of(labelled)}.pt"
    with Progress(
        console=terminal.err, transient=True, disable=not terminal.err.is_terminal
    ) as bar:

        def counting(what: str, total: int) -> partial[None]:
            return partial(bar.advance, bar.add_task(what, total=total))

        pictures = len(labelled.taught) + len(labelled.held_out)
        lesson = lesson_of(labelled, side_px, counting("Reading", pictures))
        network = trainer.train(lesson, course, checkpoint, counting("Training", course.length))
    facts = own_classes.finish(network, name, lesson, out)
    checkpoint.unlink()
    return facts
