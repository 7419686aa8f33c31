"""Top-k, the suppression of overlapping boxes, and Fourier transforms."""

import numpy as np
from draft import LITERT, MICRO, layer


@layer("TOPK_V2", "f32 i8 u8 i16 i32", oracle=LITERT, is_first=True)
def top_k(d, name, x):
    k = d.between(1, x.shape[-1])
    shape = [*x.shape[:-1], k]
    return d.op(name, [x, d.integers(k)], [d.like(x, shape), d.result(shape, "i32")])


@layer("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", "f32", oracle=LITERT, is_first=True)
def suppression(d, name, x):
    count, most = d.between(1, 40), d.between(1, 12)
    x.shape = (count, 4)
    scores = d.feed(d.result([count], "f32"), (0, 1), constant=False)
    # LiteRT leaves the order of equal scores to a heap, and chooses a box of no area again.
    d.distinct |= {x, scores}
    limits = [d.around(0.3, 2), d.pick(-1.0, d.around(0.3, 2))]
    outputs = [d.result([most], "i32"), d.result([], "i32")]
    if name.endswith("V5"):
        limits.append(d.pick(0.0, d.around(0.5, 2)))
        outputs.insert(1, d.result([most], "f32"))
    limits = [d.feed(d.result([], "f32"), (limit, limit), d.chance(0.8)) for limit in limits]
    return d.op(name, [x, scores, d.integers(most), *limits], outputs)


def only_detections(outputs):
    count = int(outputs[3][0])
    return [*(values[:, :count] for values in outputs[:3]), outputs[3]]


@layer("TFLite_Detection_PostProcess", "f32", is_first=True)
@layer("TFLite_Detection_PostProcess", "f32 u8", oracle=LITERT, is_first=True)
def detection(d, name, x):
    count, classes, most = d.between(12, 36), d.between(1, 6), d.between(1, 10)
    is_regular = d.chance()
    # With several classes for a box, TFLM writes beyond its outputs.
    each = 1 if is_regular or d.oracle == MICRO else d.between(1, classes)
    x.shape = (1, count, d.pick(4, 4, 6) if x.type == "f32" else 4)
    scores = d.result([1, count, classes + d.between(0, 1)], x.type, 1)
    d.feed(scores, (0, 1) if x.type == "f32" else None, constant=False)
    anchors = np.hstack([d.random.random((count, 2)), d.random.uniform(0.2, 0.8, (count, 2))])
    if x.type == "f32":
        anchors = d.graph.constant(anchors, "f32")
    else:
        anchors = d.graph.constant(anchors * 250, "u8", scale=1 / 250)
    if d.oracle == LITERT:
        d.distinct.add(scores)
    options = {"max_detections": most, "max_classes_per_detection": each, "num_classes": classes}
    options |= {"use_regular_nms": is_regular, "detections_per_class": d.between(1, 8)}
    options |= {"nms_score_threshold": d.pick(0.5, 0.9, 1e-8)}
    options |= {"nms_iou_threshold": d.around(0.3, 2)}
    options |= {"y_scale": 10.0, "x_scale": d.around(10, 2), "h_scale": 5.0, "w_scale": 6.0}
    shapes = [1, most * each, 4], [1, most * each], [1, most * each], [1]
    if not is_regular:
        d.trim = only_detections
    return d.op(name, [x, scores, anchors], [d.result(s, "f32") for s in shapes], **options)


@layer("RFFT2D", "f32", ranks=(2, 3, 4), oracle=LITERT)
def fourier(d, name, x):
    lengths = [d.pick(1, 1, 2, 4, 8), d.pick(2, 4, 8, 16, 64)]
    shape = [*x.shape[:-2], lengths[0], lengths[1] // 2 + 1]
    spectrum = d.op(name, [x, d.integers(lengths)], d.graph.tensor(shape, "c64"))
    if d.chance():
        shape = [np.prod(shape[:-1]), shape[-1]]
        spectrum = d.op("RESHAPE", [spectrum, d.integers(shape)], d.graph.tensor(shape, "c64"))
    y = d.result(shape, "f32", 8 * d.reach(x))
    return d.op(d.pick("COMPLEX_ABS", "REAL", "IMAG"), [spectrum], y)
