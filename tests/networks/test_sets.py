import json

import numpy as np
import pytest
from PIL import ExifTags, Image
from pytest import approx

from floorwatch_common.errors import UserError
from floorwatch_training.sets import read_set
from floorwatch_training.sets.entries import LabelledSet
from floorwatch_training.sets.pictures import lesson_of
from tests.networks.sets import (
    HEIGHT,
    NAMES,
    WIDTH,
    drawn,
    save_coco,
    save_picture,
    save_yolo,
    ultralytics,
    write,
)

SPLITS = ("train", range(3)), ("valid", [100])


def roboflow_yolo(root):
    for split, numbers in SPLITS:
        save_yolo(root / split / "images", root / split / "labels", numbers)
    write(root / "__MACOSX/train/images/0.jpg", "not a picture")
    write(root / "train/images/._0.jpg", "not a picture")
    splits = "train: ../train/images\nval: ../valid/images\ntest: ../test/images\n"
    return write(root / "data.yaml", f"{splits}nc: 2\nnames: ['pole', 'steel']\n")


def from_windows(root):
    ultralytics(root)
    for file in root.rglob("*.txt"):
        write(file, "\ufeff" + file.read_text().replace(".", ",").replace("\n", " \r\n\r\n"))
    splits = "train: C:\\Users\\a\\set\\images\\train\r\nval: images\\val\r\n"
    write(root / "data.yaml", f"\ufeff{splits}names: [pole, steel]")
    return root


def listed_in_text_files(root):
    for split, numbers in SPLITS:
        save_yolo(root / "obj_data", root / "obj_data", numbers)
        write(root / f"{split}.txt", "".join(f"data/obj_data/{each}.jpg\n" for each in numbers))
    return write(root / "set.yml", "train: [train.txt]\nval: valid.txt\nnames: [pole, steel]")


def labelimg(root):
    for split, numbers in SPLITS:
        save_yolo(root / split, root / split, numbers, ".PNG")
    write(root / "train/classes.txt", "pole\nsteel\n\n")
    return root


def coco_itself(root):
    for split, numbers in ("train2017", range(3)), ("val2017", [100]):
        save_coco(root / f"annotations/instances_{split}.json", root / split, numbers, (7, 90))
        write(root / f"annotations/captions_{split}.json", '{"annotations": [{"caption": ""}]}')
    save_picture(root / "val2017/0.jpg", 55)
    return root


def roboflow_coco(root):
    for (split, numbers), ids in zip(SPLITS, [(1, 2), (2, 1)], strict=True):
        file = root / split / "_annotations.coco.json"
        save_coco(file, root / split, numbers, ids, named="D:\\upload\\{}.jpg")
    return root


@pytest.mark.parametrize(
    "saved",
    [
        ultralytics,
        roboflow_yolo,
        from_windows,
        listed_in_text_files,
        labelimg,
        coco_itself,
        roboflow_coco,
    ],
)
def test_a_set_reads_the_same_however_it_was_saved(saved, tmp_path):
    found = read_set(saved(tmp_path / "my test set"))
    assert found.names == NAMES
    for entries, (_, numbers) in zip((found.taught, found.held_out), SPLITS, strict=True):
        assert [entry.path.stem for entry in entries] == [str(number) for number in numbers]
        for entry, number in zip(entries, numbers, strict=True):
            xyxy = np.array([[x, y, x + w, y + h] for x, y, w, h in drawn(number)[1]])
            assert entry.classes.tolist() == [0, 1]
            assert entry.xyxy * np.tile([WIDTH, HEIGHT], 2) == approx(xyxy)


@pytest.mark.parametrize(
    "row",
    [
        "1 0.5 0.5 0.2 0.4 0.93",
        "1.0\t.5\t5e-1\t0.2\t0.4  # the bar",
        "1 0.4 0.3 0.6 0.4 0.5 0.7",
        "1 0.5 0.5 0.2 0.4\n1 0.5 0.5 0.2 0.4\n0 0.1 0.1 0 0",
    ],
)
def test_scores_outlines_repeats_and_slips_of_the_mouse_give_the_one_box(row, tmp_path):
    write(ultralytics(tmp_path) / "labels/train/0.txt", row)
    entry = read_set(tmp_path).taught[0]
    assert entry.classes.tolist() == [1] and entry.xyxy[0] == approx([0.4, 0.3, 0.6, 0.7])


def test_joints_are_not_taken_for_an_outline(tmp_path):
    write(ultralytics(tmp_path) / "labels/train/0.txt", "1 0.5 0.5 0.2 0.4 0.5 0.5 2 0.5 0.6 2")
    write(tmp_path / "data.yaml", (tmp_path / "data.yaml").read_text() + "kpt_shape: [2, 3]")
    assert read_set(tmp_path).taught[0].xyxy[0] == approx([0.4, 0.3, 0.6, 0.7])


def test_a_set_with_no_split_or_names_has_an_eighth_held_out(tmp_path):
    save_yolo(tmp_path, tmp_path, range(16))
    (tmp_path / "3.txt").unlink()
    with pytest.raises(UserError, match="--classes"):
        read_set(tmp_path)
    found = read_set(tmp_path, NAMES)
    assert (len(found.taught), len(found.held_out)) == (14, 2)
    assert sorted(len(entry.xyxy) for entry in found.taught + found.held_out) == [0] + [2] * 15


def test_folders_that_number_their_classes_differently_are_refused(tmp_path):
    write(labelimg(tmp_path) / "valid/classes.txt", "steel\npole\n")
    with pytest.raises(UserError, match="number the classes differently"):
        read_set(tmp_path)


@pytest.mark.parametrize(("width", "height"), [(WIDTH, HEIGHT), (HEIGHT, WIDTH)])
def test_a_phones_photo_is_turned_as_it_was_when_labelled(width, height, tmp_path):
    found = read_set(changed_coco(tmp_path, "images", width=width, height=height))
    with Image.open(path := tmp_path / "images/0.jpg") as photo:
        (exif := photo.getexif())[ExifTags.Base.Orientation] = 6
        photo.save(path, exif=exif)
    (entry,) = [each for each in found.taught + found.held_out if each.path.name == "0.jpg"]
    lesson = lesson_of(LabelledSet(NAMES, [entry], []), 128, lambda: None)
    assert lesson.taught[0].picture.shape == (height, width, 3)


def test_pictures_that_are_trained_on_are_never_held_out(tmp_path):
    write(ultralytics(tmp_path) / "data.yaml", "train: images\nval: images\nnames: [no, 010]")
    found = read_set(tmp_path)
    assert (len(found.taught), len(found.held_out), found.names) == (3, 1, ("no", "010"))


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("labels/train/1.txt", "\n2 0.5 0.5 0.1 0.1", r"1.txt, line 2: the class is 2"),
        ("labels/train/1.txt", "0 50 50 10 10", "divide pixels"),
        ("labels/train/1.txt", "pole 0.5 0.5 0.1 0.1", "'pole' is not a number"),
        ("labels/train/1.txt", "0,0.5,0.5,0.1,0.1", "spaces between"),
        ("labels/train/1.txt", "0 0.5 nan 0.1 0.1", "not a number"),
        ("labels/train/1.txt", "0 0.5 0.5 0.1", "has 4 numbers"),
        ("labels/train/1.txt", "0 0.5 0.5 -0.1 0.1", "negative"),
        ("labels/train/1.txt", "0 0.5 0.5 0.1 0.1".encode("utf-16"), "save it as UTF-8"),
        ("data.yaml", "train: images/train\nnames: [a, b\n", "data.yaml, line 3"),
        ("data.yaml", "train: pictures/all\nnames: [a, b]", "names pictures/all, which is not"),
        ("data.yaml", "train: images\nnames: {1: a, 2: b}", "from 0"),
        ("data.yaml", "train: images\nnames: [a, a]", "two classes named"),
        ("data.yaml", "train: images\nnc: 3\nnames: [a, b]", "`nc` is 3"),
        ("data.yaml", "", "should give"),
    ],
)
def test_a_mistake_in_a_yolo_set_is_named(file, content, cause, tmp_path):
    write(ultralytics(tmp_path) / file, content)
    with pytest.raises(UserError, match=cause):
        read_set(tmp_path)


def changed_coco(folder, part, **change):
    file = save_coco(folder / "result.json", folder / "images", range(9))
    document = json.loads(file.read_text())
    document[part][0] |= change
    return write(file, json.dumps(document))


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("annotations", {"image_id": 99}, "no image has the id 99"),
        ("annotations", {"category_id": 9}, "no category has the id 9"),
        ("annotations", {"bbox": [1, 2, 3]}, r"annotations\.0\.bbox"),
        ("annotations", {"bbox": [900, 2, 3, 4]}, "far outside"),
        ("images", {"file_name": "gone.jpg"}, "names gone.jpg, which is not in"),
        ("images", {"id": 1}, "the same id"),
    ],
)
def test_a_mistake_in_a_coco_set_is_named(part, change, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        read_set(changed_coco(tmp_path, part, **change))


def test_a_crowd_is_not_an_example(tmp_path):
    found = read_set(changed_coco(tmp_path, "annotations", iscrowd=1))
    (entry,) = [each for each in found.taught + found.held_out if len(each.crowds)]
    assert (entry.path.name, entry.classes.tolist()) == ("0.jpg", [1])
