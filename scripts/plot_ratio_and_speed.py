#!/usr/bin/env python3
"""Draws the rows that `scripts/bench P1 --json FILE` writes, with a panel for each field."""

import argparse
import json
import math
from collections import defaultdict
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

OURS = "Blockwise"
UNITS = ("GB/s", "ratio")
TITLES = {"Cuda": "GPU", "HIP": "GPU", "Serial": "One core"}

Codecs = dict[str, dict[str, dict[str, float]]]  # by codec and bound, and then by unit
Points = dict[str, Codecs]  # by panel


def read_points(paths: list[Path]) -> Points:
    points: Points = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for row in (row for path in paths for row in json.loads(path.read_text())):
        if row["row"] == "P1":
            field, bound = row["case"].split(", ")
            panel = points[f"{TITLES[row['space']]}, {field}"]
            panel[OURS][bound][row["unit"]] = row["ours"]
            if row["peer"] is not None:
                panel[row["peer_name"]][bound][row["unit"]] = row["peer"]
    return points


def best_modes(codecs: Codecs) -> list[str]:
    """Of a codec with many modes, only the fastest and the smallest are drawn."""

    def best(family: str, unit: str) -> str:
        modes = (name for name in codecs if name.split()[0] == family)
        return max(modes, key=lambda name: math.prod(at[unit] for at in codecs[name].values()))

    return [name for name in codecs if any(name == best(name.split()[0], unit) for unit in UNITS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the file to write")
    parser.add_argument("rows", nargs="+", type=Path, help="JSON files")
    arguments = parser.parse_args()
    points = read_points(arguments.rows)
    if not points:
        parser.error("the files have no P1 rows")

    figure = Figure(figsize=(4.8 * len(points), 3.8), layout="constrained")
    panels = figure.subplots(1, len(points), squeeze=False)[0]
    for panel, (title, codecs) in zip(panels, points.items()):
        for codec in best_modes(codecs):
            speeds, ratios = ([at[unit] for at in codecs[codec].values()] for unit in UNITS)
            panel.loglog(speeds, ratios, "o-", label=codec, linewidth=3 if codec == OURS else 1)
        for bound, at in codecs[OURS].items():
            panel.annotate(bound, (at["GB/s"], at["ratio"]), (7, -9), textcoords="offset points")
        panel.set(title=title, xlabel="Compression speed (GB/s)", ylabel="Ratio")
        slowest, fastest = panel.get_xlim()
        panel.set_xlim(slowest / 1.5, fastest * 1.6)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
        panel.legend(fontsize="small")
    # Text stays text, and the same input gives the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "blockwise"})
    figure.savefig(arguments.picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
