"""Sends files that NumPy writes through Views, by the program in $COPY_NPY, and back to NumPy."""

import itertools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

VIEW_TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split()]
FILE_TYPES = [*VIEW_TYPES, np.dtype("f2")]


def sample(dtype, shape):
    """Random bits, so that every digit of the type is in use."""
    size = int(np.prod(shape)) * dtype.itemsize
    data = np.random.default_rng(1).integers(0, 2 if dtype.kind == "b" else 256, size, np.uint8)
    return data.view(dtype).reshape(shape)


def is_lossless(source, target):
    # NumPy calls it safe to round 64-bit integers to doubles.
    rounds = source.kind in "iu" and source.itemsize == 8 and target.kind in "fc"
    return np.can_cast(source, target, "safe") and not rounds


class NumpyTest(unittest.TestCase):
    def copy(self, jobs):
        """For each (array, dtype, order, version), the array that comes back, or the error."""
        with tempfile.TemporaryDirectory() as folder:
            lines = ""
            for n, (array, dtype, order, version) in enumerate(jobs):
                with open(Path(folder, f"in{n}"), "wb") as file:
                    np.lib.format.write_array(file, array, version)
                lines += f"in{n} out{n} {dtype.name} {order}\n"
            answers = subprocess.check_output(
                [os.environ["COPY_NPY"]], input=lines, cwd=folder, text=True
            ).splitlines()
            self.assertEqual(len(answers), len(jobs))
            return [
                np.load(Path(folder, f"out{n}")) if answer == "ok" else answer
                for n, answer in enumerate(answers)
            ]

    def test_every_type_order_version_and_rank(self):
        shapes = ((), (0,), (25,), (2, 3, 4, 5), (3, 0, 2, 1))
        versions = itertools.cycle(((1, 0), (2, 0), (3, 0)))
        jobs = [
            (np.array(sample(dtype, shape), dtype.newbyteorder(end), order=order), dtype, to, v)
            for (dtype, shape, end, (order, to)), v in zip(
                itertools.product(VIEW_TYPES, shapes, "<>", ("CC", "CF", "FC", "FF")), versions
            )
        ]
        for (array, dtype, order, _), copy in zip(jobs, self.copy(jobs)):
            self.assertEqual((copy.dtype, copy.shape), (dtype, array.shape))
            self.assertEqual(copy.tobytes(), array.astype(dtype).tobytes())
            self.assertTrue(copy.flags[order + "_CONTIGUOUS"])

    def test_widening_is_lossless_and_narrowing_is_refused(self):
        jobs = [
            (sample(source, (500,)).astype(source.newbyteorder(end)), target, "C", None)
            for source, target, end in itertools.product(FILE_TYPES, VIEW_TYPES, "<>")
        ]
        jobs.append((np.arange(1 << 16, dtype="u2").view("f2"), np.dtype("f4"), "C", None))
        for (array, target, _, _), copy in zip(jobs, self.copy(jobs)):
            with self.subTest(source=array.dtype, target=target), np.errstate(invalid="ignore"):
                if is_lossless(array.dtype, target):
                    np.testing.assert_array_equal(copy, array.astype(target))
                else:
                    self.assertRegex(copy, f"holds {array.dtype.name}, .* of {target.name} ")

    def test_other_arrays_are_refused_by_name(self):
        causes = {
            "O": "Python objects",
            "f4,i2": "structured",
            "U3": "'<U3'",
            "M8[s]": "'<M8[s]'",
        }
        jobs = [(np.zeros(2, code), np.dtype("f8"), "C", None) for code in causes]
        for cause, answer in zip(causes.values(), self.copy(jobs)):
            self.assertIn(cause, answer)


if __name__ == "__main__":
    unittest.main()
