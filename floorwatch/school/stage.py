"""The school in a thread of its own."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from floorwatch.school.service import School
from floorwatch.tasks import Publish, Stage
from floorwatch_common.bus import Inbox


@contextmanager
def schooling(school: School, publish: Publish) -> Iterator[Inbox]:
    """Gives its inbox, which never holds up a camera."""
    stage = Stage(Inbox("school", lossy=True), lambda: [school], publish)
    with closing(school):
        stage.start()
        try:
            yield stage.inbox
        finally:
            stage.finish()
