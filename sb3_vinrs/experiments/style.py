"""The look that all figures share."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999"]
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # A "$" in a user's name for a task is a dollar sign.
}


@contextmanager
def panels(path: Path, count: int, size: tuple[float, float] = (3.4, 2.6)) -> Iterator[tuple[Figure, list]]:
    """A figure with ``count`` axes, saved on exit as PNG and PDF."""
    columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
    rows = math.ceil(count / columns)
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(max(size[0] * columns, 4.6), size[1] * rows + 0.4), layout="constrained")
        yield figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
        figure.savefig(path.with_suffix(".png"), dpi=160)
        figure.savefig(path.with_suffix(".pdf"))
