"""The report's plots are SVG that is the same on every run."""

import io
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, ScalarFormatter

from moses_ext.report.tables import Entry

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_LEGEND_COLUMNS = 4


def _line(
    axes: Axes, number: int, x: Sequence[float], y: Sequence[float], label: str | None
) -> None:
    dashes = _DASHES[number // len(_COLOURS) % len(_DASHES)]
    axes.plot(x, y, dashes, color=_COLOURS[number % len(_COLOURS)], linewidth=1.3, label=label)


def _figure(entries: int, height: float) -> Figure:
    return Figure((10, height + 0.2 * (entries // _LEGEND_COLUMNS)), layout="constrained")


def _svg(figure: Figure, name: str) -> str:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(
            handles, labels, loc="outside lower center", ncols=_LEGEND_COLUMNS, frameon=False
        )
    out = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(
            out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return out.getvalue()[out.getvalue().index("<svg") :]


@matplotlib.rc_context(_STYLE)
def sweep_plot(systems: Sequence[Entry]) -> str | None:
    """Plot dev perplexity under each vocabulary, and unknown words, against the size selected."""
    swept = [(n, s) for n, s in enumerate(systems) if s.get("selection", {}).get("sweep")]
    if not swept:
        return None
    figure = _figure(len(swept), 6)
    panels = {name: f"Perplexity, {name} vocabulary" for name in ("intersected", "united", "open")}
    for axes, (key, title) in zip(
        figure.subplots(2, 2).flat, (panels | {"oov_rate": "Unknown words, %"}).items(), strict=True
    ):
        for number, system in swept:
            points = system["selection"]["sweep"]
            x = [point["words"] for point in points]
            y = [point[key] * (100 if key == "oov_rate" else 1) for point in points]
            _line(axes, number, x, y, system["name"])
            if (chosen := system["selection"]["words"]) in x:
                axes.plot(chosen, y[x.index(chosen)], "o", color=axes.lines[-1].get_color())
        axes.set(
            title=title,
            xlabel="words selected",
            xscale="log",
            yscale="log" if key == "open" else "linear",
        )
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        if key == "open":
            axes.yaxis.set_major_formatter(ScalarFormatter())
            axes.yaxis.set_minor_formatter(NullFormatter())
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    return _svg(figure, "sweep")


@matplotlib.rc_context(_STYLE)
def tuning_plot(systems: Sequence[Entry]) -> str | None:
    """Plot each round's BLEU on the tuning set, and the best so far, with a line for each seed."""
    tuned = [(number, system) for number, system in enumerate(systems) if system["tuning"]]
    if not tuned:
        return None
    figure = _figure(len(tuned), 3.4)
    each, best = figure.subplots(1, 2)
    for number, system in tuned:
        for index, run in enumerate(system["tuning"]):
            curve, label = run["curve"], None if index else system["name"]
            _line(each, number, range(len(curve)), curve, label)
            _line(best, number, range(len(curve)), list(accumulate(curve, max)), None)
    for axes, title in ((each, "BLEU of each round"), (best, "Best so far")):
        axes.set(title=title, xlabel="round")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _svg(figure, "tuning")
