"""A small network of each family that people deploy, with the layers that are typical of it."""

from .classifiers import inverted_residual
from .graph import LINEAR, RELU, RELU6, Op, Tensor
from .network import Architecture, Network


def conv_swish(net: Network, x: Tensor, channels: int, size: int = 1, stride: int = 1) -> Tensor:
    return net.swish(net.conv(x, channels, (size, size), stride, LINEAR))


def cross_stage(net: Network, x: Tensor, channels: int) -> Tensor:
    """Half of the channels pass through a residual block, and all three are concatenated."""
    half = channels // 2
    kept, y = net.split(conv_swish(net, x, channels), 2)
    z = net.add(y, conv_swish(net, conv_swish(net, y, half, 3), half, 3))
    return conv_swish(net, net.concat(kept, y, z), channels)


def pyramid_pool(net: Network, x: Tensor) -> Tensor:
    levels = [conv_swish(net, x, x.channels // 2)]
    for _ in range(3):
        levels.append(net.pool(Op.MAX_POOL_2D, levels[-1], 5, 1))
    return conv_swish(net, net.concat(*levels), x.channels)


def detector(net: Network) -> Tensor:
    """Like YOLO: a box and 20 scores for each cell, at three scales."""
    x, scales = conv_swish(net, net.input, 16, 3, 2), []
    for channels in (24, 48, 96, 128):
        x = cross_stage(net, conv_swish(net, x, channels, 3, 2), channels)
        scales.append(x)
    merged = [pyramid_pool(net, x)]
    for finer in (scales[2], scales[1]):
        enlarged = net.resize(merged[-1], finer.shape[1:3], bilinear=False)
        merged.append(cross_stage(net, net.concat(enlarged, finer), finer.channels))
    heads = [net.conv(conv_swish(net, y, 48, 3), 24, activation=LINEAR) for y in merged]
    cells = net.concat(*(net.reshape(head, 1, -1, 24) for head in heads), axis=1)
    return net.function(Op.LOGISTIC, cells)


def segmenter(net: Network) -> Tensor:
    """Like DeepLabV3+: the class of each pixel, out of 19."""
    x = net.conv(net.input, 16, (3, 3), 2, RELU6)
    x = detail = inverted_residual(net, x, 4, 24, 2)
    x = inverted_residual(net, inverted_residual(net, x, 4, 40, 2), 4, 40, 1)
    for dilation in (2, 4):
        y = net.depthwise(net.conv(x, 160, activation=RELU6), activation=RELU6, dilation=dilation)
        x = net.add(x, net.conv(y, 40, activation=LINEAR))
    whole = net.resize(net.conv(net.mean(x, 1, 2), 48), x.shape[1:3], bilinear=True)
    atrous = [net.conv(x, 48, (3, 3), dilation=rate) for rate in (3, 6)]
    x = net.conv(net.concat(net.conv(x, 48), *atrous, whole), 64)
    x = net.concat(net.resize(x, detail.shape[1:3], bilinear=True), net.conv(detail, 12))
    logits = net.conv(net.conv(net.depthwise(x), 64), 19, activation=LINEAR)
    return net.argmax(net.resize(logits, net.input.shape[1:3], bilinear=True))


def excited_block(
    net: Network, x: Tensor, expansion: int, channels: int, size: int, stride: int
) -> Tensor:
    y = x if expansion == 1 else conv_swish(net, x, x.channels * expansion)
    y = net.swish(net.depthwise(y, (size, size), stride, LINEAR))
    squeezed = conv_swish(net, net.mean(y, 1, 2), x.channels // 4)
    gate = net.function(Op.LOGISTIC, net.conv(squeezed, y.channels, activation=LINEAR))
    y = net.conv(net.mul(y, gate), channels, activation=LINEAR)
    return net.add(x, y) if x.shape == y.shape else y


def efficientnet(net: Network) -> Tensor:
    """The stages of EfficientNet-B0, with at most two blocks in each."""
    x = excited_block(net, conv_swish(net, net.input, 32, 3, 2), 1, 16, 3, 1)
    stages = ((24, 2, 3, 2), (40, 2, 5, 2), (80, 2, 3, 2), (112, 1, 5, 1), (192, 1, 5, 2))
    for channels, blocks, size, stride in stages:
        for block in range(blocks):
            x = excited_block(net, x, 6, channels, size, 1 if block else stride)
    return net.dense(net.flatten(net.mean(conv_swish(net, x, 640), 1, 2)), 200)


def attention(net: Network, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    scaled = net.mul(queries, net.constant(queries.channels**-0.5))
    return net.matmul(net.softmax(net.matmul(scaled, keys, transpose_b=True)), values)


def transformer(net: Network) -> Tensor:
    """An encoder of three layers and six heads, each part normalized before it."""
    x = net.input
    batch, tokens, width = x.shape
    for _ in range(3):
        y = net.layer_norm(x)
        heads = [net.reshape(net.dense(y, width), batch, tokens, 6, -1) for _ in range(3)]
        y = attention(net, *(net.transpose(part, 0, 2, 1, 3) for part in heads))
        x = net.add(x, net.dense(net.reshape(net.transpose(y, 0, 2, 1, 3), *x.shape), width))
        y = net.function(Op.GELU, net.dense(net.layer_norm(x), 4 * width))
        x = net.add(x, net.dense(y, width))
    return net.layer_norm(x)


def temporal_convolution(net: Network) -> Tensor:
    """Residual blocks of causal convolutions, whose dilation doubles from each to the next."""
    x = net.conv(net.input, 48, activation=LINEAR)
    for dilation in (1, 2, 4, 8, 16, 32):
        y = x
        for _ in range(2):
            y = net.pad(y, (0, 0), (0, 0), (2 * dilation, 0), (0, 0))
            y = net.conv(y, 48, (1, 3), dilation=dilation, same=False)
        x = net.add(x, y, RELU)
    return net.conv(x, 6, activation=LINEAR)


def recurrent(net: Network) -> Tensor:
    return net.dense(net.lstm(net.input, 160), 35)


def perceptron(net: Network) -> Tensor:
    x = net.input
    for channels in (1536, 768, 768):
        x = net.dense(x, channels, RELU)
    return net.dense(x, 250)


FAMILIES: dict[str, Architecture] = {
    "detector": ((1, 160, 192, 3), detector),
    "segmenter": ((1, 144, 176, 3), segmenter),
    "efficientnet": ((1, 160, 160, 3), efficientnet),
    "transformer": ((1, 77, 192), transformer),
    "tcn": ((1, 1, 750, 9), temporal_convolution),
    "lstm": ((24, 40), recurrent),
    "mlp": ((1, 600), perceptron),
}
