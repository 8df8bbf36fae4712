"""A stand-in for SoundStream: Lyra v2's layer shapes with random weights. It encodes no audio."""

from kbench.model.graph import Subgraph, Tensor

from .streaming import StreamingNetwork

_FRAME_SAMPLES = 320
_FEATURES = 64
_DAMPED = 0.5  # the gain that keeps the input and the residual sums within range


def _stage(net: StreamingNetwork, name: str, x: Tensor, groups: int) -> Tensor:
    """Three residual units, each looking three times as far back as the one before."""
    channels = x.shape[3]
    for number, dilation in enumerate((1, 3, 9), 1):
        unit = f"{name}/unit{number}"
        y = net.leaky_relu(f"{unit}/relu1", x)
        y = net.depthwise(f"{unit}/depthwise", y, dilation)
        y = net.conv(f"{unit}/conv1", y, channels)
        y = net.leaky_relu(f"{unit}/relu2", y)
        y = net.conv(f"{unit}/conv2", y, channels, groups=groups, gain=_DAMPED)
        x = net.add(f"{unit}/add", y, x)
    return net.leaky_relu(f"{name}/relu", x)


def _grouped_up(net: StreamingNetwork, name: str, x: Tensor, groups: int) -> Tensor:
    """TRANSPOSE_CONV has no groups, so each group is an operator of its own."""
    parts = [
        net.upsample(f"{name}/group{number}", part, 64, kernel=4, stride=2)
        for number, part in enumerate(net.split_channels(f"{name}/split", x, groups), 1)
    ]
    return net.concatenate(f"{name}/join", parts, axis=3)


def encoder() -> list[Subgraph]:
    net = StreamingNetwork(seed=1)
    x = net.reshape("frame", net.input("audio", (1, _FRAME_SAMPLES)), (1, 1, _FRAME_SAMPLES, 1))
    x = net.conv("first", x, 64, kernel=64, stride=16, gain=_DAMPED)
    x = _stage(net, "stage1", x, groups=1)
    x = net.conv("down1", x, 128, kernel=10, stride=5)
    x = _stage(net, "stage2", x, groups=2)
    x = net.conv("down2", x, 256, kernel=4, stride=2, groups=2)
    x = _stage(net, "stage3", x, groups=4)
    x = net.conv("down3", x, 512, kernel=4, stride=2, groups=4)
    x = net.conv("last", net.leaky_relu("down3/relu", x), _FEATURES, kernel=3, groups=4)
    return net.finish(net.reshape("features", x, (1, 1, _FEATURES)))


def decoder() -> list[Subgraph]:
    net = StreamingNetwork(seed=2)
    x = net.reshape("frame", net.input("features", (1, 1, _FEATURES)), (1, 1, 1, _FEATURES))
    x = net.leaky_relu("first/relu", net.conv("first", x, 512, kernel=3, groups=4, gain=_DAMPED))
    x = _stage(net, "stage1", _grouped_up(net, "up1", x, groups=4), groups=4)
    x = _stage(net, "stage2", _grouped_up(net, "up2", x, groups=2), groups=2)
    x = _stage(net, "stage3", net.upsample("up3", x, 64, kernel=10, stride=5), groups=1)
    x = net.upsample("last", x, 1, kernel=64, stride=16)
    return net.finish(net.reshape("audio", x, (1, _FRAME_SAMPLES)))
