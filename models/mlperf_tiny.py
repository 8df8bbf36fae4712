"""The four architectures of the MLPerf Tiny benchmark, with random weights."""

from kbench.model.graph import Subgraph

from .calibrated import Activation, CalibratedNetwork


def _separable(
    net: CalibratedNetwork, name: str, x: Activation, channels: int, stride: int = 1
) -> Activation:
    x = net.depthwise(f"{name}/depthwise", x, stride)
    return net.conv(f"{name}/pointwise", x, channels, (1, 1))


def keyword_spotting() -> list[Subgraph]:
    net = CalibratedNetwork(seed=3)
    x = net.conv("first", net.input("mfcc", (49, 10, 1)), 64, (10, 4), stride=2)
    for number in range(1, 5):
        x = _separable(net, f"block{number}", x, 64)
    return net.finish_classifier(x, classes=12)


def resnet() -> list[Subgraph]:
    net = CalibratedNetwork(seed=4)
    x = net.conv("first", net.input("image", (32, 32, 3)), 16, (3, 3))
    for number, (channels, stride) in enumerate([(16, 1), (32, 2), (64, 2)], 1):
        y = net.conv(f"block{number}/conv1", x, channels, (3, 3), stride)
        y = net.conv(f"block{number}/conv2", y, channels, (3, 3), relu=False)
        if stride > 1:
            x = net.conv(f"block{number}/shortcut", x, channels, (1, 1), stride, relu=False)
        x = net.add_relu(f"block{number}/add", x, y)
    return net.finish_classifier(x, classes=10)


def visual_wake_words() -> list[Subgraph]:
    net = CalibratedNetwork(seed=5)
    x = net.conv("first", net.input("image", (96, 96, 3)), 8, (3, 3), stride=2)
    widths = [16, 32, 32, 64, 64, *[128] * 6, 256, 256]
    for number, channels in enumerate(widths, 1):
        x = _separable(net, f"block{number}", x, channels, 2 if number in (2, 4, 6, 12) else 1)
    return net.finish_classifier(x, classes=2)


def anomaly_detection() -> list[Subgraph]:
    # Without pixels to average over, a layer's statistics come from the examples alone.
    net = CalibratedNetwork(seed=6, examples=128)
    x = net.input("spectrogram", (640,))
    for number, units in enumerate([*[128] * 4, 8, *[128] * 4], 1):
        x = net.dense(f"dense{number}", x, units)
    return net.finish(net.dense("reconstruction", x, 640, relu=False).tensor)
