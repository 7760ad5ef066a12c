from floorwatch.conduct_scoring import score_conduct
from floorwatch.evaluation import print_summary
from floorwatch.labels import read_labels
from floorwatch.scoring import score

LABELS = """file,label,start_s,end_s,duration_s
a.mp4,Fight,,,2
b.mp4,fight,,,2
c.mp4,No fight,,,2
d.mp4,anomaly,2,6,20
d.mp4,anomaly,14,20,20
e.mp4,noanomaly,,,10
"""


def incident(kind, severity="notice", start_s=0, end_s=None):
    return {"type": kind, "severity": severity, "start_s": start_s, "end_s": end_s}


def test_fights_are_scored_by_clip_and_vehicles_by_frame(tmp_path, capsys):
    (tmp_path / "labels.csv").write_text(LABELS)
    clips, vehicle = read_labels(tmp_path / "labels.csv"), "vehicle_on_walkway"
    incidents = {
        "a.mp4": [incident("fight")],
        "b.mp4": [incident("running")],
        "c.mp4": [incident("climbing", "warning")],
        "d.mp4": [incident(vehicle, "warning", *span) for span in [(2, 7), (5, 8), (15, None)]],
        "e.mp4": [],
    }

    summary = score(clips, incidents).as_json() | score_conduct(clips, incidents)

    assert summary["fights"]["balanced_accuracy"] == (1 / 2 + 1) / 2
    assert summary["anomalies"]["balanced_accuracy"] == (9 / 10 + 18 / 20) / 2
    print_summary(summary | {"clips": 5, "failures": []})
    printed = " ".join(capsys.readouterr().out.split())
    assert "Missed fight: b.mp4" in printed
    assert "False vehicle_on_walkway: d.mp4, 0:06.0 to 0:08.0" in printed
    assert "Fights found 1 of 2 clips" in printed
    assert "Other alarms 1 climbing" in printed
    assert "Falls" not in printed
