"""TFLite_Detection_PostProcess."""

import math
from collections.abc import Mapping
from typing import Any

from kbench.model.graph import Model, Operator, format_shape
from kbench.model.partial_outputs import DETECTION
from kbench.runtimes.builtin.call import Call, Scratch
from kbench.runtimes.builtin.checks import custom_options, require
from kbench.runtimes.builtin.ops._signal import bounded, operands, require_size

_BOXES_FOR_A_CLASS = 100  # unless the options say


def _number(options: Mapping[str, Any], key: str, default: float = 0) -> float:
    value = default if options.get(key) is None else options[key]
    require(isinstance(value, int | float) and not math.isnan(value), f"with a {key} of no number")
    return float(value)


def _count(options: Mapping[str, Any], key: str, least: int, default: int = 0) -> int:
    value = _number(options, key, default)
    require(least <= value < 2**31, f"with a {key} of {value:g}")
    return int(value)


def prepare(op: Operator, _model: Model) -> Call:
    offsets, scores, anchors, *found = operands(op, "float32 " * 3, "float32 " * 4)
    options = custom_options(op)
    classes, most = _count(options, "num_classes", 1), _count(options, "max_detections", 0)
    require(
        len(offsets.shape) == 3 and offsets.shape[0] == 1 and offsets.shape[2] >= 4,
        f"with boxes of shape {format_shape(offsets.shape)}",
    )
    boxes = offsets.shape[1]
    require(
        scores.shape in ((1, boxes, classes), (1, boxes, classes + 1)),
        f"with scores of shape {format_shape(scores.shape)} for {classes:,} classes",
    )
    require_size(anchors, "anchors", 4 * boxes, or_more=True)
    overlap = _number(options, "nms_iou_threshold")
    require(0 < overlap <= 1, f"with a nms_iou_threshold of {overlap:g}")
    if is_regular := bool(_number(options, "use_regular_nms")):
        each = min(_count(options, "detections_per_class", 1, _BOXES_FOR_A_CLASS), boxes)
        ranks = most + each
    else:
        each = min(_count(options, "max_classes_per_detection", 1), classes)
        ranks = boxes * each + classes
    outputs = ("found_boxes", "found_classes", "found_scores", "found_count")
    args = {
        "offsets": offsets,
        "scores": scores,
        "anchors": anchors,
        **dict(zip(outputs, found, strict=True)),
        "divisors": [_number(options, f"{part}_scale") for part in "yxhw"],
        "classes": classes,
        "most": most,
        "most_each": each,
        "least_score": _number(options, "nms_score_threshold"),
        "most_overlap": overlap,
        "boxes": Scratch(16 * boxes),
        **{name: Scratch(4 * boxes) for name in ("box_scores", "order", "spare")},
        "ranks": Scratch(bounded(4 * ranks)),
        "leaders": Scratch(bounded(8 * (most + ranks))) if is_regular else None,
        "leader_scores": Scratch(4 * ranks) if is_regular else None,
    }
    kernel = "RegularDetection" if is_regular else "FastDetection"
    return Call("detection.h", kernel, ("float32",), args, struct="DetectionArgs")


OPERATORS = {DETECTION: prepare}
