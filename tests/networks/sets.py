"""A small labelled set, saved in the ways that labelling tools save it."""

import json

import cv2
import numpy as np

NAMES = ("pole", "steel")
WIDTH, HEIGHT = 128, 96


def drawn(number):
    """A picture with a tall red pole and a wide blue bar, and their boxes as x, y, w, h."""
    random = np.random.default_rng(number)
    picture = random.integers(90, 130, (HEIGHT, WIDTH, 3), np.uint8)
    pole = [int(random.integers(4, 40)), int(random.integers(4, 40)), 16, 48]
    steel = [int(random.integers(64, 84)), int(random.integers(4, 70)), 40, 20]
    for (x, y, width, height), colour in (pole, (30, 30, 220)), (steel, (220, 60, 30)):
        picture[y : y + height, x : x + width] = colour
    return picture, [pole, steel]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save_picture(path, number):
    picture, boxes = drawn(number)
    write(path, cv2.imencode(path.suffix.lower(), picture)[1].tobytes())
    return boxes


def save_yolo(images, labels, numbers, suffix=".jpg"):
    for number in numbers:
        boxes = save_picture(images / f"{number}{suffix}", number)
        rows = [
            f"{kind} {(x + w / 2) / WIDTH} {(y + h / 2) / HEIGHT} {w / WIDTH} {h / HEIGHT}\n"
            for kind, (x, y, w, h) in enumerate(boxes)
        ]
        write(labels / f"{number}.txt", "".join(rows))


def ultralytics(root, taught=range(3), held_out=(100,)):
    for split, numbers in ("train", taught), ("val", held_out):
        save_yolo(root / "images" / split, root / "labels" / split, numbers)
    settings = "path: ../datasets/site\ntrain: images/train\nval: images/val\ntest:\n"
    write(root / "data.yaml", f"{settings}names:\n  0: pole\n  1: steel\n")
    return root


def save_coco(file, images, numbers, ids=(1, 2), named="{}.jpg"):
    document = {
        "categories": [{"id": 0, "name": "all of them"}]
        + [{"id": key, "name": name} for key, name in zip(ids, NAMES, strict=True)],
        "images": [
            {"id": number, "file_name": named.format(number), "width": WIDTH, "height": HEIGHT}
            for number in numbers
        ],
        "annotations": [
            {"image_id": number, "category_id": key, "bbox": box}
            for number in numbers
            for key, box in zip(ids, save_picture(images / f"{number}.jpg", number), strict=True)
        ],
    }
    return write(file, json.dumps(document))
