"""Operators with windows, and those that resample images."""

import numpy as np
from drafts import Draft, Known, ints, recipe


def window(r, axes, dilates=True, auto_pads=True):
    """The attributes, and extents that have room for a window."""
    kernel = r.numbers(axes, 1, 4)
    dilations = r.numbers(axes, 1, 3) if dilates and r.flag() else None
    attributes = {"kernel_shape": kernel, "strides": r.maybe(r.numbers(axes, 1, 3))}
    if auto_pads and not dilations and r.random() < 0.3:
        attributes["auto_pad"] = r.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
        attributes["strides"] = [r.randint(1, k) for k in kernel]
    else:
        attributes["pads"] = r.maybe([r.randint(0, k - 1) for k in kernel * 2])
    spans = [(k - 1) * d + 1 for k, d in zip(kernel, dilations or [1] * axes, strict=True)]
    return attributes | {"dilations": dilations}, [span + r.randint(0, 5) for span in spans]


@recipe("Conv", "ConvTranspose")
def convolution(r, operator):
    axes, groups = r.randint(1, 3), r.choice([1, 1, 2, 3])
    attributes, extents = window(r, axes)
    inputs, outputs = r.numbers(2, 1, 3)
    channels = [groups * outputs, inputs]
    if operator == "ConvTranspose":
        channels = [groups * inputs, outputs]
        strides = attributes["strides"] or [1] * axes
        attributes["output_padding"] = r.maybe([r.randint(0, s - 1) for s in strides])
    elif "pads" in attributes:
        attributes["pads"] = r.maybe(r.numbers(2 * axes, 0, 4))
    x = r.reals([r.randint(1, 2), groups * inputs, *extents])
    weights = r.weights(channels + attributes["kernel_shape"])
    operands = [x, weights, r.maybe(r.weights([groups * outputs]))]
    return Draft(operator, operands, attributes | {"group": groups}, r.choice([7, 11, 22]))


@recipe("MaxPool", "AveragePool", "LpPool")
def pool(r, operator):
    opset = r.choice([8, 19, 19, 22])
    attributes, extents = window(r, r.randint(1, 3), dilates=opset > 8)
    attributes["ceil_mode"] = r.maybe(1) if opset > 8 else None
    draft = Draft(operator, [r.reals([*r.numbers(2, 1, 3), *extents])], attributes, opset)
    if operator == "MaxPool":
        draft.outputs, attributes["storage_order"] = r.randint(1, 2), r.flag()
        if opset > 8:
            draft.operands = [r.data(draft.operands[0].shape, "f4 f8 i1 u1")]
    elif operator == "LpPool":
        attributes["p"] = r.randint(1, 3)
    elif not (attributes["ceil_mode"] and attributes["dilations"]):
        attributes["count_include_pad"] = r.flag()
    return draft


@recipe("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool")
def global_pool(r, operator):
    return Draft(operator, [r.reals(r.shape(3, 5))])


@recipe("MaxRoiPool", "RoiAlign")
def regions(r, operator):
    x, count = r.reals([2, 3, *r.numbers(2, 1, 9)]), r.randint(1, 4)
    corners = np.sort(r.reals([count, 2, 2], -3, 14), 1).reshape(count, 4)
    images, bins = r.integers([count], 0, 1), r.numbers(2, 1, 4)
    attributes = {"spatial_scale": r.choice([1.0, 0.5, 0.75])}
    if operator == "MaxRoiPool":
        boxes = np.hstack([images[:, None].astype(np.float32), corners])
        return Draft(operator, [x, boxes], attributes | {"pooled_shape": bins})
    opset = r.choice([10, 16])
    attributes |= {"output_height": bins[0], "output_width": bins[1]}
    attributes |= {"sampling_ratio": r.randint(1, 3), "mode": r.choice(["avg", "max"])}
    if opset == 16:
        attributes["coordinate_transformation_mode"] = r.choice(["half_pixel", "output_half_pixel"])
    return Draft(operator, [x, corners, images], attributes, opset)


@recipe("Col2Im", "DeformConv")
def of_all_windows(r, operator):
    attributes, extents = window(r, 2, auto_pads=False)
    kernel, pads = attributes.pop("kernel_shape"), attributes["pads"] or [0] * 4
    spans = (np.array(kernel) - 1) * (attributes["dilations"] or 1) + 1
    counts = (np.add(extents, pads[:2]) + pads[2:] - spans) // (attributes["strides"] or 1) + 1
    taps = kernel[0] * kernel[1]
    if operator == "Col2Im":
        x = r.reals([2, 3 * taps, counts.prod()])
        return Draft(operator, [x, ints(*extents), ints(*kernel)], attributes)
    groups, offset_groups = r.choice([1, 2]), r.choice([1, 2, 4])
    operands = [r.reals([2, 4, *extents]), r.weights([6, 4 // groups, *kernel])]
    operands += [r.reals([2, offset_groups * taps * 2, *counts]), r.maybe(r.weights([6]))]
    operands += [r.maybe(r.reals([2, offset_groups * taps, *counts], 0, 1))]
    return Draft(operator, operands, attributes | {"group": groups, "offset_group": offset_groups})


TRANSFORMS = "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric"


@recipe("Resize")
def resize(r, operator):
    mode = r.choice(["nearest", "linear", "cubic"])
    extents = r.numbers(2 if mode == "cubic" else r.randint(2, 3), 1, 12)
    attributes = {"mode": mode, "coordinate_transformation_mode": r.choice(TRANSFORMS.split())}
    attributes["nearest_mode"] = r.choice(
        ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
    )
    if mode == "cubic":
        attributes |= {"cubic_coeff_a": r.choice([-0.5, -0.75]), "exclude_outside": r.flag()}
    x = r.data([2, 3, *extents], "f4 f4 u1 i1 i4" if mode == "nearest" else "f4")
    sizes = r.numbers(len(extents), 1, 20)
    if r.random() < 0.15 and mode != "nearest":
        attributes |= {
            "coordinate_transformation_mode": "tf_crop_and_resize",
            "extrapolation_value": 7.0,
        }
        low, high = r.reals([len(extents)], -0.2, 0.4), r.reals([len(extents)], 0.6, 1.2)
        region = Known(np.float32([0, 0, *low, 1, 1, *high]))
        sizes = [size + (size == old) for size, old in zip(sizes, extents, strict=True)]
        return Draft(operator, [x, region, None, ints(2, 3, *sizes)], attributes)
    if mode != "nearest" and r.random() < 0.3:
        attributes["antialias"] = 1
    if r.flag():
        return Draft(operator, [x, None, None, ints(2, 3, *sizes)], attributes)
    scales = [r.choice([1, 2, 3, 1.5, 2.5, 1.7] + [0.5, 0.6, 0.7] * (n > 1)) for n in extents]
    return Draft(operator, [x, None, Known(np.float32([1, 1, *scales]))], attributes)


@recipe("Upsample")
def upsample(r, operator):
    opset, attributes = r.choice([7, 9, 10]), {"mode": r.choice(["nearest", "linear"])}
    scales = [1.0, 1.0, *r.choices([1.0, 2.0, 3.0, 1.5] + [0.5, 0.75] * (opset == 10), k=2)]
    x = r.reals([1, 2, *r.numbers(2, 2, 7)])
    if opset == 7:
        return Draft(operator, [x], attributes | {"scales": scales}, opset)
    return Draft(
        "Resize" if opset == 10 else operator, [x, Known(np.float32(scales))], attributes, opset
    )


@recipe("GridSample")
def grid_sample(r, operator):
    axes = r.randint(2, 3)
    attributes = {
        "mode": r.choice(["linear", "nearest", "cubic"][: 5 - axes]),
        "align_corners": r.flag(),
    }
    attributes["padding_mode"] = r.choice(["zeros", "border", "reflection"])
    grid = r.reals([2, *r.numbers(axes, 1, 4), axes], -2.5, 2.5)
    return Draft(operator, [r.reals([2, 3, *r.numbers(axes, 2, 6)]), grid], attributes)


@recipe("AffineGrid")
def affine_grid(r, operator):
    axes = r.randint(2, 3)
    operands = [r.reals([2, axes, axes + 1]), ints(2, 3, *r.numbers(axes, 2, 6))]
    return Draft(operator, operands, {"align_corners": r.flag()})


@recipe("DepthToSpace", "SpaceToDepth")
def blocks(r, operator):
    size, (channels, height, width) = r.randint(1, 3), r.numbers(3, 1, 3)
    if operator == "SpaceToDepth":
        return Draft(
            operator, [r.reals([2, channels, height * size, width * size])], {"blocksize": size}
        )
    attributes = {"blocksize": size, "mode": r.choice(["DCR", "CRD"])}
    return Draft(operator, [r.reals([2, channels * size**2, height, width])], attributes)


@recipe("BatchNormalization", "InstanceNormalization", "GroupNormalization", "LRN")
def over_channels(r, operator):
    groups = r.randint(1, 3)
    x = r.reals([2, groups * r.randint(1, 3), *r.shape(2 if operator == "LRN" else 1, 2)])
    if operator == "LRN":
        return Draft(
            operator, [x], {"size": r.choice([1, 3, 5]), "alpha": 0.3, "beta": r.maybe(0.5)}
        )
    vectors = [Known(r.reals([x.shape[1]], 0.5, 2)) for _ in range(4)]
    attributes = {"epsilon": r.choice([0.01, 0.1])}
    if operator == "GroupNormalization":
        return Draft(operator, [x, *vectors[:2]], attributes | {"num_groups": groups})
    count = 4 if operator == "BatchNormalization" else 2
    return Draft(operator, [x, *vectors[:count]], attributes, r.choice([7, 9, 15]))
