import pytest

import kbench
from support import assert_matches_oracle, save_model
from support.signal_cases import SignalCases

pytestmark = pytest.mark.slow


def test_both_kinds_of_suppression_match_the_oracle(tmp_path):
    made = SignalCases()
    for regular in (False, True):
        for boxes, classes, most in ((1, 1, 1), (6, 2, 10), (70, 1, 40), (45, 7, 5), (30, 3, 12)):
            for threshold in (0.0, 0.9, 2.0):
                made.detector(
                    boxes,
                    classes,
                    most,
                    background=int(made.random.randint(2)),
                    columns=int(made.random.choice([4, 6])),
                    use_regular_nms=regular,
                    nms_score_threshold=threshold,
                    **({"detections_per_class": 3} if classes > 2 else {}),
                )
    for each in (2, 3, 9):
        made.detector(20, 5, 4, rows=100, max_classes_per_detection=each)
    assert_matches_oracle(made.finish(), tmp_path, made.inputs)


def test_outputs_without_shapes_are_measured_but_not_vouched_for(tmp_path):
    made = SignalCases()
    made.detector(40, 3, 10, rows=0)
    result = kbench.run(save_model(made.finish(), tmp_path / "model.tflite"))
    assert result.outputs == "unchecked"
    assert "can write past its outputs' shapes" in result.outputs_reason
