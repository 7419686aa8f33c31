"""Run a flatbuffer on Arm's reference model: `python reference_model.py MODEL IN.npy OUT.npy`."""

import sys
from pathlib import Path

import numpy as np
import tosa_reference_model

model, x, result = sys.argv[1:]
(y,), status = tosa_reference_model.run(Path(model).read_bytes(), [np.load(x)])
if status != tosa_reference_model.GraphStatus.TOSA_VALID:
    sys.exit(f"the reference model answers {status}")
np.save(result, y)
