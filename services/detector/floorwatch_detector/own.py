"""The user's own ONNX detector, fed and read as the library that exported it would."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from PIL import Image

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.coco import THINGS
from floorwatch_detector.detections import Detections, Kind
from floorwatch_detector.runtime import Network

MIN_SCORE = 0.1
MAX_CANDIDATES = 3000  # Bounds the table of overlaps when a model fires everywhere.
USUAL_IMGSZ = "[640, 640]"  # What all these libraries train at.
STRIDES = (8, 16, 32)
GREY = 114
COCO_CLASSES = 80
COCO_FURNITURE = {13: Kind.BENCH, 56: Kind.CHAIR, 57: Kind.SOFA, 59: Kind.BED}
SIZES_INPUT = "orig_target_sizes"
AUTHOR = "floorwatch"
PEOPLE = ("person", "persons", "people", "pedestrian")

Size = tuple[int, int]
Outputs = dict[str, Floats]


class Feed(NamedTuple):
    """A picture as the network takes it, and where the original lies within it."""

    pixels: NDArray[Any]
    size_wh: tuple[float, float]
    offset_xy: Size = (0, 0)


class Boxes(NamedTuple):
    """What the network found, in its own classes and the pixels of its input."""

    xyxy: Floats
    scores: Floats
    classes: NDArray[Any]
    class_count: int | None = None


def _centred(picture: Picture, size_wh: Size, dynamic: bool) -> Feed:
    """Ultralytics' letterbox: RGB from 0 to 1, with the least padding that the input allows."""
    width, height = _fitted(picture, size_wh)
    inner = round(width), round(height)
    spare = np.subtract(size_wh, inner)
    spare_x, spare_y = (spare % STRIDES[-1] if dynamic else spare).tolist()
    left, top = spare_x // 2, spare_y // 2
    margins = ((top, spare_y - top), (left, spare_x - left), (0, 0))
    padded = np.pad(cv2.resize(picture, inner), margins, constant_values=GREY)
    return Feed(padded[..., ::-1] / np.float32(255), inner, (left, top))


def _cornered(picture: Picture, size_wh: Size, dynamic: bool) -> Feed:
    """YOLOX's letterbox: BGR from 0 to 255, in the top left corner."""
    width, height = _fitted(picture, size_wh)
    padded = np.full((*size_wh[::-1], 3), GREY, np.uint8)
    padded[: int(height), : int(width)] = cv2.resize(picture, (int(width), int(height)))
    return Feed(padded, (width, height))


def _stretched(picture: Picture, size_wh: Size, dynamic: bool) -> Feed:
    """RGB from 0 to 1. Pillow, unlike OpenCV, smooths as it shrinks, and these models expect it."""
    resized = Image.fromarray(picture).resize(size_wh, Image.Resampling.BILINEAR)
    return Feed(np.asarray(resized)[..., ::-1] / np.float32(255), size_wh)


def _stretched_unsmoothed(picture: Picture, size_wh: Size, dynamic: bool) -> Feed:
    return Feed(cv2.resize(picture, size_wh)[..., ::-1] / np.float32(255), size_wh)


def _fitted(picture: Picture, size_wh: Size) -> tuple[float, float]:
    height, width = picture.shape[:2]
    scale = min(size_wh[0] / width, size_wh[1] / height)
    return max(1, width * scale), max(1, height * scale)


def _read_yolo(outputs: Outputs, size_wh: Size) -> Boxes | None:
    """A column a cell: box, then class scores."""
    table = _only_table(outputs)
    if table is None or not 4 < table.shape[0] < table.shape[1]:
        return None
    return _best_class(table[:4].T, table[4:].T)


def _read_yolox(outputs: Outputs, size_wh: Size) -> Boxes | None:
    """A row a cell: box, objectness, then class scores."""
    table, cells = _only_table(outputs), _cells(size_wh)
    if table is None or len(table) != len(cells) or table.shape[1] < 6:
        return None
    boxes, stride = table[:, :4], cells[:, 2:]
    in_pixels = boxes[:, 0].mean() > size_wh[0] / 4  # Exported with --decode_in_inference.
    if not in_pixels:
        boxes = np.hstack([boxes[:, :2] + cells[:, :2], np.exp(boxes[:, 2:])]) * stride
    return _best_class(boxes, table[:, 4:5] * table[:, 5:])


def _read_ultralytics_detr(outputs: Outputs, size_wh: Size) -> Boxes | None:
    """A row a query: box in fractions, then score and class or, in older exports, class scores."""
    table = _only_table(outputs)
    if table is None or table.shape[1] < 5 or not _are_fractions(table[:, :4]):
        return None
    if not table.any():  # A YOLO with NMS inside, which has the same shape, finding nothing.
        return None
    boxes = table[:, :4] * np.tile(size_wh, 2)
    if table.shape[1] == 6 and not (table[:, 5] % 1).any():
        return Boxes(_corners(boxes), table[:, 4], table[:, 5])
    return _best_class(boxes, table[:, 4:])


def _read_transformers_detr(outputs: Outputs, size_wh: Size) -> Boxes | None:
    """The best pairs of query and class, as many as there are queries."""
    match [outputs[name].shape for name in ("logits", "pred_boxes") if name in outputs]:
        case [(1, queries, class_count), (1, box_count, 4)] if queries == box_count:
            logits = outputs["logits"].ravel()
            best = np.argsort(-logits)[:queries]
            query, classes = np.divmod(best, class_count)
            xyxy = _corners(outputs["pred_boxes"][0, query] * np.tile(size_wh, 2))
            return Boxes(xyxy, 1 / (1 + np.exp(-logits[best])), classes, class_count)
    return None


def _read_makers_detr(outputs: Outputs, size_wh: Size) -> Boxes | None:
    match [outputs[name].shape for name in ("boxes", "scores", "labels") if name in outputs]:
        case [(1, count, 4), scores, labels] if scores == labels == (1, count):
            return Boxes(outputs["boxes"][0], outputs["scores"][0], outputs["labels"][0])
    return None


def _only_table(outputs: Outputs) -> Floats | None:
    first, *others = outputs.values()
    return first[0] if first.ndim == 3 and not others else None


def _cells(size_wh: Size) -> Floats:
    """The column, row and stride of each cell of each grid."""
    grids = []
    for stride in STRIDES:
        row, column = np.indices((size_wh[1] // stride, size_wh[0] // stride)).reshape(2, -1)
        grids.append(np.column_stack([column, row, np.full(len(row), stride)]))
    return np.concatenate(grids)


def _best_class(cxcywh: Floats, scores: Floats) -> Boxes:
    return Boxes(_corners(cxcywh), scores.max(axis=1), scores.argmax(axis=1), scores.shape[1])


def _corners(cxcywh: Floats) -> Floats:
    centre, half = cxcywh[:, :2], cxcywh[:, 2:] / 2
    return np.hstack([centre - half, centre + half])


def _are_fractions(values: Floats) -> bool:
    return bool((np.abs(values - 0.5) < 0.51).all())  # Quantised models overshoot a little.


@dataclass(frozen=True)
class Export:
    """One library's way in and out. `read` gives None for outputs that are not this library's."""

    feed: Callable[[Picture, Size, bool], Feed]
    read: Callable[[Outputs, Size], Boxes | None]
    max_iou: float = 1.0  # DETRs need no suppression of duplicates.


YOLO = (Export(_centred, _read_yolo, max_iou=0.7),)
DETR = (Export(_stretched, _read_transformers_detr), Export(_stretched, _read_makers_detr))
LAYOUTS = {
    "yolov8": YOLO,
    "yolo11": YOLO,
    "yolox": (Export(_cornered, _read_yolox, max_iou=0.65),),
    "rt-detr": (*DETR, Export(_stretched_unsmoothed, _read_ultralytics_detr)),
    "d-fine": DETR,
}


class OwnDetector:
    """Finds people with the model in `path`, and furniture too if it has COCO's classes.

    With no `person_class` it finds only things. So does a model from `floorwatch train` that has no
    class for people: to take its first class for them would be to miss every fall.
    """

    def __init__(self, path: Path, layout: str, person_class: int | None = 0) -> None:
        if layout not in LAYOUTS:
            raise UserError(f"unknown detector layout {layout!r}: use one of {', '.join(LAYOUTS)}")
        self._path, self._layout = path, layout
        model = _load(path)
        self._output_names = [output.name for output in model.graph.output]
        try:
            self._network = Network(path)
            self._size_wh, self._dynamic = self._input_size(model)
            trial = self._run(np.zeros((*self._size_wh[::-1], 3)))
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise UserError(f"OpenVINO cannot run {path} ({cause}): export it again") from error
        self._export, boxes = self._read(trial, self._size_wh)
        class_count = boxes.class_count or _class_count(model)
        names = _names(model, class_count)
        people = [number for number, name in names.items() if name.lower() in PEOPLE]
        if person_class is None:  # Or everyone who walks by would be an incident.
            names = {number: name for number, name in names.items() if number not in people}
        elif _notes(model).get("author") == AUTHOR:
            person_class = people[0] if people else None
        self.finds_people, self._kinds = person_class is not None, {}
        if person_class is not None:
            self._kinds = self._kinds_by_class(person_class, class_count)
            names[person_class] = "person"
        self.thing_names: Mapping[int, str] = names

    def detect(self, picture: Picture) -> Detections:
        return self._find(picture, self._kinds)

    def things(self, picture: Picture) -> Detections:
        return self._find(picture, {number: number for number in self.thing_names})

    def _find(self, picture: Picture, kinds: Mapping[int, int]) -> Detections:
        feed = self._export.feed(picture, self._size_wh, self._dynamic)
        _, boxes = self._read(self._run(feed.pixels), feed.pixels.shape[1::-1])
        found = self._wanted(boxes, kinds).without_duplicates(self._export.max_iou)
        limits = np.tile(picture.shape[1::-1], 2)
        xyxy = (found.xyxy - np.tile(feed.offset_xy, 2)) * limits / np.tile(feed.size_wh, 2)
        xyxy = xyxy.clip(0, limits)
        return Detections(xyxy, found.scores, found.kinds)[(xyxy[:, 2:] > xyxy[:, :2]).all(axis=1)]

    def _run(self, pixels: NDArray[Any]) -> Outputs:
        images = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
        inputs = (images, np.array([pixels.shape[1::-1]]))[: len(self._network.inputs)]
        outputs = [output.astype(float) for output in self._network(*inputs)]
        return dict(zip(self._output_names, outputs, strict=True))

    def _read(self, outputs: Outputs, size_wh: Size) -> tuple[Export, Boxes]:
        if fit := _fit(self._layout, outputs, size_wh):
            return fit
        shapes = ", ".join(f"{name} {list(outputs[name].shape)}" for name in [*outputs][:3])
        others = " or ".join(layout for layout in LAYOUTS if _fit(layout, outputs, size_wh))
        fix = f"set the layout to {others}" if others else "export a plain detector, without NMS"
        raise UserError(
            f"the outputs of {self._path} ({shapes}) do not fit the layout {self._layout}: {fix}"
        )

    def _wanted(self, boxes: Boxes, by_class: Mapping[int, int]) -> Detections:
        rows = np.flatnonzero((boxes.scores >= MIN_SCORE) & np.isin(boxes.classes, [*by_class]))
        rows = rows[np.argsort(-boxes.scores[rows])[:MAX_CANDIDATES]]
        kinds = np.array([by_class[number] for number in boxes.classes[rows]], int)
        return Detections(boxes.xyxy[rows], boxes.scores[rows], kinds)

    def _input_size(self, model: onnx.ModelProto) -> tuple[Size, bool]:
        """The width and height to feed, and whether the model takes others too."""
        images, *others = ports = self._network.inputs
        if [port.any_name for port in others] in ([], [SIZES_INPUT]):
            match [side.get_length() if side.is_static else None for side in images.partial_shape]:
                case [1 | None, 3 | None, int(height), int(width)]:
                    return (width, height), False
                case [1 | None, 3 | None, None, None]:
                    height, width = json.loads(_notes(model).get("imgsz", USUAL_IMGSZ))
                    return (width, height), True
        shapes = ", ".join(f"{port.any_name} {port.partial_shape}" for port in ports)
        raise UserError(
            f"{self._path} takes {shapes}: export it to take one picture, as [1,3,height,width]"
        )

    def _kinds_by_class(self, person_class: int, class_count: int | None) -> dict[int, Kind]:
        if not 0 <= person_class < (class_count or np.inf):
            known = f"0 to {class_count - 1}" if class_count else "numbered from 0"
            raise UserError(
                f"{self._path} has no class {person_class}: its classes are {known}, "
                "so set person_class to the one for people"
            )
        is_coco = (class_count, person_class) == (COCO_CLASSES, 0)
        return {person_class: Kind.PERSON} | (COCO_FURNITURE if is_coco else {})


def _fit(layout: str, outputs: Outputs, size_wh: Size) -> tuple[Export, Boxes] | None:
    for export in LAYOUTS[layout]:
        boxes = export.read(outputs, size_wh)
        if boxes is not None and _are_fractions(boxes.scores):
            return export, boxes
    return None


def _load(path: Path) -> onnx.ModelProto:
    try:
        model = onnx.load_from_string(path.read_bytes())
    except OSError as error:
        raise UserError(f"cannot read {path} ({error.strerror}): name an .onnx file") from error
    except DecodeError:
        model = onnx.ModelProto()
    if not (model.graph.input and model.graph.output):
        raise UserError(f"{path} is not an ONNX model, or is cut short: export the model to ONNX")
    if (task := _notes(model).get("task", "detect")) != "detect":
        raise UserError(f"{path} was made for the task {task!r}: export a plain detector")
    return model


def _notes(model: onnx.ModelProto) -> dict[str, str]:
    """Ultralytics notes the task and the picture size in the file."""
    return {note.key: note.value for note in model.metadata_props}


def _names(model: onnx.ModelProto, class_count: int | None) -> dict[int, str]:
    """As noted in the file; else by number, or as in COCO if there are as many."""
    noted = re.findall(r"""(\d+)"?: (['"])(.*?)\2""", _notes(model).get("names", ""))
    names = {number: str(number) for number in range(class_count or 0)}
    if class_count == COCO_CLASSES:
        names |= {number: name for name, (_, number) in THINGS.items()}
    return names | {int(number): name for number, _, name in noted}


def _class_count(model: onnx.ModelProto) -> int | None:
    """For DETRs that give only the winning classes: the width of the layer that scores them."""
    biases = (weight for weight in model.graph.initializer if weight.name.endswith(".bias"))
    return next((bias.dims[-1] for bias in biases if "score_head" in bias.name), None)
