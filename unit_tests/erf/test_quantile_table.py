"""Checks the file that the quantile_table example writes against Python's own quantile."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from statistics import NormalDist

import numpy as np


class QuantileTable(unittest.TestCase):
    def test_values(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.npy"
            subprocess.run([os.environ["QUANTILE_TABLE"], path], check=True)
            table = np.load(path)
        self.assertEqual((table.shape, table.dtype), ((1000, 2), np.float64))
        self.assertEqual(table[0].tolist(), [0, -np.inf])
        self.assertEqual(table[-1].tolist(), [2, np.inf])
        np.testing.assert_allclose(table[:, 0], np.linspace(0, 2, 1000), rtol=1e-15)
        expected = [NormalDist().inv_cdf(u / 2) for u in table[1:-1, 0]]
        np.testing.assert_allclose(table[1:-1, 1], expected, rtol=2e-15)


if __name__ == "__main__":
    unittest.main()
