"""Products of matrices, recurrent layers, attention and transforms."""

import numpy as np
from drafts import Draft, Known, recipe


@recipe("MatMul")
def matmul(r, operator):
    batch, (rows, depth, columns) = r.shape(0, 2, 3), r.numbers(3, 1, 6)
    x = r.data(r.choice([[depth], [*r.broadcasting_to(batch), rows, depth]]))
    y = r.data(r.choice([[depth], [*r.broadcasting_to(batch), depth, columns]]), x.dtype.str)
    return Draft(operator, [x, r.choice([y, Known(y)])])


@recipe("Gemm")
def gemm(r, operator):
    rows, depth, columns = r.numbers(3, 1, 6)
    attributes = {
        "transA": r.flag(),
        "transB": r.flag(),
        "alpha": r.maybe(0.5),
        "beta": r.maybe(2.0),
    }
    x = r.reals([rows, depth][:: 1 - 2 * attributes["transA"]])
    y = r.weights([depth, columns][:: 1 - 2 * attributes["transB"]])
    addend = r.weights(r.broadcasting_to([rows, columns]))
    return Draft(operator, [x, y, addend], attributes, r.choice([7, 13]))


@recipe("Einsum")
def einsum(r, operator):
    extents = dict(zip("abcDE", r.numbers(5, 1, 4), strict=True))
    terms = ["".join(r.choices("abcDE", k=r.randint(1, 3))) for _ in range(r.randint(1, 3))]
    batch = r.maybe(r.shape(1, 2, 3))
    dots = "..." if batch else ""
    operands = [r.reals([*(batch or []), *(extents[label] for label in term)]) for term in terms]
    labels = sorted(set("".join(terms)))
    output = "->" + dots + "".join(r.sample(labels, r.randint(0, len(labels))))
    equation = ", ".join(dots + term for term in terms) + r.choice([output, output, ""])
    return Draft(operator, operands, {"equation": equation})


@recipe("Det")
def determinant(r, operator):
    return Draft(operator, [r.reals([*r.shape(0, 2), *[r.randint(1, 5)] * 2], -1, 1)])


PARAMETERS = {"Sigmoid": 0, "Tanh": 0, "Softsign": 0, "Relu": 0, "HardSigmoid": 2, "ScaledTanh": 2}


@recipe("RNN", "GRU", "LSTM")
def recurrent(r, operator):
    gates, functions = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}[operator]
    steps, batch, features, units = r.numbers(4, 1, 4)
    direction = r.choice(["forward", "reverse", "bidirectional"])
    ways = 1 + (direction == "bidirectional")
    attributes = {"direction": direction, "hidden_size": units, "clip": r.maybe(0.8)}
    if r.flag():
        names = r.choices(list(PARAMETERS)[: 4 if operator == "RNN" else 6], k=ways * functions)
        count = sum(PARAMETERS[name] > 0 for name in names)
        attributes |= {"activations": names}
        attributes |= {
            f"activation_{p}": r.reals([count], 0.2, 1).tolist() for p in ("alpha", "beta")
        }
    operands = [r.reals([steps, batch, features])]
    operands += [r.weights([ways, gates * units, n]) for n in (features, units)]
    operands += [r.maybe(r.weights([ways, 2 * gates * units]))]
    operands += [
        r.maybe(r.integers([batch], 1, steps, np.int32)),
        r.maybe(r.reals([ways, batch, units])),
    ]
    if operator == "LSTM":
        operands += [r.maybe(r.reals([ways, batch, units])), r.maybe(r.weights([ways, 3 * units]))]
        attributes["input_forget"] = r.flag()
    elif operator == "GRU":
        attributes["linear_before_reset"] = r.flag()
    return Draft(operator, operands, attributes, r.choice([7, 14]), 2 + (operator == "LSTM"))


@recipe("Attention")
def attention(r, operator):
    batch, shared, queries, keys, past, width = r.numbers(6, 1, 3)
    heads, past = shared * r.randint(1, 2), past * r.flag()
    shapes = [(heads, queries, 4), (shared, keys, 4), (shared, keys, width)]
    attributes = {"is_causal": r.flag(), "scale": r.maybe(0.3), "softcap": r.maybe(1.5)}
    if r.flag():
        operands = [r.reals([batch, *shape]) for shape in shapes]
    else:
        operands = [r.reals([batch, steps, count * n]) for count, steps, n in shapes]
        attributes |= {"q_num_heads": heads, "kv_num_heads": shared}
    mask = r.reals([*r.broadcasting_to([batch, heads]), queries, past + keys])
    operands.append(r.choice([None, mask, (mask > 0) | (np.arange(past + keys) == 0)]))
    operands += [r.reals([batch, shared, past, n]) for n in (4, width) if past]
    return Draft(operator, operands, attributes, 23, 3 if past else 1)


@recipe("RotaryEmbedding")
def rotary_embedding(r, operator):
    batch, heads, steps, pairs = r.numbers(4, 1, 3)
    width = 2 * (pairs + r.flag())
    attributes = {"interleaved": r.flag(), "rotary_embedding_dim": 2 * pairs, "num_heads": heads}
    x = r.reals(r.choice([[batch, heads, steps, width], [batch, steps, heads * width]]))
    positions = r.maybe(r.integers([batch, steps], 0, 4))
    table = [batch, steps, pairs] if positions is None else [5, pairs]
    return Draft(operator, [x, r.weights(table), r.weights(table), positions], attributes, 23)


@recipe("DFT")
def dft(r, operator):
    shape, axis = [2, *r.shape(1, 2), r.randint(1, 2)], 1
    shape[axis] = r.choice([1, 2, 5, 8, 12, 13, 64, 600, 1030])
    is_inverse = r.flag()
    attributes = {"inverse": is_inverse, "onesided": int(shape[-1] == 1 + is_inverse and r.flag())}
    length = r.maybe(Known(np.int64(r.randint(2, 20))))
    x = r.reals(shape, -0.1, 0.1, np.float64 if shape[axis] > 64 else np.float32)
    if r.flag():
        return Draft(operator, [x, length], attributes, 17)
    return Draft(operator, [x, length, Known(np.int64(axis - len(shape)))], attributes, 20)


@recipe("STFT")
def stft(r, operator):
    length, step = r.choice([4, 6, 16, 25]), Known(np.int64(r.randint(1, 9)))
    operands = [
        r.reals([2, length + r.randint(0, 30), 1], -1, 1),
        step,
        r.maybe(r.weights([length])),
    ]
    return Draft(operator, [*operands, Known(np.int64(length))], {"onesided": r.flag()})
