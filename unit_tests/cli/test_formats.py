"""Raw and volume files, and files that are larger than the command's memory."""

import json
import os
import resource

import numpy as np
import reference_decoder
from command_case import VERSION_1, CommandCase, largest_error, smooth


def volume_bytes(field, edge):
    counts = [n // edge for n in field.shape]
    blocks = field.reshape(counts[0], edge, counts[1], edge, counts[2], edge)
    header = np.array([edge] * 3 + counts[::-1], "<i4")
    return header.tobytes() + blocks.transpose(0, 2, 4, 1, 3, 5).tobytes()


class FormatsTest(CommandCase):
    def test_streams_of_version_1(self):
        paths = sorted(VERSION_1.glob("*.bwz"))
        self.assertEqual(len(paths), 8)
        for path in paths:
            (self.folder / "f.bwz").write_bytes(path.read_bytes())
            self.succeed("decompress f.bwz out.npy")
            expected, _ = reference_decoder.decode(path.read_bytes())
            self.assertEqual(np.load(self.folder / "out.npy").tobytes(), expected.tobytes(), path)

    def test_a_slab_that_fits_keeps_its_rows_whole(self):
        np.save(self.folder / "in.npy", np.zeros((520, 997, 33), "f4"))
        self.succeed("compress in.npy f.bwz --abs 1")
        self.assertEqual(json.loads(self.succeed("info f.bwz --json"))["boxes"], 2)

    def test_raw_files(self):
        field = smooth((20, 33, 40))
        np.save(self.folder / "in.npy", field)
        for options, content in (
            ("--shape 20,33,40 --dtype float32", field.tobytes()),
            ("--shape 20x33x40 --dtype >f4", field.astype(">f4").tobytes()),
            ("--shape (20,33,40) --dtype f8 --order F", field.astype("f8").tobytes("F")),
        ):
            (self.folder / "in").write_bytes(content)
            self.succeed(f"compare in.npy in {options}")
            self.succeed(f"survey in {options}")
            self.succeed(f"wavelet in w.npy --block 8 {options}")
            self.assertIn("format   raw", self.succeed(f"info in {options}"))
            self.succeed(f"compress in f.bwz --abs 0 {options}")
            self.succeed("compare in.npy f.bwz")
        self.succeed("decompress f.bwz out.f64")
        self.assertEqual((self.folder / "out.f64").read_bytes(), content)
        for options, cause in (
            ("", "give --shape and --dtype"),
            (" --shape 5", "--dtype"),
            (
                " --shape 20,33,40 --dtype f4",
                "211200 bytes of values, but 20x33x40 of float32 takes",
            ),
            (" --shape 20;33 --dtype f4", "'20;33'"),
            (" --shape -1 --dtype f4", "'-1'"),
            (" --shape 5 --dtype float", "'float'"),
        ):
            self.refuse(f"compress in f.bwz --abs 1{options}", cause)
        self.refuse("info in.npy --shape 5 --dtype f4", "20x33x40, but --shape is 5")
        np.savez(self.folder / "in.npz", field)
        self.refuse("info in.npz", ".npz archive")

    def test_volume_files(self):
        field = smooth((16, 24, 40))
        np.save(self.folder / "in.npy", field)
        content = volume_bytes(field, 8)
        (self.folder / "in.vol").write_bytes(content)
        field.tofile(self.folder / "in.raw")
        self.succeed("compare in.npy in.vol")
        self.succeed("compare in.vol in.raw --shape 16,24,40 --dtype f4")
        self.succeed("compress in.vol f.bwz --abs 0")
        self.succeed("decompress f.bwz out.vol --format volume --block 8")
        self.assertEqual((self.folder / "out.vol").read_bytes(), content)
        self.refuse("decompress f.bwz out.vol --format volume", "16 cells in blocks of 32")
        (self.folder / "in.vol").write_bytes(content[:-4])
        self.refuse("info in.vol", "as a volume, in.vol is cut short")
        np.arange(1, 25, dtype="i4").tofile(self.folder / "in.raw")  # starts like a volume
        self.refuse("info in.raw", "give --shape and --dtype")
        self.succeed("info in.raw --shape 24 --dtype i4")

    def test_a_file_larger_than_memory(self):
        """With $LARGE, 4 GiB under a cap of 1 GiB; the stream is then larger than the cap too."""
        large = "LARGE" in os.environ
        cap = 1 << 30 if large else 320 << 20
        shape = (4, 32, 2048, 4096) if large else (1, 32, 1024, 4096)
        sheet = smooth(shape[2:])
        field = np.lib.format.open_memmap(self.folder / "in.npy", "w+", "f4", shape)
        for n, index in enumerate(np.ndindex(shape[:2])):
            field[index] = np.roll(sheet, 7 * n * n)
        capped = {
            "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
            "env": os.environ | {"OMP_NUM_THREADS": "2"},
        }
        if self.call("--version", **capped).returncode != 0:
            self.skipTest("this build's libraries need more address space than the cap")
        self.succeed("compress in.npy f.bwz --rel 1e-6", **capped)
        self.succeed("decompress f.bwz out.npy", **capped)
        info = json.loads(self.succeed("info f.bwz --json"))
        self.assertGreater(info["bytes"], cap if large else 0)
        restored = np.load(self.folder / "out.npy", "r")
        error = max(largest_error(field[i], restored[i]) for i in np.ndindex(shape[:2]))
        self.assertLessEqual(error, 1e-6 * float(np.ptp(sheet.astype("f8"))))
        line = f"compare in.npy f.bwz --atol {info['bound']} --json"
        self.assertEqual(json.loads(self.succeed(line, **capped))["absolute"]["max"], error)
