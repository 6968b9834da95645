"""The manual's chart of the sweep."""

from pathlib import Path

from .report import SWEEP_PEER, Row

LEAD = f"vs {SWEEP_PEER}"


def draw(sweep: list[Row], path: Path) -> None:
    """A panel for each device, and a dot for each case: its size, and its lead over PyTorch."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    devices = list(dict.fromkeys(row["Device"] for row in sweep))
    figure = Figure(figsize=(5.5 * len(devices), 3.6), layout="constrained")
    panels = figure.subplots(1, len(devices), sharey=True, squeeze=False)[0]
    for device, panel in zip(devices, panels, strict=True):
        rows = [row for row in sweep if row["Device"] == device and row[LEAD] != "-"]
        sizes = [float(row["MiB"]) for row in rows]
        leads = [float(row[LEAD].removesuffix("x")) for row in rows]
        panel.scatter(sizes, leads, s=9, color="#c8501e")
        panel.axhline(1, color="black", linewidth=0.8, linestyle="--")
        panel.set(xscale="log", yscale="log", xlabel="MiB read and written")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_major_formatter("{x:g}×")
        panel.set_title(device, fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Speed over PyTorch")
    # The same figures give the same small file.
    with rc_context({"svg.hashsalt": "kiln", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
