"""Each model here boxes the red pixels of its input and scores the box by how red they are.

So a wrong colour order, scale, padding or decoding moves the box or changes the score.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from floorwatch_common.errors import UserError
from floorwatch_detector.detections import Kind
from floorwatch_detector.own import OwnDetector

PERSON, CAR, BENCH, CHAIR, COUCH, BED = 0, 2, 13, 56, 57, 59
WIDTH, HEIGHT = 320, 256
CELLS = 40 * 32 + 20 * 16 + 10 * 8
REDNESS = 0.8


class Model:
    """Writes an ONNX graph; `xyxy`, `cxcywh` and `score` describe the red patch."""

    def __init__(self, shape=(1, 3, HEIGHT, WIDTH), red_channel=0, white=1.0):
        self.nodes, self.weights = [], []
        self.inputs = [helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, shape)]
        picture = self.op("Div", self.op("Gather", "images", 0), white)
        red = self.op("Gather", picture, red_channel)
        self.score = self.op("ReduceMax", red, keepdims=0)
        (left, right), (top, bottom) = self.span(red, axis=0), self.span(red, axis=1)
        self.xyxy = self.join(left, top, right, bottom)
        to_centre = [[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]]
        self.cxcywh = self.op("MatMul", self.xyxy, to_centre)
        size = self.op("Gather", self.op("Shape", "images"), [3, 2, 3, 2])
        self.size = self.op("Cast", size, to=onnx.TensorProto.FLOAT)

    def op(self, kind, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value, name=None):
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == float else array
        self.weights.append(numpy_helper.from_array(array, name or f"w{len(self.weights)}"))
        return self.weights[-1].name

    def join(self, *parts):
        return self.op("Concat", *(self.op("Reshape", part, [-1]) for part in parts), axis=0)

    def span(self, red, axis):
        lit = self.op("Round", self.op("ReduceMax", red, axes=[axis], keepdims=0))
        start = self.op("Cast", self.op("ArgMax", lit), to=onnx.TensorProto.FLOAT)
        return start, self.op("Add", start, self.op("ReduceSum", lit))

    def table(self, rows, count, first=0):
        """[1, count, columns]: zeros but for `rows`, which start at row `first`."""
        stacked = self.op("Reshape", self.join(*rows), [1, len(rows), -1])
        return self.op("Pad", stacked, [0, first, 0, 0, count - first - len(rows), 0])

    def class_scores(self, label, classes, share=1.0):
        return self.op("Mul", self.score, np.eye(classes)[label] * share)

    def fractions(self, box):
        return self.op("Div", box, self.size)

    def save(self, path, notes=None, **outputs):
        self.nodes += [helper.make_node("Identity", [n], [name]) for name, n in outputs.items()]
        ports = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "patch", self.inputs, ports, self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
        helper.set_model_props(model, notes or {})
        onnx.save(model, path)
        return path


def yolo(path, label=PERSON, classes=80, shares=(1.0, 0.9), **options):
    m = Model(**options)
    rows = [m.join(m.cxcywh, m.class_scores(label, classes, share)) for share in shares]
    return m.save(path, output0=m.op("Transpose", m.table(rows, CELLS), perm=[0, 2, 1]))


def yolox(path, label=PERSON, classes=80):
    m = Model(red_channel=2, white=255.0)
    column, row, stride = 3.0, 2.0, 16.0
    in_cells = m.op("Div", m.cxcywh, stride)
    offset = m.op("Sub", m.op("Gather", in_cells, [0, 1]), [column, row])
    size = m.op("Log", m.op("Max", m.op("Gather", in_cells, [2, 3]), 1e-6))
    objectness = m.op("Sqrt", m.score)
    line = m.join(offset, size, objectness, m.op("Sqrt", m.class_scores(label, classes)))
    return m.save(path, output=m.table([line], CELLS, first=40 * 32 + int(row * 20 + column)))


def yolox_decoded(path, label=PERSON, classes=80):
    m = Model(red_channel=2, white=255.0)
    idle = np.zeros((CELLS, 5 + classes))
    idle[2:, :4] = WIDTH / 2, HEIGHT / 2, 8, 8
    rows = [m.join(m.cxcywh, share, m.class_scores(label, classes)) for share in (1.0, 0.9)]
    return m.save(path, output=m.op("Add", m.table(rows, CELLS), idle))


def transformers_detr(path, label=PERSON, classes=80, **options):
    m = Model(**options)
    scores = m.op("Max", m.table([m.class_scores(label, classes)], 30, first=7), 1e-6)
    logits = m.op("Log", m.op("Div", scores, m.op("Sub", 1.0, scores)))
    return m.save(path, pred_boxes=m.table([m.fractions(m.cxcywh)], 30, first=7), logits=logits)


def ultralytics_detr(path, label=PERSON, classes=80):
    m = Model()
    m.constant(np.zeros(classes), "model.28.enc_score_head.bias")
    line = m.join(m.fractions(m.cxcywh), m.score, float(label))
    idle = m.constant([0.5, 0.5, 0.1, 0.1, 0.01, 0])
    return m.save(path, output0=m.table([line, idle], 300))


def older_ultralytics_detr(path, label=PERSON, classes=80):
    m = Model()
    scores = m.op("Max", m.class_scores(label, classes), 1e-3)
    return m.save(path, output0=m.table([m.join(m.fractions(m.cxcywh), scores)], 300))


def makers_detr(path, label=PERSON, classes=80):
    m = Model(shape=("N", 3, HEIGHT, WIDTH))
    m.constant(np.zeros(classes), "model.decoder.enc_score_head.bias")
    sizes = helper.make_tensor_value_info("orig_target_sizes", onnx.TensorProto.INT64, ["N", 2])
    m.inputs.append(sizes)
    scale = m.op("Cast", m.op("Tile", sizes.name, [1, 2]), to=onnx.TensorProto.FLOAT)
    return m.save(
        path,
        labels=m.constant([[label]]),
        boxes=m.table([m.op("Mul", m.fractions(m.xyxy), scale)], 1),
        scores=m.op("Reshape", m.score, [1, 1]),
    )


def picture_with(xyxy, size_wh=(480, 270)):
    picture = np.zeros((*size_wh[::-1], 3), np.uint8)
    picture[:20, :20] = 255, 0, 0  # Blue, which a model fed the wrong colours would box instead.
    picture[xyxy[1] : xyxy[3], xyxy[0] : xyxy[2], 2] = 255 * REDNESS
    return picture


BOX = [60, 90, 150, 240]
PICTURE = picture_with(BOX)
every_export = pytest.mark.parametrize(
    ("layout", "export"),
    [
        ("yolov8", yolo),
        ("yolo11", yolo),
        ("yolox", yolox),
        ("yolox", yolox_decoded),
        ("rt-detr", transformers_detr),
        ("rt-detr", ultralytics_detr),
        ("rt-detr", older_ultralytics_detr),
        ("rt-detr", makers_detr),
        ("d-fine", transformers_detr),
        ("d-fine", makers_detr),
    ],
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


@every_export
def test_a_person_is_found_once_where_they_stand_in_wide_and_tall_pictures(path, layout, export):
    detector = OwnDetector(export(path), layout)
    for size_wh in (480, 270), (170, 250):
        found = detector.detect(picture_with(BOX, size_wh))
        assert found.xyxy == pytest.approx(np.array([BOX]), abs=1.5)
        assert found.scores == pytest.approx([REDNESS], abs=0.01)
        assert found.kinds.tolist() == [Kind.PERSON]


@every_export
def test_a_coco_model_finds_beds_and_ignores_cars(path, layout, export):
    assert OwnDetector(export(path, BED), layout).detect(PICTURE).kinds.tolist() == [Kind.BED]
    assert OwnDetector(export(path, CAR), layout).detect(PICTURE).xyxy.shape == (0, 4)


@every_export
def test_a_model_with_its_own_classes_is_told_which_is_people(path, layout, export):
    export(path, label=1, classes=2)
    assert OwnDetector(path, layout, person_class=1).detect(PICTURE).kinds.tolist() == [Kind.PERSON]
    assert len(OwnDetector(path, layout).detect(PICTURE)) == 0
    with pytest.raises(UserError, match="has no class 2: its classes are 0 to 1"):
        OwnDetector(path, layout, person_class=2)


@pytest.mark.parametrize(
    ("label", "kind"), [(BENCH, Kind.BENCH), (CHAIR, Kind.CHAIR), (COUCH, Kind.SOFA)]
)
def test_seats_are_named_only_when_the_classes_are_cocos(path, label, kind):
    assert OwnDetector(yolo(path, label), "yolo11").detect(PICTURE).kinds.tolist() == [kind]
    assert len(OwnDetector(yolo(path, label, classes=365), "yolo11").detect(PICTURE)) == 0


@pytest.mark.parametrize(("score", "count"), [(0.11, 1), (0.09, 0)])
def test_faint_people_are_kept_down_to_a_tenth(path, score, count):
    detector = OwnDetector(yolo(path, shares=[score / REDNESS]), "yolov8")
    assert len(detector.detect(PICTURE)) == count


@pytest.mark.parametrize(("layout", "export"), [("yolo11", yolo), ("d-fine", transformers_detr)])
def test_a_model_of_dynamic_size_works(path, layout, export):
    detector = OwnDetector(export(path, shape=("batch", 3, "height", "width")), layout)
    assert detector.detect(PICTURE).xyxy == pytest.approx(np.array([BOX]), abs=1)


def test_a_dynamic_yolo_gets_its_exported_size_with_the_least_padding(path):
    m = Model(shape=(1, 3, "height", "width"))
    area = m.op("ReduceProd", m.op("Gather", m.size, [0, 1]))
    table = m.table([m.join(m.cxcywh, m.op("Div", area, 1e6))], CELLS)
    m.save(path, {"imgsz": "[416, 416]"}, output0=m.op("Transpose", table, perm=[0, 2, 1]))
    assert OwnDetector(path, "yolo11").detect(PICTURE).scores == pytest.approx([416 * 256 / 1e6])


@pytest.mark.parametrize(
    ("cxcywh", "expected"), [([0, 128, 40, 900], [[0, 0, 30, 270]]), ([160, 10, 40, 10], [])]
)
def test_boxes_in_the_padding_are_cut_to_the_picture(path, cxcywh, expected):
    m = Model()
    table = m.table([m.join(np.array(cxcywh, float), m.score)], CELLS)
    m.save(path, output0=m.op("Transpose", table, perm=[0, 2, 1]))
    assert OwnDetector(path, "yolov8").detect(PICTURE).xyxy.tolist() == expected


def test_cameras_share_one_detector(path):
    detector = OwnDetector(yolo(path), "yolov8")
    boxes = [[left, 90, left + 60, 240] for left in range(30, 400, 3)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(detector.detect, map(picture_with, boxes)))
    assert np.concatenate([each.xyxy for each in found]) == pytest.approx(np.array(boxes), abs=1.5)


@pytest.mark.parametrize(
    ("export", "layout", "right"),
    [
        (yolo, "yolox", "yolov8 or yolo11"),
        (yolox, "yolov8", "yolox"),
        (yolox, "rt-detr", "yolox"),
        (transformers_detr, "yolo11", "rt-detr or d-fine"),
        (makers_detr, "yolox", "rt-detr or d-fine"),
        (ultralytics_detr, "yolov8", "rt-detr"),
        (ultralytics_detr, "d-fine", "rt-detr"),
    ],
)
def test_the_wrong_layout_is_refused_and_the_right_one_named(path, export, layout, right):
    with pytest.raises(UserError, match=f"not fit the layout {layout}: set the layout to {right}$"):
        OwnDetector(export(path), layout)


def test_a_classifier_is_refused(path):
    m = Model()
    m.save(path, output=m.op("Reshape", m.class_scores(0, 1000), [1, -1]))
    with pytest.raises(UserError, match=r"output \[1, 1000\].*export a plain detector"):
        OwnDetector(path, "yolov8")


def test_a_yolo_with_nms_inside_is_not_taken_for_an_rt_detr(path):
    m = Model()
    m.save(path, output0=m.table([m.join(m.xyxy, m.score, 0.0)], 300))
    with pytest.raises(UserError, match="export a plain detector, without NMS"):
        OwnDetector(path, "yolo11")


def test_a_pose_model_is_not_read_as_having_52_classes(path):
    m = Model()
    table = m.table([m.join(m.cxcywh, m.score, np.full(51, 120.0))], CELLS)
    m.save(path, output0=m.op("Transpose", table, perm=[0, 2, 1]))
    with pytest.raises(UserError, match="export a plain detector"):
        OwnDetector(path, "yolo11")


def test_a_model_of_turned_boxes_is_known_by_its_note(path):
    model = onnx.load(yolo(path))
    helper.set_model_props(model, {"task": "obb"})
    onnx.save(model, path)
    with pytest.raises(UserError, match="made for the task 'obb': export a plain detector"):
        OwnDetector(path, "yolo11")


@pytest.mark.parametrize("shape", [(8, 3, 64, 64), (1, 64, 64, 3), (1, 1, 64, 64)])
def test_a_model_that_takes_anything_but_one_colour_picture_is_refused(path, shape):
    with pytest.raises(UserError, match=r"takes images .*as \[1,3,height,width\]"):
        OwnDetector(yolo(path, shape=shape), "yolov8")


def test_an_operator_that_openvino_lacks_is_named_in_one_line(path):
    m = Model()
    m.save(path, output0=m.op("EfficientNMS_TRT", m.xyxy))
    with pytest.raises(UserError, match=r"^OpenVINO cannot run .*EfficientNMS_TRT.*$"):
        OwnDetector(path, "yolov8")


def test_a_missing_file_or_a_folder_is_named(path):
    with pytest.raises(UserError, match=r"cannot read .*model.onnx \(No such file"):
        OwnDetector(path, "yolov8")
    with pytest.raises(UserError, match="Is a directory"):
        OwnDetector(path.parent, "yolov8")


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 a torch checkpoint", b"<html>404</html>"])
def test_a_file_that_is_not_onnx_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(UserError, match=r"model.onnx is not an ONNX model"):
        OwnDetector(path, "yolov8")


def test_a_download_cut_short_is_refused(path):
    path.write_bytes(yolo(path).read_bytes()[:900])
    with pytest.raises(UserError, match="cut short"):
        OwnDetector(path, "yolov8")


def test_an_unknown_layout_lists_the_known_ones(path):
    with pytest.raises(UserError, match=r"'yolov5': use one of yolov8, yolo11, yolox, rt-detr"):
        OwnDetector(yolo(path), "yolov5")
