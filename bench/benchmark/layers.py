"""Single layers, on ordinary shapes and on ones that fill no vector."""

from collections.abc import Callable

from .families import attention
from .graph import LINEAR, Op, Tensor
from .network import Architecture, Network

Layer = Callable[[Network, Tensor], Tensor]


def on(shape: tuple[int, ...], layer: Layer) -> Architecture:
    return shape, lambda net: layer(net, net.input)


def pool(code: int, size: int, stride: int) -> Layer:
    return lambda net, x: net.pool(code, x, size, stride)


def resize(height: int, width: int, bilinear: bool) -> Layer:
    return lambda net, x: net.resize(x, (height, width), bilinear)


def function(code: int) -> Layer:
    return lambda net, x: net.function(code, x)


def transpose(*order: int) -> Layer:
    return lambda net, x: net.transpose(x, *order)


def channel_shuffle(net: Network, x: Tensor) -> Tensor:
    groups = net.reshape(x, *x.shape[1:3], 2, -1)
    return net.reshape(net.transpose(groups, 0, 1, 3, 2), *x.shape)


POOLS = {
    "maxpool2": on((1, 80, 80, 32), pool(Op.MAX_POOL_2D, 2, 2)),
    "maxpool3c24": on((1, 75, 75, 24), pool(Op.MAX_POOL_2D, 3, 2)),
    "maxpool9c100": on((1, 19, 19, 100), pool(Op.MAX_POOL_2D, 9, 1)),
    "maxpool3c3": on((1, 120, 160, 3), pool(Op.MAX_POOL_2D, 3, 1)),
    "avgpool2": on((1, 56, 56, 128), pool(Op.AVERAGE_POOL_2D, 2, 2)),
    "avgpool3c21": on((1, 35, 35, 21), pool(Op.AVERAGE_POOL_2D, 3, 1)),
    "globalpool": on((1, 10, 10, 1280), Network.average),
    "meanc24": on((1, 60, 60, 24), lambda net, x: net.mean(x, 1, 2)),
}
RESIZES = {
    "nearest2": on((1, 26, 26, 96), resize(52, 52, bilinear=False)),
    "nearestc3": on((1, 90, 120, 3), resize(160, 200, bilinear=False)),
    "bilinear2": on((1, 28, 36, 64), resize(56, 72, bilinear=True)),
    "bilinear4c21": on((1, 30, 40, 21), resize(120, 160, bilinear=True)),
    "bilinearc3": on((1, 270, 360, 3), resize(192, 192, bilinear=True)),
    "bilinearc1": on((1, 64, 80, 1), resize(256, 320, bilinear=True)),
}
ROWS = {
    "softmax3": on((1, 80, 80, 3), Network.softmax),
    "softmax21": on((1, 48, 48, 21), Network.softmax),
    "softmax197": on((3, 197, 197), Network.softmax),
    "softmax1000": on((32, 1000), Network.softmax),
    "layernorm768": on((1, 64, 768), Network.layer_norm),
    "layernorm100": on((1, 300, 100), Network.layer_norm),
    "argmax3": on((1, 120, 160, 3), Network.argmax),
    "argmax19": on((1, 96, 128, 19), Network.argmax),
    "argmax1000": on((64, 1000), Network.argmax),
    "attention": on((1, 3, 197, 48), lambda net, x: attention(net, x, x, x)),
}
ELEMENTS = {
    "sigmoid": on((1, 40, 40, 100), function(Op.LOGISTIC)),
    "tanh": on((1, 300, 256), function(Op.TANH)),
    "gelu": on((1, 77, 768), function(Op.GELU)),
    "hardswish": on((1, 56, 56, 24), function(Op.HARD_SWISH)),
    "leakyrelu": on((1, 52, 52, 64), function(Op.LEAKY_RELU)),
    "swish": on((1, 45, 45, 72), Network.swish),
    "addc3": on((1, 160, 160, 3), lambda net, x: net.add(x, net.near(0, 3))),
    "addplane": on((1, 6, 100, 100), lambda net, x: net.add(x, net.near(0, 1, 1, 100, 100))),
    "mulc100": on((1, 28, 28, 100), lambda net, x: net.mul(x, net.near(1, 100))),
    "mulpixel": on((1, 56, 56, 24), lambda net, x: net.mul(x, net.near(1, 1, 56, 56, 1))),
}
MOVES = {
    "tonchw": on((1, 40, 40, 96), transpose(0, 3, 1, 2)),
    "tonchwc3": on((1, 192, 256, 3), transpose(0, 3, 1, 2)),
    "tonhwcc21": on((1, 21, 65, 65), transpose(0, 2, 3, 1)),
    "toheads": on((1, 197, 12, 32), transpose(0, 2, 1, 3)),
    "transpose": on((300, 500), transpose(1, 0)),
    "shuffle": on((1, 28, 28, 116), channel_shuffle),
    "concatc24": on((1, 60, 60, 24), lambda net, x: net.concat(x, x, x)),
    "concatc3": on((1, 120, 120, 3), lambda net, x: net.concat(x, x)),
    "padimage": on((1, 75, 75, 24), lambda net, x: net.pad(x, (0, 0), (1, 2), (1, 2), (0, 0))),
    "padchannels": on((1, 64, 64, 21), lambda net, x: net.pad(x, (0, 0), (0, 0), (0, 0), (0, 11))),
}
CONVOLUTIONS = {
    "stem7": on((1, 128, 128, 3), lambda net, x: net.conv(x, 24, (7, 7), 2)),
    "patches": on((1, 128, 128, 3), lambda net, x: net.conv(x, 96, (16, 16), 16, LINEAR)),
    "strided": on((1, 45, 45, 24), lambda net, x: net.conv(x, 100, (3, 3), 2)),
    "convto3": on((1, 64, 64, 32), lambda net, x: net.conv(x, 3, (3, 3), activation=LINEAR)),
    "pointwisec21": on((1, 45, 45, 100), lambda net, x: net.conv(x, 21, activation=LINEAR)),
    "dilated": on((1, 30, 40, 48), lambda net, x: net.conv(x, 48, (3, 3), dilation=4)),
    "groups4": on((1, 30, 30, 96), lambda net, x: net.conv(x, 96, (3, 3), groups=4)),
    "groups24": on((1, 20, 20, 192), lambda net, x: net.conv(x, 192, (3, 3), groups=24)),
    "depthwise7c100": on((1, 28, 28, 100), lambda net, x: net.depthwise(x, (7, 7))),
    "depthwise5c24": on((1, 75, 75, 24), lambda net, x: net.depthwise(x, (5, 5), 2)),
    "depthwisedilated": on((1, 33, 33, 144), lambda net, x: net.depthwise(x, dilation=3)),
    "multiplier2": on((1, 40, 40, 24), lambda net, x: net.depthwise(x, multiplier=2)),
    "multiplier8c3": on((1, 96, 96, 3), lambda net, x: net.depthwise(x, (5, 5), 2, multiplier=8)),
    "deconv2": on((1, 24, 24, 64), lambda net, x: net.transposed_conv(x, 32, 2, 2)),
    "deconv4c21": on((1, 20, 20, 48), lambda net, x: net.transposed_conv(x, 21, 4, 2)),
    "conv1d": on((1, 1, 400, 40), lambda net, x: net.conv(x, 100, (1, 5))),
    "conv1dc1": on((1, 1, 8000, 1), lambda net, x: net.conv(x, 64, (1, 10), 5)),
    "depthwise1d": on((1, 1, 250, 144), lambda net, x: net.depthwise(x, (1, 31))),
}
PRODUCTS = {
    **{f"rows{n}": on((n, 768), lambda net, x: net.dense(x, 1000)) for n in (1, 2, 5, 8, 16)},
    "rows3small": on((3, 250), lambda net, x: net.dense(x, 300)),
}
LAYERS = POOLS | RESIZES | ROWS | ELEMENTS | MOVES | CONVOLUTIONS | PRODUCTS
