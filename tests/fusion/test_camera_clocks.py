from functools import partial
from itertools import islice

import numpy as np
import pytest

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.arrivals import placed
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.packets import Stamped, stamped
from floorwatch_ingest.reports import reported
from floorwatch_ingest.sources import connect
from tests.ingest.clips import clip
from tests.rtsp import RtspServer, needs_rtsp

TAKEN_S, DELAY_S = 1000 + np.arange(1000) * 0.04, 0.4


def times_s(reports_s):
    clock_s = [TAKEN_S[0] + DELAY_S]

    def source():
        for taken_s, report_s in zip(TAKEN_S, reports_s, strict=True):
            clock_s[0] = taken_s + DELAY_S
            yield Stamped(Frame(), taken_s, None, report_s)

    frames = list(reported(source(), partial(placed, now_s=lambda: clock_s[0], after_s=0)))
    times = np.array([frame.time_s for frame in frames])
    assert np.diff(times) == pytest.approx(0.04, rel=0.11)
    assert times[-1] + frames[-1].delay_s == pytest.approx(clock_s[0])
    return times


def test_a_sane_report_dates_frames_when_they_were_taken():
    assert times_s([None] * 100 + list(TAKEN_S[100:]))[300:] == pytest.approx(
        TAKEN_S[300:], abs=0.001
    )


@pytest.mark.parametrize(
    "reports_s",
    [[None] * 1000, TAKEN_S - 3600, TAKEN_S + 2, np.where(TAKEN_S < 1010, TAKEN_S, 0)],
    ids=["none", "an hour slow", "in the future", "reset"],
)
def test_otherwise_arrival_is_used(reports_s):
    assert times_s(reports_s)[500:] == pytest.approx(TAKEN_S[500:] + DELAY_S, abs=0.001)


@needs_rtsp
def test_a_real_server_tells_when_each_frame_was_taken(tmp_path):
    with RtspServer() as server, connect(server.publish(clip(tmp_path / "a.mp4")), "tcp") as rtsp:
        frames = islice(stamped(rtsp.streams.video[0], rtsp.demux()), 2000)
        taken_s = next(each.taken_s for each in frames if each.taken_s is not None)
        assert taken_s == pytest.approx(now_s(), abs=10)
