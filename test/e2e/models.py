"""Small integer networks with seeded weights, as TOSA text."""

import numpy as np


def tensor(shape, elem):
    return "tensor<" + "".join(f"{extent}x" for extent in shape) + elem + ">"


class Network:
    """Each layer takes and gives a (name, shape) pair."""

    def __init__(self, shape, activations="i8", weights="i8", rounding="DOUBLE_ROUND"):
        self.activations, self.weights, self.rounding = activations, weights, rounding
        self.lines = []
        self.random = np.random.default_rng(0)
        self.input = ("%arg0", shape)

    def op(self, text):
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def constant(self, values, elem):
        kind = tensor(np.shape(values), elem)
        if elem in ("i4", "i48"):
            data = np.asarray(values).tolist()
        else:
            data = '"0x' + np.asarray(values, f"<i{int(elem[1:]) // 8}").tobytes().hex() + '"'
        return self.op(f'"tosa.const"() <{{values = dense<{data}> : {kind}}}> : () -> {kind}'), kind

    def apply(self, name, operands, attrs, result):
        names, kinds = (", ".join(column) for column in zip(*operands, strict=True))
        return self.op(f"tosa.{name} {names} {{{attrs}}} : ({kinds}) -> {result}")

    def rescale(self, name, shape, source, result, shift, per_channel=True):
        multipliers = self.random.integers(1 << 30, 1 << 31, shape[-1] if per_channel else 1)
        shifts = np.full(len(multipliers), shift)
        if self.rounding == "SINGLE_ROUND":
            shifts[::2] += 1
        is_32 = source != "i48"
        operands = [
            (name, tensor(shape, source)),
            self.constant(multipliers, "i32") if is_32 else self.constant(multipliers >> 16, "i16"),
            self.constant(shifts if is_32 else shifts - 16, "i8"),
            self.constant([0], source),
            self.constant([-3 if result == "i8" else 0], result),
        ]
        attrs = (
            "input_unsigned = false, output_unsigned = false, "
            f"per_channel = {str(per_channel).lower()}, "
            f"rounding_mode = {self.rounding}, scale32 = {str(is_32).lower()}"
        )
        return self.apply("rescale", operands, attrs, tensor(shape, result)), shape

    def conv(self, source, channels, kernel=3, depthwise=False, stride=1, weights=None):
        name, shape = source
        taps = (kernel, kernel, channels, 1) if depthwise else (channels, kernel, kernel, shape[-1])
        is_wide = self.activations == "i16"
        acc = "i48" if is_wide else "i32"
        low, high, shift = (-8, 8, 36) if self.weights == "i4" else (-127, 128, 40)
        if weights is None:
            weights = self.random.integers(low, high, taps)
        else:
            shift = int(np.abs(weights[0]).sum()).bit_length() + 30
        operands = [
            (name, tensor(shape, self.activations)),
            self.constant(weights, self.weights),
            self.constant(self.random.integers(-999, 999, channels), acc),
            self.constant([0 if is_wide else -3], self.activations),
            self.constant([0], self.weights),
        ]
        pads = ", ".join([str(kernel // 2)] * 4)
        attrs = (
            f"acc_type = {acc}, dilation = array<i64: 1, 1>, pad = array<i64: {pads}>, "
            f"stride = array<i64: {stride}, {stride}>"
        )
        result = (shape[0], *((extent - 1) // stride + 1 for extent in shape[1:3]), channels)
        op = "depthwise_conv2d" if depthwise else "conv2d"
        sums = self.apply(op, operands, attrs, tensor(result, acc))
        return self.rescale(sums, result, acc, self.activations, shift)

    def add(self, a, b, per_channel=True):
        kind = tensor(a[1], "i32")
        wide = [(self.rescale(*side, "i8", "i32", 12, per_channel)[0], kind) for side in (a, b)]
        return self.rescale(self.apply("add", wide, "", kind), a[1], "i32", "i8", 50, per_channel)

    def swish(self, source):
        name, shape = source
        kind = tensor(shape, "i8")
        sigmoid = 255 / (1 + np.exp(np.linspace(6, -6, 256))) - 128
        gate = self.apply("table", [(name, kind), self.constant(sigmoid, "i8")], "", kind)
        wide = tensor(shape, "i32")
        sides = [(self.rescale(x, shape, "i8", "i32", 30, False)[0], wide) for x in (name, gate)]
        product = self.apply("mul", [*sides, self.constant([0], "i8")], "", wide)
        return self.rescale(product, shape, "i32", "i8", 39, False)

    def average(self, source, rows, columns, zero_point):
        """Windows of every size up to rows x columns, over the border."""
        name, shape = source
        result = (shape[0], shape[1] + rows - 1, shape[2] + columns - 1, shape[3])
        attrs = (
            f"acc_type = i32, kernel = array<i64: {rows}, {columns}>, stride = array<i64: 1, 1>, "
            f"pad = array<i64: {rows - 1}, {rows - 1}, {columns - 1}, {columns - 1}>"
        )
        points = [self.constant([zero_point], "i8")] * 2
        operands = [(name, tensor(shape, "i8")), *points]
        return self.apply("avg_pool2d", operands, attrs, tensor(result, "i8")), result

    def upsample(self, source, channels):
        """A 3x3 transposed convolution with strides of 2."""
        name, shape = source
        operands = [
            (name, tensor(shape, "i8")),
            self.constant(self.random.integers(-127, 128, (channels, 3, 3, shape[-1])), "i8"),
            self.constant(self.random.integers(-999, 999, channels), "i32"),
            self.constant([-3], "i8"),
            self.constant([0], "i8"),
        ]
        attrs = "acc_type = i32, out_pad = array<i64: 0, -1, 0, -1>, stride = array<i64: 2, 2>"
        result = (shape[0], 2 * shape[1], 2 * shape[2], channels)
        sums = self.apply("transpose_conv2d", operands, attrs, tensor(result, "i32"))
        return self.rescale(sums, result, "i32", "i8", 40)

    def save(self, folder, result):
        """Writes model.mlir and an input, x.npy."""
        kind = tensor(result[1], self.activations)
        head = f"func.func @main(%arg0: {tensor(self.input[1], self.activations)}) -> {kind} {{"
        text = "\n".join([head, *self.lines, f"return {result[0]} : {kind}", "}"])
        (folder / "model.mlir").write_text(text)
        limits = np.iinfo(f"int{self.activations[1:]}")
        x = self.random.integers(limits.min, limits.max + 1, self.input[1], limits.dtype)
        np.save(folder / "x.npy", x)


def save_residual_block(folder):
    """Its inner tensors take 16 KiB each."""
    net = Network((1, 32, 32, 3))
    stem = net.conv(net.input, 16)
    branch = net.conv(net.conv(stem, 16, depthwise=True), 16)
    net.save(folder, net.conv(net.add(stem, branch), 2, kernel=1))
