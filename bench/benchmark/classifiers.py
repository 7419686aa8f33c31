"""The five MLPerf Tiny architectures and MobileNetV2."""

from .graph import LINEAR, RELU, RELU6, Tensor
from .network import Architecture, Network


def classify(net: Network, x: Tensor, classes: int) -> Tensor:
    return net.dense(net.flatten(net.average(x)), classes)


def keyword_spotting(net: Network) -> Tensor:
    x = net.conv(net.input, 64, (10, 4), stride=2)
    for _ in range(4):
        x = net.conv(net.depthwise(x), 64)
    return net.softmax(classify(net, x, 12))


def visual_wake_words(net: Network) -> Tensor:
    x = net.conv(net.input, 8, (3, 3), stride=2)
    x = net.conv(net.depthwise(x), 16)
    for channels, blocks in ((32, 2), (64, 2), (128, 6), (256, 2)):
        for block in range(blocks):
            x = net.conv(net.depthwise(x, stride=1 if block else 2), channels)
    return net.softmax(classify(net, x, 2))


def resnet8(net: Network) -> Tensor:
    x = net.conv(net.input, 16, (3, 3))
    for channels, stride in ((16, 1), (32, 2), (64, 2)):
        y = net.conv(net.conv(x, channels, (3, 3), stride), channels, (3, 3), activation=LINEAR)
        shortcut = x if stride == 1 else net.conv(x, channels, stride=stride, activation=LINEAR)
        x = net.add(shortcut, y, RELU)
    return net.softmax(classify(net, x, 10))


def anomaly_detection(net: Network) -> Tensor:
    x = net.input
    for channels in (128, 128, 128, 128, 8, 128, 128, 128, 128):
        x = net.dense(x, channels, RELU)
    return net.dense(x, 640)


def streaming_wake_word(net: Network) -> Tensor:
    x = net.input
    for taps, channels in ((3, 128), (5, 128), (10, 128), (15, 32)):
        x = net.conv(net.depthwise(x, (taps, 1), activation=LINEAR, same=False), channels)
    return net.softmax(net.dense(net.flatten(x), 3))


def inverted_residual(
    net: Network, x: Tensor, expansion: int, channels: int, stride: int
) -> Tensor:
    y = x if expansion == 1 else net.conv(x, x.channels * expansion, activation=RELU6)
    y = net.conv(net.depthwise(y, stride=stride, activation=RELU6), channels, activation=LINEAR)
    return net.add(x, y) if x.shape == y.shape else y


def mobilenet_v2(net: Network) -> Tensor:
    """Ends in logits: an int8 softmax over 1,000 untrained classes would leave nothing to check."""
    x = net.conv(net.input, 32, (3, 3), stride=2, activation=RELU6)
    x = inverted_residual(net, x, 1, 16, 1)
    stages = ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
    for channels, blocks, stride in stages:
        for block in range(blocks):
            x = inverted_residual(net, x, 6, channels, 1 if block else stride)
    return classify(net, net.conv(x, 1280, activation=RELU6), 1000)


CLASSIFIERS: dict[str, Architecture] = {
    "kws": ((1, 49, 10, 1), keyword_spotting),
    "vww": ((1, 96, 96, 3), visual_wake_words),
    "resnet8": ((1, 32, 32, 3), resnet8),
    "ad": ((1, 640), anomaly_detection),
    "sww": ((1, 30, 1, 40), streaming_wake_word),
    "mobilenetv2": ((1, 224, 224, 3), mobilenet_v2),
}
