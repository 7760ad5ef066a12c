"""Which detection belongs to which track."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from floorwatch_common.geometry import Floats, centre_xy, iou, size_wh
from floorwatch_tracker.kalman import Rows

MOST_SLACK = 0.5  # Of the size of a box. With more, a passer-by takes the id of someone lying.
FEWEST_WITNESSES = 5  # Fewer people than this often move alike by chance.
WITNESS_OVERLAP = 0.1
MEDIAN_ERROR = 1.86  # The standard error of a median, in median deviations over root n.


def best_pairs(gain: Floats) -> tuple[Rows, Rows]:
    """Rows and columns of the pairing that gains most. A pair that gains nothing stays apart."""
    rows, columns = linear_sum_assignment(np.maximum(gain, 0), maximize=True)
    paired = gain[rows, columns] > 0
    return rows[paired], columns[paired]


def pair_in_two_stages(confident_gain: Floats, weak_gain: Floats) -> tuple[Rows, Rows]:
    """Confident detections choose first. Weak ones, often of half-hidden people, get the rest."""
    rows, columns = best_pairs(confident_gain)
    left = np.ones((len(weak_gain), 1))
    left[rows] = 0
    more_rows, more_columns = best_pairs(weak_gain * left)
    return np.concatenate([rows, more_rows]), np.concatenate([columns, more_columns])


def overlap(tracks: Floats, spread_xy: Floats, detections: Floats) -> Floats:
    """From 0 to 1: IoU, with both boxes grown by the doubt about where the track is.

    It is scaled by the share of their rows that the boxes have in common, since two people who
    cross are seldom at the same distance from the camera.
    """
    slack_x, slack_y = (np.minimum(spread_xy, MOST_SLACK) * size_wh(tracks)).T[:, :, None]
    track_w, track_h = size_wh(tracks).T[:, :, None]
    found_w, found_h = size_wh(detections).T
    shared_w = _shared_length(tracks[:, 0::2], detections[:, 0::2], slack_x)
    shared_h = _shared_length(tracks[:, 1::2], detections[:, 1::2], slack_y)
    track_h, found_h = track_h + slack_y, found_h + slack_y
    shared = shared_w * shared_h
    union = (track_w + slack_x) * track_h + (found_w + slack_x) * found_h - shared
    overlaps: Floats = shared / union * shared_h / (track_h + found_h - shared_h)
    return overlaps


def common_shift(tracks: Floats, detections: Floats) -> Floats:
    """How far the camera moved the picture, judged by everyone being off by the same amount."""
    rows, columns = best_pairs(iou(tracks, detections) - WITNESS_OVERLAP)
    if len(rows) < FEWEST_WITNESSES:
        return np.zeros(2)
    misses = centre_xy(detections[columns] - tracks[rows])
    shift = _median(misses)
    variance = (MEDIAN_ERROR * _median(np.abs(misses - shift))) ** 2 / (len(rows) - 1)
    # A shift that is no larger than its own error is mostly noise, and is shrunk away.
    trust = np.divide(shift**2, shift**2 + 2 * variance, out=np.zeros(2), where=shift != 0)
    shrunk: Floats = shift * trust
    return shrunk


def _shared_length(a: Floats, b: Floats, slack: Floats) -> Floats:
    shared = np.minimum(a[:, 1:], b[:, 1]) - np.maximum(a[:, :1], b[:, 0])
    length: Floats = np.maximum(shared + slack, 0)
    return length


def _median(rows: Floats) -> Floats:
    """Of each column. On a few rows, `np.median` takes several times as long."""
    ordered = np.sort(rows, axis=0)
    middle: Floats = (ordered[len(rows) // 2] + ordered[(len(rows) - 1) // 2]) / 2
    return middle
