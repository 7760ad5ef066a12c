import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from floorwatch.mot import mot_row, track_sequence
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import iou


def walkers(frames=range(1, 41), score=0.9):
    return [
        f"{frame},-1,{left + 2 * frame},100,40,120,{score},-1,-1,-1"
        for frame in frames
        for left in (0, 300)
    ]


@pytest.fixture
def track(tmp_path):
    def track(rows, info=None, encoding="utf-8", out="results/out.txt"):
        (tmp_path / "det").mkdir(exist_ok=True)
        (tmp_path / "det" / "det.txt").write_text("\n".join(rows), encoding=encoding)
        if info is not None:
            (tmp_path / "seqinfo.ini").write_text(info)
        track_sequence(tmp_path, tmp_path / out)
        return (tmp_path / out).read_text().splitlines()

    return track


def ids(rows):
    return {int(row.split(",")[1]) for row in rows}


def test_a_row_gives_the_corner_and_size():
    row = mot_row(3, 7, np.array([10, 20.5, 50, 140]), 0.875)
    assert row == "3,7,10.00,20.50,40.00,119.50,0.875,-1,-1,-1"


def test_two_walkers_are_reported_in_every_frame(track):
    rows = track(walkers())
    assert (len(rows), ids(rows)) == (80, {1, 2})
    assert rows[0] == "1,1,2.00,100.00,40.00,120.00,0.900,-1,-1,-1"


def test_no_detections_give_an_empty_file(track):
    assert track([]) == []


@pytest.mark.parametrize(
    "rewritten",
    [
        walkers()[::-1],
        ["\ufeff" + walkers()[0], *walkers()[1:]],
        [f"{row}\r" for row in walkers()],
        [row.removesuffix(",-1,-1,-1") for row in walkers()],
        [row.replace(",", ", ") for row in walkers()],
        ["", *walkers(), ",,,,,,,,,", ""],
        [*walkers(), "5,-1,700,100,0,120,0.9"],
    ],
    ids=["unsorted", "BOM", "CRLF", "7 columns", "spaces", "empty rows", "box with no area"],
)
def test_the_way_the_file_was_saved_changes_nothing(track, rewritten):
    assert track(rewritten) == track(walkers())


def test_later_frames_change_no_earlier_row(track):
    early = track(walkers(range(1, 21)))
    assert track(walkers(range(1, 21)) + walkers(range(21, 41), score=3))[:40] == early


@pytest.mark.parametrize(("frame_rate", "expected"), [(30, {1, 2}), (7, {1, 2, 3, 4})])
def test_the_frame_rate_says_how_long_a_gap_is(track, frame_rate, expected):
    rows = walkers([*range(1, 41), *range(61, 71)])
    assert ids(track(rows, f"[Sequence]\nframeRate={frame_rate}\n")) == expected


def test_a_vast_gap_is_skipped(track):
    assert ids(track(walkers([1, 2, 10**10, 10**10 + 1]))) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("score", "expected"), [(2.3, {1, 2}), (95, {1, 2}), (-1, {1, 2}), (-0.4, set())]
)
def test_scores_need_not_be_chances(track, score, expected):
    rows = track(walkers(score=score))
    assert ids(rows) == expected
    assert all(0 <= float(row.split(",")[6]) <= 1 for row in rows)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,-1,10,10,40", "expected frame,id,left,top,width,height,score"),
        ("2;-1;10;10;40;120;0.9", "expected .* commas"),
        ("2,-1,ten,10,40,120,0.9", "left is 'ten'"),
        ("2,-1,10,10,40,120,nan", "score is 'nan'"),
        ("2.5,-1,10,10,40,120,0.9", "frame is 2.5"),
    ],
)
def test_a_bad_row_is_named(track, row, message):
    with pytest.raises(UserError, match=rf"det\.txt, line 3: {message}"):
        track([*walkers([1]), row])


@pytest.mark.parametrize(
    ("info", "message"),
    [
        ("[Sequence]\nframeRate=fast", "'fast'"),
        ("[Sequence]\nframeRate=0", "above 0"),
        ("[Sequence]\nname=hall", "add frameRate"),
        ("frameRate=30", "line: 1"),
    ],
)
def test_a_bad_seqinfo_is_named(track, info, message):
    with pytest.raises(UserError, match=rf"seqinfo\.ini.*{message}"):
        track(walkers(), info)


def test_files_that_cannot_be_used_are_named(track, tmp_path):
    with pytest.raises(UserError, match=r"cannot read .*det\.txt: No such file"):
        track_sequence(tmp_path, tmp_path / "out.txt")
    with pytest.raises(UserError, match=r"det\.txt is not UTF-8"):
        track(walkers(), encoding="utf-16")
    with pytest.raises(UserError, match=r"cannot write .*det: Is a directory"):
        track(walkers(), out="det")


def identity_counts(truth, tracks):
    """Twice the boxes that have the right identity, and all boxes. IDF1 is their ratio."""
    truth = truth[truth[:, 6] == 1]
    for table in (truth, tracks):
        table[:, 4:6] += table[:, 2:4]
    together = np.zeros((int(truth[:, 1].max()) + 1, int(tracks[:, 1].max()) + 1))
    for frame in np.unique(truth[:, 0]):
        real, found = truth[truth[:, 0] == frame], tracks[tracks[:, 0] == frame]
        pairs = np.ix_(real[:, 1].astype(int), found[:, 1].astype(int))
        together[pairs] += iou(real[:, 2:6], found[:, 2:6]) >= 0.5
    right = together[linear_sum_assignment(together, maximize=True)].sum()
    return 2 * right, len(truth) + len(tracks)


def test_identities_hold_on_mot17(corpus, tmp_path):
    """Lower than TrackEval's IDF1, which forgives tracks on riders and reflections."""
    counts = np.zeros(2)
    for sequence in (corpus / "tracking" / "mot17-val").iterdir():
        track_sequence(sequence, tmp_path / "out.txt")
        files = sequence / "gt" / "gt.txt", tmp_path / "out.txt"
        counts += identity_counts(*(np.loadtxt(file, delimiter=",") for file in files))
    assert counts[0] / counts[1] >= 0.81
