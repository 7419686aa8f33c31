"""Recurrent layers, variables and control flow. Models with state are called several times."""

import numpy as np
from draft import LITERT, REAL, layer


def state(d, shape, type, **quantization):
    d.calls = 4
    return d.graph.tensor(shape, type, is_variable=True, **quantization)


@layer("UNIDIRECTIONAL_SEQUENCE_LSTM", REAL, ranks=(3,))
def lstm(d, name, x):
    time_major, units = d.chance(0.3), d.channels()
    batch, depth = x.shape[time_major], x.shape[2]
    type, bias_type = {"f32": ("f32", "f32"), "i8": ("i8", "i32"), "i16": ("i8", "i64")}[x.type]
    gain = d.around(3, 3)
    forward = [d.weights([units, depth], type, gain / d.reach(x) / depth**0.5) for _ in range(4)]
    recurrent = [d.weights([units, units], type, gain / units**0.5) for _ in range(4)]
    biases = [d.bias(units, bias_type, x, weights, 4) for weights in forward]
    y = d.result([*x.shape[:2], units], x.type, 1)
    hidden = state(d, [batch, units], x.type, scale=y.scale, zero_point=y.zero_point)
    if x.type == "f32":
        cell = state(d, [batch, units], "f32")
    else:
        cell = state(d, [batch, units], "i16", scale=2.0 ** d.between(-15, -9))
    inputs = [x, *forward, *recurrent, *[None] * 3, *biases, None, None, hidden, cell, *[None] * 4]
    clip = d.pick(0.0, 10.0, d.around(1, 2))
    return d.op(name, inputs, y, activation="TANH", cell_clip=clip, time_major=time_major)


@layer("UNIDIRECTIONAL_SEQUENCE_LSTM", "f32", ranks=(3,), oracle=LITERT)
def lstm_variant(d, name, x):
    """With coupled gates, peepholes, a projection or layer normalization, which TFLM lacks."""
    time_major, units, is_coupled = d.chance(0.3), d.between(4, 12), d.chance(0.3)
    batch, depth = x.shape[time_major], x.shape[2]
    width = d.extent() if d.chance() else None

    def gates(*shape, count=4, chance=1):
        first = count if not d.chance(chance) else int(is_coupled)
        reach = 1 if len(shape) == 1 else shape[-1] ** -0.5
        return [None] * first + [d.weights(shape, "f32", reach) for _ in range(first, count)]

    inputs = [x, *gates(units, depth), *gates(units, width or units)]
    inputs += [*gates(units, count=3, chance=0.5), *gates(units)]
    inputs += [width and d.weights([width, units], "f32", units**-0.5)]
    inputs += [d.weights([width], "f32", 1) if width and d.chance() else None]
    inputs += [state(d, [batch, width or units], "f32"), state(d, [batch, units], "f32")]
    inputs += gates(units, chance=0.3)
    options = {"cell_clip": d.pick(0.0, 1.5), "proj_clip": d.pick(0.0, 0.5)}
    options |= {"activation": d.pick("TANH", "TANH", "RELU_N1_TO_1"), "time_major": time_major}
    y = d.result([*x.shape[:2], width or units], "f32", 1)
    return d.op(name, inputs[: 24 if inputs[-1] else d.pick(20, 24)], y, **options)


@layer("SVDF", "f32 i8", ranks=(2,))
@layer("SVDF", "f32", ranks=(2,), oracle=LITERT)
def svdf(d, name, x):
    """TFLM crashes without a bias."""
    (batch, depth), rank, units, memory = x.shape, d.between(1, 3), d.channels(), d.between(1, 6)
    type = "f32" if x.type == "f32" else d.pick("i8", "i16")
    feature = d.weights([rank * units, depth], x.type, depth**-0.5)
    time = d.weights([rank * units, memory], type, (memory * rank) ** -0.5)
    past = d.result([batch, memory * rank * units], type, d.reach(x) * (16 if type == "i16" else 1))
    past.is_variable, d.calls = True, 8
    bias = d.bias(units, "f32" if type == "f32" else "i32", past, time, d.reach(x))
    inputs = [x, feature, time, None if d.oracle == LITERT else bias, past]
    y = d.result([batch, units], x.type, d.reach(x))
    return d.op(name, inputs, y, rank=rank, activation=d.activation())


@layer("CIRCULAR_BUFFER", "i8", ranks=(4,), is_first=True)
def circular_buffer(d, name, x):
    """It runs in each call: after an early end, TFLM's outputs have no meaning."""
    x.shape = (1, 1, *x.shape[2:])
    y = d.like(x, [1, d.between(1, 6), *x.shape[2:]])
    y.is_variable, d.calls = True, 8
    return d.op(name, [x], y, cycles_max=1)


def in_graph(d, name, inputs, draw):
    """A subgraph whose inputs are like the given tensors. `draw` returns its outputs."""
    outer, d.graph = d.graph, d.model.graph(name)
    d.graph.inputs = [d.like(tensor) for tensor in inputs]
    d.graph.outputs = draw(*d.graph.inputs)
    inner, d.graph = d.graph, outer
    return inner.index


def handle(d, variable):
    resource = d.graph.tensor([], "resource")
    return d.op("VAR_HANDLE", [], resource, container="", shared_name=variable)


def changed(d, x):
    """Some arithmetic whose result is like its operand."""
    other = d.feed(d.like(x, x.shape[-1:]), constant=True)
    return d.op(d.pick("ADD", "SUB", "MAXIMUM"), [x, other], d.like(x))


@layer("READ_VARIABLE", REAL + " i32")
def delay_line(d, name, x):
    """The input, after as many of the earlier ones as a resource variable holds."""
    d.calls, variable = 4, f"past{len(d.graph.tensors)}"
    past = d.like(x, [d.between(1, 5), *x.shape[1:]])

    def initialize():
        d.op("ASSIGN_VARIABLE", [handle(d, variable), d.feed(d.like(past), constant=True)], [])
        return []

    if d.chance(0.7):
        d.op("CALL_ONCE", [], [], init_subgraph_index=in_graph(d, "init", [], initialize))
    resource = handle(d, variable)
    y = d.like(x, [past.shape[0] + x.shape[0], *x.shape[1:]])
    d.op("CONCATENATION", [d.op(name, [resource], past), x], y, axis=0)
    start = d.integers([x.shape[0]] + [0] * (len(x.shape) - 1))
    newest = d.op("SLICE", [y, start, d.integers(past.shape)], d.like(past))
    d.op("ASSIGN_VARIABLE", [resource, newest], [])
    return y


@layer("IF", REAL + " i32")
def conditional(d, name, x):
    d.calls = 4
    condition = d.feed(d.result(d.pick([], [1]), "bool"), constant=d.chance(0.2))
    first = in_graph(d, "then", [x], lambda x: [changed(d, x)])
    second = in_graph(d, "else", [x], lambda x: [changed(d, changed(d, x))])
    options = {"then_subgraph_index": first, "else_subgraph_index": second}
    return d.op(name, [condition, x], d.like(x), **options)


def counted_loop(d, limit, carried, step):
    """Runs step(count, *carried) while the count is below the limit. Returns what it carried."""

    def test(count, limit, *_):
        return [d.op("LESS", [count, limit], d.result([], "bool"))]

    def body(count, limit, *carried):
        return [d.op("ADD", [count, d.integers(1)], d.like(count)), limit, *step(count, *carried)]

    inputs = [d.integers(0), limit, *carried]
    options = {"cond_subgraph_index": in_graph(d, "test", inputs, test)}
    options["body_subgraph_index"] = in_graph(d, "body", inputs, body)
    return d.op("WHILE", inputs, [d.like(tensor) for tensor in inputs], **options)[2:]


@layer("WHILE", REAL + " i32")
def loop(d, name, x):
    limit = d.feed(d.result([], "i32"), (0, 4))
    return counted_loop(d, limit, [x], lambda count, x: [changed(d, x)])[0]


def set_item(d, items, index, item):
    """As TensorFlow's converter writes TensorListSetItem: two slices of changing size."""
    rest = len(item.shape)

    def vector(first, fill):
        first = d.op("RESHAPE", [first, d.integers([1])], d.result([1], "i32"))
        inputs = [first, d.integers([fill] * rest)]
        return d.op("CONCATENATION", inputs, d.result([rest + 1], "i32"), axis=0)

    def part(start, size):
        tensor = d.like(items, [1, *item.shape])
        tensor.signature = [-1, *item.shape]
        return d.op("SLICE", [items, start, size], tensor)

    following = d.op("ADD", [index, d.integers(1)], d.like(index))
    before = part(d.integers([0] * (rest + 1)), vector(index, -1))
    after = part(vector(following, 0), d.integers([-1] * (rest + 1)))
    row = d.op("RESHAPE", [item, d.integers([1, *item.shape])], d.like(item, [1, *item.shape]))
    return d.op("CONCATENATION", [before, row, after], d.like(items), axis=0)


@layer("WHILE", "f32", ranks=(2, 3), oracle=LITERT)
def scan(d, name, x):
    """A recurrence over the first axis that keeps every step, like Keras's."""

    def step(count, x, items, last):
        row = d.op("GATHER", [x, count], d.like(last), axis=0)
        last = d.op("TANH", [d.op("ADD", [row, last], d.like(last))], d.like(last))
        return [x, set_item(d, items, count, last), last]

    starts = [d.graph.constant(np.zeros(shape), "f32") for shape in (x.shape, x.shape[1:])]
    return counted_loop(d, d.integers(x.shape[0]), [x, *starts], step)[1]
