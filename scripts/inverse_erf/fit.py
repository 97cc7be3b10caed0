#!/usr/bin/env python3
"""Fits the polynomials of the inverse error functions, and writes their two headers.

It fails unless the error of the fit and the worst that rounding can add stay within 2 ulp.

include/blockwise/detail/erf/pieces.hpp says how the domain is cut into pieces.
"""

import argparse
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mpmath import mp, mpf

mp.dps = 70
HEADERS = Path(__file__).resolve().parents[2] / "include/blockwise/detail/erf"
PIECES = 32
NODES = 48
REWEIGHTINGS = 8
UPPER_WORD_BITS = 21
BOUND_POINTS = 200
PROMISED_ULP = 2

Function = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Precision:
    name: str
    suffix: str
    bits: int
    deepest_binade: int
    core_binades: int
    terms: int
    full_terms: int  # higher powers keep only the upper word of a double
    log_terms: int

    def bits_of(self, power: int) -> int:
        return self.bits if power < self.full_terms else UPPER_WORD_BITS


PRECISIONS = (
    Precision("float", "F", 24, 149, core_binades=12, terms=7, full_terms=7, log_terms=8),
    Precision("double", "", 53, 1074, core_binades=8, terms=16, full_terms=10, log_terms=20),
)


@cache
def erfcinv(y: mpf) -> mpf:
    """Newton's method on log erfc, which is concave, so that it converges from any start."""
    x = mp.sqrt(-mp.log(y))
    while True:
        tail = mp.erfc(x)
        step = mp.log(tail / y) * tail * mp.exp(x * x) * mp.sqrt(mp.pi) / 2
        x += step
        if abs(step) < 1e-25:
            return x


def rounded(value: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +value


class Fit:
    """A polynomial of nearly the least largest error, with coefficients that can be stored."""

    def __init__(self, function: Function, low: mpf, high: mpf, terms: int, relative: bool):
        self.unit = high - low
        points = grid(low, high, NODES)
        values = [function(point) for point in points]
        scales = [1 / value if relative else mpf(1) for value in values]
        self.columns = [
            [scale * (point / self.unit) ** power for point, scale in zip(points, scales)]
            for power in range(terms)
        ]
        self.target = [value * scale for value, scale in zip(values, scales)]
        self.fixed: dict[int, mpf] = {}
        self.weigh([mpf(1)] * NODES)

    def weigh(self, weights: list[mpf]) -> None:
        self.weights = weights
        weighted = [[w * value for w, value in zip(weights, column)] for column in self.columns]
        self.gram = [[mp.fdot(a, b) for b in self.columns] for a in weighted]
        self.moments = [mp.fdot(a, self.target) for a in weighted]

    def solve(self) -> list[mpf]:
        """Least squares over the coefficients that are not fixed yet."""
        solution = {power: value * self.unit**power for power, value in self.fixed.items()}
        free = [power for power in range(len(self.columns)) if power not in solution]
        if free:
            matrix = [[self.gram[i][j] for j in free] for i in free]
            rest = [
                self.moments[i] - mp.fsum(self.gram[i][j] * c for j, c in solution.items())
                for i in free
            ]
            solution.update(zip(free, mp.lu_solve(matrix, rest)))
        return [solution[power] for power in range(len(self.columns))]

    def errors(self) -> list[mpf]:
        solution = self.solve()
        rows = zip(*self.columns)
        return [abs(mp.fdot(row, solution) - value) for row, value in zip(rows, self.target)]

    def coefficients(self, bits: Sequence[int]) -> list[float]:
        # Lawson's reweighting turns least squares into least largest error.
        for _ in range(REWEIGHTINGS):
            weights = [w * error for w, error in zip(self.weights, self.errors())]
            self.weigh([w / max(weights) for w in weights])
        # The coarsest coefficient is rounded first, and those still free make up for it.
        for power in sorted(range(len(bits)), key=lambda power: (bits[power], power)):
            if power not in self.fixed:
                self.fixed[power] = rounded(self.solve()[power] / self.unit**power, bits[power])
        return [float(self.fixed[power]) for power in range(len(bits))]


def half_ulp(value: mpf, bits: int) -> mpf:
    return mp.ldexp(1, mp.frexp(value)[1] - bits - 1)


def horner_error(coefficients: Sequence[float], t: mpf, exact: mpf, bits: int) -> mpf:
    """The most that fused Horner steps can be off by, before the last one rounds."""
    value, rounding = mpf(coefficients[-1]), mpf(0)
    for coefficient in coefficients[-2:0:-1]:
        value = value * t + coefficient
        rounding = rounding * abs(t) + half_ulp(value, bits)
    return abs(value * t + coefficients[0] - exact) + rounding * abs(t)


def grid(low: mpf, high: mpf, count: int) -> list[mpf]:
    """Chebyshev's points, which crowd at the ends, as the wiggles of a fit do."""
    angles = (mp.pi * (i + mpf(0.5)) / count for i in range(count))
    return [low + (high - low) * (1 - mp.cos(angle)) / 2 for angle in angles]


def half_binades(start: mpf, end: float) -> Iterator[tuple[mpf, mpf]]:
    while start < end:
        following = start + mp.ldexp(1, mp.frexp(start)[1] - 2)
        yield start, following
        start = following


def fit_log(precision: Precision) -> tuple[list[float], mpf]:
    """The coefficients, and a bound on the absolute error."""

    def exact(t: mpf) -> mpf:
        return 1 - mp.log(1.5 + t, 2)

    half, bits = mpf(0.5), precision.bits
    fit = Fit(exact, -half, half, precision.log_terms, relative=False)
    coefficients = fit.coefficients([bits] * precision.log_terms)
    points = grid(-half, half, BOUND_POINTS)
    error = max(horner_error(coefficients, t, exact(t), bits) for t in points)
    return coefficients, error + half_ulp(half, bits)


def fit_pieces(precision: Precision, factor: mpf, log_error: mpf) -> list[list[float]]:
    """The coefficients of factor * erfcinv, by piece and then by power."""
    bits = precision.bits
    bounds = []

    def fit(y_at: Function, width: mpf, t_error: mpf) -> list[float]:
        def exact(t: mpf) -> mpf:
            return factor * erfcinv(y_at(t))

        piece = Fit(exact, mpf(0), width, precision.terms, relative=True)
        if y_at(mpf(0)) == 1:
            piece.fixed[0] = mpf(0)
        coefficients = piece.coefficients([precision.bits_of(k) for k in range(precision.terms)])
        for t in grid(mpf(0), width, BOUND_POINTS):
            error = horner_error(coefficients, t, exact(t), bits) + t_error * coefficients[1]
            bounds.append(0.5 + mp.ldexp(error / exact(t), bits))
        return coefficients

    core = half_binades(mp.ldexp(1, -precision.core_binades), 1)
    tail = half_binades(mpf(precision.core_binades), precision.deepest_binade)
    core_pieces = [fit(lambda t: high - t, high - low, mpf(0)) for low, high in core]
    tail_pieces = [
        fit(lambda t: 2 ** -(low + t), high - low, log_error + half_ulp((high - low) / 2, bits))
        for low, high in tail
    ]
    print(f"{precision.name}, {float(factor):.3f} erfcinv: within {float(max(bounds)):.2f} ulp")
    if max(bounds) > PROMISED_ULP:
        sys.exit(f"that is more than {PROMISED_ULP} ulp")
    unused = [[0.0] * precision.terms] * (PIECES - len(tail_pieces) - len(core_pieces))
    return tail_pieces + unused + core_pieces


def braced(values: Sequence[float], precision: Precision) -> str:
    parts = (value.hex().split("p") for value in values)
    literals = (f"{digits.rstrip('0')}p{power}{precision.suffix}" for digits, power in parts)
    text = "{" + ", ".join(literals) + "},"
    return textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="     ")


def header(precision: Precision) -> str:
    log, log_error = fit_log(precision)

    def table(factor: mpf) -> str:
        by_power = zip(*fit_pieces(precision, factor, log_error))
        return "\n".join(braced(row, precision) for row in by_power)

    name = precision.name
    sizes = (precision.core_binades, precision.terms, precision.full_terms, precision.log_terms)
    return f"""\
// Written by scripts/inverse_erf/fit.py. Do not edit.
#pragma once

#include <blockwise/detail/erf/pieces.hpp>

namespace blockwise::detail {{

// clang-format off
template <> struct Fitted<{name}> {{
  using Tables = ErfTables<{name}, {", ".join(map(str, sizes))}>;
  BLOCKWISE_FUNCTION static constexpr Tables tables() {{
    return {{{{{{
    // erfcinv
{table(mpf(1))}
    }}, {{
    // sqrt(2) erfcinv
{table(mp.sqrt(2))}
    }}}}, {{
    // 1 - log2(1.5 + t)
{braced(log, precision)}
    }}}};
  }}
}};
// clang-format on

}} // namespace blockwise::detail
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    check = parser.parse_args().check
    for precision in PRECISIONS:
        path = HEADERS / f"fitted_{precision.name}.hpp"
        text = header(precision)
        if not check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is not what this script writes")


if __name__ == "__main__":
    main()
