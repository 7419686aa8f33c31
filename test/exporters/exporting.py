"""What the export scripts share. Each is run as `python export_NAME.py FOLDER NETWORK_KIND...`
and makes one folder for each case: the model, in0.npy, and the framework's result as out0.npy."""

import sys
import traceback
from collections.abc import Callable
from pathlib import Path


def export_all(export: Callable[[str, str, Path], None]) -> None:
    """Call export(network, kind, folder) for each case, leaving any failure in its error.txt."""
    for case in sys.argv[2:]:
        folder = Path(sys.argv[1]) / case
        folder.mkdir(parents=True, exist_ok=True)
        network, _, kind = case.rpartition("_")
        try:
            export(network, kind, folder)
        except Exception:  # One refusal by the exporter must not hide the other cases.
            (folder / "error.txt").write_text(traceback.format_exc())
