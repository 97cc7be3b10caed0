#!/usr/bin/env python3
"""Draws what the erf_errors program measures: erf_errors | plot.py docs/inverse_erf_error.svg"""

import argparse
import csv
import sys
from collections import defaultdict

import matplotlib
import numpy as np
from matplotlib.figure import Figure

FUNCTIONS = ("erfinv", "erfcinv", "normal_quantile")
TYPES = ("float", "double")
TICKS = (0, 1, 2, 4, 6, 10, 20, 30)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the file to write")
    picture = parser.parse_args().picture
    points = defaultdict(list)
    for row in csv.DictReader(sys.stdin):
        points[row["function"], row["type"]].append((float(row["result"]), float(row["ulp"])))

    figure = Figure(figsize=(10, 5), layout="constrained")
    grid = figure.subplots(len(TYPES), len(FUNCTIONS), sharey=True)
    for panels, real in zip(grid, TYPES):
        for panel, function in zip(panels, FUNCTIONS):
            if not points[function, real]:
                sys.exit(f"the input has no rows for {function} on {real}")
            results, errors = zip(*points[function, real])
            panel.fill_between(results, errors, step="mid", linewidth=0)
            panel.axhline(2, color="firebrick", linestyle="--")
            panel.set_xscale("function", functions=(np.sqrt, np.square))
            panel.set_xticks(TICKS)
            panel.set(xlim=(0, max(results)), ylim=(0, 2.2))
            panel.set_title(f"{function}, {real}: {max(errors):.2f} ulp", fontsize="medium")
    figure.supxlabel("Magnitude of the result")
    figure.supylabel("Largest error (ulp)")
    # Text stays text, and the same input gives the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "blockwise"})
    figure.savefig(picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
