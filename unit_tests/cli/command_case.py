"""Runs the blockwise command, whose path is in $BLOCKWISE, in a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

VERSION_1 = Path(__file__).parent.parent / "formats" / "version_1"


def smooth(shape, dtype="f4"):
    axes = np.indices(shape, sparse=True)
    field = sum(np.sin(0.11 * (i + 1) * along + i) for i, along in enumerate(axes))
    return (field + np.random.default_rng(1).normal(0, 2e-3, shape)).astype(dtype)


def largest_error(a, b):
    return np.abs(a.astype("f8") - b).max(initial=0)


class CommandCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, line, **options):
        command = [os.environ["BLOCKWISE"], *line.split(" ")]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False, **options
        )

    def succeed(self, line, **options):
        result = self.call(line, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def refuse(self, line, cause, **options):
        """The command must exit with 2, name the cause in one line, and change no file."""
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        result = self.call(line, **options)
        self.assertEqual(result.returncode, 2, line)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        self.assertIn(cause, result.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def round_trip(self, field, accuracy):
        np.save(self.folder / "in.npy", field)
        self.succeed(f"compress in.npy f.bwz {accuracy}")
        self.succeed("decompress f.bwz out.npy")
        restored = np.load(self.folder / "out.npy")
        self.assertEqual((restored.shape, restored.itemsize), (field.shape, field.itemsize))
        return restored
