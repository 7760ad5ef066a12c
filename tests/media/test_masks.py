import cv2
import numpy as np
import pytest

from floorwatch_common.site import Site
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_media.masks import as_jpeg
from floorwatch_media.showing import Showing
from tests.ingest.clips import H264, decoded, number_of, numbered
from tests.media.studio import RED_BAND, filmed, is_masked, numbers_of, pictures_in, site_with


def shown(showing):
    return [each.bgr() for each in decoded(iter(showing.next, None))]


def test_clips_are_masked_before_they_are_stored(studio, film):
    studio.site = site_with(RED_BAND)
    studio.films(film).runs(12).raises().ends().runs(25)
    assert all(map(is_masked, pictures_in(studio.video())))
    assert numbers_of(studio.video()) == list(range(50, 351))
    assert studio.renders.masked_anew(studio.clip()) is None


def test_a_mask_drawn_while_recording_holds_from_the_next_frame(studio, film):
    studio.films(film).runs(12).raises().runs(14)
    studio.site = site_with(RED_BAND)
    pictures = pictures_in(studio.runs(16).ends().runs(30).video())
    assert {number_of(picture) for picture in pictures} == set(range(50, 451))
    assert all(is_masked(picture) for picture in pictures if number_of(picture) > 350)
    copy = studio.renders.masked_anew(studio.clip()).result().read_bytes()
    assert len(pictures_in(copy)) == len(pictures) and all(map(is_masked, pictures_in(copy)))


def test_a_mask_drawn_later_covers_old_clips_until_it_is_removed(studio, film):
    stored = studio.films(film).runs(2).raises().ends().runs(15).video()
    studio.site = site_with(RED_BAND)
    for job in studio.renders.masked_anew(studio.clip()), studio.renders.summary(studio.clip()):
        pictures = pictures_in(job.result().read_bytes())
        halves = [h for each in pictures for h in np.hsplit(each, each.shape[1] // 160)]
        assert len(halves) > 100 and all(map(is_masked, halves))
    studio.site = site_with()
    assert studio.renders.masked_anew(studio.clip()) is None and studio.video() == stored


def test_a_viewer_who_is_behind_gets_no_unmasked_frame_once_it_is_drawn(studio, film):
    showing = Showing(studio.films(film).runs(5).footage.of("hall"), since_s=1)
    assert not is_masked(decoded([showing.next()])[0].bgr())
    studio.site = site_with(RED_BAND)
    pictures = shown(showing)
    assert len(pictures) > 100 and all(map(is_masked, pictures))


def test_removing_a_camera_does_not_unmask_its_last_frames(studio, film):
    studio.site = site_with(RED_BAND)
    studio.footage.handle(SiteDocument())
    studio.films(film).runs(2).raises()
    studio.site = Site()
    assert all(map(is_masked, pictures_in(studio.ends().runs(15).video())))


def test_masks_are_in_the_upright_picture(studio, tmp_path):
    frames = filmed(tmp_path, f"{H264} -vf transpose=1", seconds=1)
    for frame in frames:
        frame.rotation_deg = 90
    studio.site = site_with(RED_BAND)
    assert is_masked(studio.films(frames).runs(1).footage.of("hall").picture(0.5))


def test_masks_that_overlap_leave_no_hole(studio):
    studio.site = site_with(RED_BAND, [(0.1, 0.6), (0.4, 0.6), (0.4, 1), (0.1, 1)])
    jpeg = studio.footage.privacy.masked_jpeg("hall", as_jpeg(numbered(5)))
    assert is_masked(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))


def test_joints_behind_a_mask_are_left_out(studio):
    studio.site = site_with(RED_BAND)
    (step,) = studio.sees(xyv=[0.2, 0.8, 1, 0.75, 0.5, 1]).footage.of("hall").steps_after(-1)
    assert list(step.people[0].views[0].xyv) == [0, 0, 0, 0.75, 0.5, 1]


def test_viewers_of_a_masked_camera_share_one_transcoding(studio, film):
    studio.site = site_with(RED_BAND)
    recent = studio.films(film).runs(5).footage.of("hall")
    first = Showing(recent, 5, live=True)
    studio.runs(6)
    seen = list(iter(first.next, None))
    assert list(iter(Showing(recent, 6, live=True).next, None)) == seen


def test_a_live_viewer_who_stalls_jumps_to_the_present(studio, film):
    showing = Showing(studio.films(film).runs(5).footage.of("hall"), 5, live=True)
    showing.next()
    studio.runs(12.2)
    assert [number_of(picture) for picture in shown(showing)] == list(range(300, 306))


def test_joining_long_after_a_key_frame_shows_the_present_then_passes_through(studio, tmp_path):
    frames = filmed(tmp_path, f"{H264} -g 250 -sc_threshold 0", seconds=12)
    showing = Showing(studio.films(frames).runs(9).footage.of("hall"), 9, live=True)
    sent = [each for s in (9, 10, 11) if studio.runs(s) for each in iter(showing.next, None)]
    assert number_of(decoded(sent)[0].bgr()) == pytest.approx(225, abs=1)
    assert sent[-1].data[4:] == frames[275].data[4:]


def test_the_summary_has_the_picture_beside_skeleton_trail_and_label(studio, tmp_path):
    studio.films(filmed(tmp_path, "-vf eq=contrast=0:saturation=0 " + H264, 6, size_wh=(480, 320)))
    for step in range(1, 9):
        x = 0.1 * step
        joints = [value for joint in range(17) for value in (x, 0.42 + joint / 48, 1)]
        studio.runs(step / 2).sees(xyxy=[x - 0.08, 0.4, x + 0.08, 0.8], xyv=joints)
    studio.raises().runs(5).ends().runs(20)
    pictures = pictures_in(studio.renders.summary(studio.clip()).result().read_bytes())
    plain, drawn = np.hsplit(pictures[53].astype(int), 2)  # At 4.24 s.
    changed = abs(drawn - plain).max(axis=2) > 25
    assert np.ptp(plain) < 40
    assert changed[190:195, 150:330].any(axis=0).all(), "the trail"
    assert changed[170:235, 382:387].any(axis=1).all(), "the skeleton"
    assert ((drawn[95:128, :, 2] > 200) & (drawn[95:128, :, 0] < 80)).sum() > 500, "the label"
