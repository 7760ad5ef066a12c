"""The classes of COCO that rules of conduct ask about."""

# Each name's number among COCO's 91 categories, and among the 80 that most detectors keep.
THINGS = {
    "person": (1, 0),
    "bicycle": (2, 1),
    "car": (3, 2),
    "motorcycle": (4, 3),
    "bus": (6, 5),
    "truck": (8, 7),
    "suitcase": (33, 28),
    "skateboard": (41, 36),
    "chair": (62, 56),
    "cell phone": (77, 67),
}
