"""The names that converters write, and what is the author's in them."""

import pytest

from kbench.model.layer_names import layer_name

CONV, DENSE = "CONV_2D", "FULLY_CONNECTED"
TORCH = "torchvision.models.resnet.ResNet/torch.nn.modules.container.Sequential_layer1"


@pytest.mark.parametrize(
    ("kind", "output", "weights", "expected"),
    [
        # Keras
        (DENSE, "sequential/head/Relu;sequential/head/BiasAdd", "", "head"),
        (DENSE, "my_net/head/MatMul;my_net/head/BiasAdd", "arith.constant3", "head"),
        (DENSE, "StatefulPartitionedCall:0", "sequential/head/MatMul", "head"),
        (DENSE, "Identity_int8", "model/dense/MatMul/ReadVariableOp/transpose", "dense"),
        (CONV, "model/re_lu/Relu6;model/bn/FusedBatchNormV3", "model/stem/Conv2D", "stem"),
        (CONV, "model/activation/Relu", "model/stem/Conv2D/ReadVariableOp", "stem"),
        (CONV, "model/tf.math.add/Add;model/conv2d_9/Conv2D;model/stem/Conv2D", "", "stem"),
        (CONV, "net/block_1/project/conv2d_89/BiasAdd;Conv2D", "", "block_1/project"),
        ("DEPTHWISE_CONV_2D", "", "model/bn/FusedBatchNormV3;model/dw/depthwise", "dw"),
        ("ADD", "add;functional_3/lstm_4/lstm_cell_4/StatefulPartitionedCall/add", "", "lstm_4"),
        ("RESHAPE", "sequential/conv1d/Conv1D/ExpandDims", "", "conv1d"),
        ("VAR_HANDLE", "encoder_0/window/states", "", "encoder_0/window"),
        ("RELU", "model/größe/Relu", "", "größe"),
        # TensorFlow 1
        (CONV, "MobilenetV1/MobilenetV1/Conv2d_0/Relu6", "", "Conv2d_0"),
        (DENSE, "add_1", "final_fc_weights/read/transpose", "final_fc"),
        ("SOFTMAX", "labels_softmax", "", "labels_softmax"),
        (CONV, "block2/expand/Relu", "", "block2/expand"),
        # With no converter, as in the bundled models
        (CONV, "stage1/unit1/conv1", "stage1/unit1/conv1/weights", "stage1/unit1/conv1"),
        # ONNX and PyTorch
        (CONV, "/features/features.0/conv/Conv_output_0", "", "features.0.conv"),
        (DENSE, "1422", "classifier.weight", "classifier"),
        (CONV, f"{TORCH}/torch.nn.modules.conv.Conv2d_conv1;", "", "layer1.conv1"),
    ],
)
def test_the_author_s_name_is_found(kind, output, weights, expected):
    assert layer_name(kind, output, weights) == expected


@pytest.mark.parametrize(
    "output",
    [
        *("", ";", "/", "t12", "1422", "Identity_1", "StatefulPartitionedCall:01", "Relu", "add_1"),
        *("tfl.quantize", "model/tf.math.add_4/Add", "my_net/tf.concat/concat", "model/add"),
        *("input.11_te_transform", "fuse_transform_11", "Xq.1", "onnx::Conv_497", "/Add_output_0"),
        *("strided_slice2", "Tensordot/Reshape", "torchvision.models.resnet.ResNet;", "output_0"),
    ],
)
def test_a_converter_s_name_is_no_name(output):
    assert layer_name("STRIDED_SLICE", output) == ""
