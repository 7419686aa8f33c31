"""Write whistle.tflite and frames.bin into a folder: make_model.py FOLDER.

The weights are set by design, not trained. The "word" is three rising tones.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[3] / "test/e2e"))
from tflite_writer import Model  # type: ignore[import-not-found]

BANDS, WINDOW = 8, 16
TONES, TONE_FRAMES = (1, 3, 5), 4
LOUDNESS = {"scale": 1 / 64}
STRIDES = {"padding": "VALID", "stride_w": 1, "stride_h": 1}


def whistle_detector() -> bytes:
    model = Model()
    g = model.main
    frames = g.input([1, WINDOW, 1, BANDS], "i8", name="frames", **LOUDNESS)

    mean = g.constant(np.ones((1, TONE_FRAMES, 1, BANDS)), "i8", scale=1 / TONE_FRAMES)
    tones = g.tensor([1, WINDOW - TONE_FRAMES + 1, 1, BANDS], "i8", **LOUDNESS)
    options = {"depth_multiplier": 1, "dilation_w_factor": 1, "dilation_h_factor": 1}
    g.op("DEPTHWISE_CONV_2D", [frames, mean, None], tones, **STRIDES, **options)

    templates = np.zeros((2, len(TONES), 1, BANDS))
    templates[1, range(len(TONES)), 0, TONES] = 1
    threshold = g.constant([160, 0], scale=1 / 64)
    places = WINDOW - len(TONES) * TONE_FRAMES + 1
    matches = g.tensor([1, places, 1, 2], "i8", scale=1 / 16)
    options = {"dilation_w_factor": 1, "dilation_h_factor": TONE_FRAMES}
    operands = [tones, g.constant(templates, "i8", scale=1.0), threshold]
    g.op("CONV_2D", operands, matches, **STRIDES, **options)

    best = g.like(matches, [1, 1, 1, 2])
    g.op("MAX_POOL_2D", [matches], best, filter_width=1, filter_height=places, **STRIDES)
    scores = g.tensor([1, 1, 1, 2], "i8", name="scores", scale=1 / 256, zero_point=-128)
    g.outputs = [g.op("SOFTMAX", [best], scores, beta=4.0)]
    return bytes(model)


def recording() -> bytes:
    """Return noise, with the tones falling from frame 10 and rising from frame 40."""
    frames = (np.arange(80 * BANDS) ** 2 % 11).reshape(-1, BANDS)
    for start, tones in ((10, TONES[::-1]), (40, TONES)):
        frames[range(start, start + len(tones) * TONE_FRAMES), np.repeat(tones, TONE_FRAMES)] = 64
    return frames.astype(np.int8).tobytes()


if __name__ == "__main__":
    (Path(sys.argv[1]) / "whistle.tflite").write_bytes(whistle_detector())
    (Path(sys.argv[1]) / "frames.bin").write_bytes(recording())
