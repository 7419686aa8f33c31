"""Small int8 networks with seeded weights, as TOSA text."""

import numpy as np


def tensor(shape, elem):
    return "tensor<" + "".join(f"{extent}x" for extent in shape) + elem + ">"


class Network:
    """Each layer takes and gives a (name, shape) pair."""

    def __init__(self, shape):
        self.lines = []
        self.random = np.random.default_rng(0)
        self.input = ("%arg0", shape)

    def op(self, text):
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def constant(self, values, elem):
        kind = tensor(np.shape(values), elem)
        data = np.asarray(values, f"<i{int(elem[1:]) // 8}").tobytes().hex()
        return self.op(
            f'"tosa.const"() <{{values = dense<"0x{data}"> : {kind}}}> : () -> {kind}'
        ), kind

    def apply(self, name, operands, attrs, result):
        names, kinds = (", ".join(column) for column in zip(*operands, strict=True))
        return self.op(f"tosa.{name} {names} {{{attrs}}} : ({kinds}) -> {result}")

    def rescale(self, name, shape, source, result, shift, per_channel=True):
        multipliers = self.random.integers(1 << 30, 1 << 31, shape[-1] if per_channel else 1)
        operands = [
            (name, tensor(shape, source)),
            self.constant(multipliers, "i32"),
            self.constant([shift] * len(multipliers), "i8"),
            self.constant([0], source),
            self.constant([-3 if result == "i8" else 0], result),
        ]
        attrs = (
            "input_unsigned = false, output_unsigned = false, "
            f"per_channel = {str(per_channel).lower()}, "
            "rounding_mode = DOUBLE_ROUND, scale32 = true"
        )
        return self.apply("rescale", operands, attrs, tensor(shape, result)), shape

    def conv(self, source, channels, kernel=3, depthwise=False, stride=1):
        name, shape = source
        taps = (kernel, kernel, channels, 1) if depthwise else (channels, kernel, kernel, shape[-1])
        operands = [
            (name, tensor(shape, "i8")),
            self.constant(self.random.integers(-127, 128, taps), "i8"),
            self.constant(self.random.integers(-999, 999, channels), "i32"),
            self.constant([-3], "i8"),
            self.constant([0], "i8"),
        ]
        pads = ", ".join([str(kernel // 2)] * 4)
        attrs = (
            f"acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: {pads}>, "
            f"stride = array<i64: {stride}, {stride}>"
        )
        result = (shape[0], *((extent - 1) // stride + 1 for extent in shape[1:3]), channels)
        op = "depthwise_conv2d" if depthwise else "conv2d"
        sums = self.apply(op, operands, attrs, tensor(result, "i32"))
        return self.rescale(sums, result, "i32", "i8", 40)

    def add(self, a, b, per_channel=True):
        kind = tensor(a[1], "i32")
        wide = [(self.rescale(*side, "i8", "i32", 12, per_channel)[0], kind) for side in (a, b)]
        return self.rescale(self.apply("add", wide, "", kind), a[1], "i32", "i8", 50, per_channel)

    def save(self, folder, result):
        """Writes model.mlir and an input, x.npy."""
        kind = tensor(result[1], "i8")
        head = f"func.func @main(%arg0: {tensor(self.input[1], 'i8')}) -> {kind} {{"
        text = "\n".join([head, *self.lines, f"return {result[0]} : {kind}", "}"])
        (folder / "model.mlir").write_text(text)
        np.save(folder / "x.npy", self.random.integers(-128, 128, self.input[1], np.int8))


def save_residual_block(folder):
    """Its inner tensors take 16 KiB each."""
    net = Network((1, 32, 32, 3))
    stem = net.conv(net.input, 16)
    branch = net.conv(net.conv(stem, 16, depthwise=True), 16)
    net.save(folder, net.conv(net.add(stem, branch), 2, kernel=1))
