"""The HDF5 filter from h5py and HDF5's tools, which know only HDF5_PLUGIN_PATH."""

import hashlib
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import reference_decoder
from command_case import VERSION_1, CommandCase, largest_error, smooth

STEP = 2.0**-9  # of the lattice for a bound of 1e-3
MODES = ("--abs 1e-3", "--abs 1e-3 --write-once")


def on_lattice(field):
    return (np.rint(field / STEP) * STEP).astype(field.dtype)


class FilterCase(CommandCase):
    def setUp(self):
        super().setUp()
        # Without a chunk cache, every read and write passes through the filter.
        self.file = h5py.File(self.folder / "f.h5", "w", rdcc_nbytes=0)
        self.addCleanup(self.file.close)
        self.names = map(str, itertools.count())

    def create(self, accuracy=MODES[0], **options):
        settings = json.loads(self.succeed(f"hdf5-options {accuracy} --json"))
        self.assertEqual(list(settings), ["filter", "cd_values"])
        filtered = {
            "compression": settings["filter"],
            "compression_opts": (*settings["cd_values"],),
        }
        return self.file.create_dataset(next(self.names), **filtered | options)


class ValuesTest(FilterCase):
    def test_a_file_of_version_1(self):
        i, j = np.indices((40, 50))
        with h5py.File(VERSION_1 / "filtered.h5") as file:
            np.testing.assert_array_equal(file["lattice"], (i * i - 3 * i * j) / 64)
            self.assertLessEqual(largest_error(file["lattice"][...], file["once"][...]), 1e-3)
            digest = hashlib.sha256(file["once"][...].tobytes()).hexdigest()
        self.assertEqual(digest[:16], "98426d57abc6d8d4")

    def test_types_ranks_and_chunks(self):
        cases = (
            ((70, 45, 50), (64, 32, 40)),
            ((40, 33, 50), True),
            ((129, 255), (128, 100)),
            ((20000,), (7001,)),
            ((3, 4, 5), (1, 1, 1)),
            ((3, 20, 30, 40), (1, 20, 16, 40)),
            ((3, 20, 17, 18, 3), (2, 20, 17, 16, 3)),
            ((3,) * 9, (2,) * 9),
        )
        for (shape, chunks), dtype in itertools.product(cases, ("<f4", ">f4", "<f8", ">f8")):
            with self.subTest(shape=shape, dtype=dtype):
                field = smooth(shape, dtype)
                lattice, once = (self.create(mode, data=field, chunks=chunks) for mode in MODES)
                np.testing.assert_array_equal(lattice[...], on_lattice(field))
                self.assertLessEqual(largest_error(field, once[...]), 1e-3)
                if np.prod(lattice.chunks) > 4000:
                    self.assertLess(lattice.id.get_storage_size(), field.nbytes / 3)
                    self.assertLess(once.id.get_storage_size(), lattice.id.get_storage_size())

    def test_a_chunk_is_a_stream_without_its_padding(self):
        for shape, chunks in (((20, 9, 35), (32, 32, 64)), ((2, 16, 17, 18), (4, 16, 20, 20))):
            for dtype, fill in (("<f4", None), (">f4", -999.9), ("<f4", np.nan)):
                field = smooth(shape, dtype) + 100
                dataset = self.create(
                    data=field, dtype=dtype, chunks=chunks, maxshape=chunks, fillvalue=fill
                )
                skipped, stream = dataset.id.read_direct_chunk((0,) * len(shape))
                self.assertEqual(skipped, 0)
                np.testing.assert_array_equal(
                    reference_decoder.decode(stream)[0], on_lattice(field)
                )

    def test_partial_writes_add_no_error(self):
        random = np.random.default_rng(5)
        expected = smooth((40, 50, 60))
        lattice, once = (self.create(mode, data=expected, chunks=(32, 32, 32)) for mode in MODES)
        for _ in range(150):
            box = tuple(slice(at, at + 9) for at in random.integers(0, 40, 3))
            expected[box] += np.float32(random.normal(0, 0.1))
            lattice[box] = once[box] = expected[box]
        np.testing.assert_array_equal(lattice[...], on_lattice(expected))
        self.assertGreater(largest_error(expected, once[...]), 2e-3)

    def test_unwritten_cells_keep_the_fill_value(self):
        field = smooth((20, 30, 40)) + np.float32(5)
        for mode, dtype, fill in itertools.product(MODES, ("<f4", ">f8"), (None, -999.9, np.nan)):
            with self.subTest(mode=mode, dtype=dtype, fill=fill):
                dataset = self.create(
                    mode, shape=(25, 35, 45), maxshape=(None,) * 3, dtype=dtype, fillvalue=fill,
                    chunks=(32, 64, 64),
                )  # fmt: skip
                start = 0 if mode != MODES[0] and fill is None else 3
                box = tuple(slice(start, start + n) for n in field.shape)
                dataset[box] = field
                dataset.resize((40, 64, 64))
                values = dataset[...]
                self.assertLessEqual(largest_error(field, values[box]), 1e-3)
                gap = np.dtype(dtype).type(fill or 0)
                values[box] = gap
                np.testing.assert_array_equal(values, gap)

    def test_gaps_stay_and_none_is_made(self):
        field = smooth((40, 40, 40))
        field.flat[::97] = np.resize([np.nan, np.inf, -np.inf, 1e35, 0.5], field.size // 97 + 1)
        gaps = ~(np.abs(field) < 9) | (field == 0.5)
        for mode in MODES:
            values = self.create(mode, data=field, chunks=(32, 32, 32), fillvalue=0.5)[...]
            self.assertEqual(values[gaps].tobytes(), field[gaps].tobytes())
            self.assertLessEqual(largest_error(field[~gaps], values[~gaps]), 1e-3)
            self.assertNotIn(0.5, values[~gaps])

    def test_chunks_that_are_allocated_early(self):
        creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        creation.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        dataset = self.create(
            shape=(50, 70), dtype="f4", chunks=(32, 32), fillvalue=0.3, dcpl=creation
        )
        self.assertEqual(dataset.id.get_num_chunks(), 6)
        expected = np.full(dataset.shape, 0.3, "f4")
        dataset[5:40, 9:20] = smooth((35, 11))
        expected[5:40, 9:20] = on_lattice(smooth((35, 11)))
        np.testing.assert_array_equal(dataset[...], expected)

    def test_a_bound_of_zero_is_lossless(self):
        field = smooth((30, 40), ">f8")
        self.assertEqual(self.create("--abs 0", data=field)[...].tobytes(), field.tobytes())

    def test_a_checksum_may_follow(self):
        field = smooth((30, 40))
        dataset = self.create(data=field, fletcher32=True)
        np.testing.assert_array_equal(dataset[...], on_lattice(field))


class RefusalTest(FilterCase):
    def refuse_dataset(self, cause, **options):
        with self.assertRaisesRegex((ValueError, OSError), cause):
            self.create(**{"shape": (40, 40), "dtype": "f4"} | options)
        self.assertEqual(list(self.file), [])

    def test_other_types(self):
        for dtype in ("i4", "u8", "f2", "c8", "S4", "(2,)f4", np.longdouble):
            self.refuse_dataset("only float32 and float64", dtype=dtype)

    def test_filters_that_change_the_values_first(self):
        self.refuse_dataset("must come first", shuffle=True)
        self.refuse_dataset("must come first", scaleoffset=2)

    def test_bad_settings(self):
        for values in (None, (1, 0), (2, 0, 0, 0), (1, 2, 0, 0)):
            self.refuse_dataset("hdf5-options", compression_opts=values)
        self.refuse_dataset("not -1", compression_opts=(1, 0, 0, 0xBFF00000))
        self.file.close()
        for bound in ("-1", "nan", "inf"):
            self.refuse(f"hdf5-options --abs={bound}", "finite and at least 0")
        self.refuse("hdf5-options --json", "--abs")

    def test_the_filter_is_mandatory(self):
        flags = self.create(shape=(9,), dtype="f4").id.get_create_plist().get_filter(0)[1]
        self.assertEqual(flags, h5py.h5z.FLAG_MANDATORY)

    def test_damaged_and_foreign_chunks(self):
        def stream_of(field):
            dataset = self.create(data=field, chunks=field.shape)
            return dataset.id.read_direct_chunk((0,) * field.ndim)[1]

        good = stream_of(smooth((30, 40)))
        for stream, cause in (
            (good[:200] + bytes([good[200] ^ 1]) + good[201:], "damaged"),
            (good[:-8], "cut short"),
            (stream_of(smooth((30, 41))), "does not fit"),
            (stream_of(smooth((30, 40), "f8")), "does not fit"),
            (stream_of(smooth((30,))), "does not fit"),
        ):
            dataset = self.create(shape=(30, 40), dtype="f4", chunks=(30, 40))
            dataset.id.write_direct_chunk((0, 0), stream)
            with self.assertRaisesRegex(OSError, cause):
                dataset[...]


class ToolsTest(CommandCase):
    def tool(self, *command):
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def printed(self, user):
        lines = self.succeed("hdf5-options --abs 1e-3").splitlines()
        return dict(line.split(maxsplit=1) for line in lines)[user]

    def test_h5repack_and_h5dump(self):
        field, counts = smooth((50, 60, 70), ">f4"), np.arange(5000)
        with h5py.File(self.folder / "a.h5", "w") as file:
            file.create_dataset("field", data=field, chunks=(32,) * 3, shuffle=True, compression=1)
            file["counts"] = counts
        self.tool(os.environ["H5REPACK"], *self.printed("h5repack").split(), "a.h5", "b.h5")
        self.tool(os.environ["H5REPACK"], "-l", "field:CHUNK=33x20x64", "b.h5", "c.h5")
        for name in ("b.h5", "c.h5"):
            self.assertLess((self.folder / name).stat().st_size, field.nbytes / 3)
            self.tool(os.environ["H5DUMP"], "-d", "field", "-b", "LE", "-o", "raw", name)
            dumped = np.fromfile(self.folder / "raw", "<f4").reshape(field.shape)
            np.testing.assert_array_equal(dumped, on_lattice(field))
            with h5py.File(self.folder / name) as file:
                np.testing.assert_array_equal(file["counts"], counts)

    def test_the_printed_h5py_settings_in_a_program_that_closes_nothing(self):
        self.tool(
            sys.executable,
            "-c",
            "import ctypes, h5py\n"
            "file = h5py.File('a.h5', 'w')\n"
            f"dataset = file.create_dataset('d', data=[0.1] * 99, {self.printed('h5py')})\n"
            "ctypes.CDLL(None).exit(0)",
        )
        with h5py.File(self.folder / "a.h5") as file:
            np.testing.assert_array_equal(file["d"], on_lattice(np.full(99, 0.1)))

    def test_the_plugin_shares_no_symbols(self):
        plugin = Path(os.environ["HDF5_PLUGIN_PATH"]) / "libh5blockwise.so"
        defined = self.tool("nm", "-D", "--defined-only", plugin).split()[2::3]
        expected = ["H5PLget_plugin_info", "H5PLget_plugin_type", "blockwise_hdf5_class"]
        self.assertEqual(sorted(defined), expected)
        self.assertNotRegex(self.tool("nm", "-D", "-u", plugin), "Kokkos|blockwise| H5")
