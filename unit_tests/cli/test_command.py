"""Compresses, restores and transforms files that NumPy writes and reads."""

import json
import resource

import numpy as np
import reference_decoder
from command_case import CommandCase, largest_error, smooth


class CommandTest(CommandCase):
    def test_types_orders_and_ranks(self):
        for shape in ((40, 33, 50), (129, 255), (20000,), (1, 1, 1), (0, 4), (5, 0, 3)):
            for dtype in ("<f4", ">f4", "<f8", ">f8"):
                for order in "CF":
                    with self.subTest(shape=shape, dtype=dtype, order=order):
                        field = np.array(smooth(shape, dtype), order=order)
                        restored = self.round_trip(field, "--abs 1e-3")
                        self.assertLessEqual(largest_error(field, restored), 1e-3)
                        self.assertEqual(np.isfortran(restored), np.isfortran(field))

    def test_accuracies(self):
        field = smooth((40, 33, 50))
        width = float(field.max()) - float(field.min())
        error = largest_error(field, self.round_trip(field, "--rel 1e-3"))
        self.assertTrue(0.5e-3 * width < error <= 1e-3 * width)
        self.assertEqual(self.round_trip(field, "--abs 0").tobytes(), field.tobytes())
        rmse = np.sqrt(np.mean((self.round_trip(field, "--psnr 60") - field) ** 2))
        self.assertGreaterEqual(20 * np.log10(width / rmse), 60)
        field[:, 10:20] = -999.9
        restored = self.round_trip(field, "--rel 1e-3 --fill -999.9")
        self.assertTrue((restored[:, 10:20] == field[:, 10:20]).all())
        self.assertLessEqual(largest_error(field, restored), 1e-3 * width)

    def test_a_file_of_several_slabs_uses_the_whole_range(self):
        field = smooth((290, 256, 256))
        field[:100] = 1e35
        field[-1, -1, -1] = 10
        restored = self.round_trip(field, "--rel 1e-3")
        info = json.loads(self.succeed("info f.bwz --json"))
        self.assertEqual(info["boxes"], 2)
        self.assertAlmostEqual(info["bound"], 1e-3 * (10 - float(field.min())), places=12)
        self.assertLessEqual(largest_error(field, restored), info["bound"])
        self.succeed("decompress f.bwz out.npy --region 250:,7,:40\r")
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), restored[250:, 7:8, :40])

    def test_ranks_above_three(self):
        shapes = ((3, 34, 20, 40), (20, 33, 18, 3), (2, 17, 1, 20, 35, 2), (2,) * 8, (2, 0, 3, 4))
        for shape in shapes:
            for order in "CF":
                with self.subTest(shape=shape, order=order):
                    field = np.array(smooth(shape), order=order)
                    restored = self.round_trip(field, "--rel 1e-3")
                    bound = 1e-3 * float(np.ptp(field.astype("f8"))) if field.size else 0
                    self.assertLessEqual(largest_error(field, restored), bound)
                    decoded, _ = reference_decoder.decode((self.folder / "f.bwz").read_bytes())
                    np.testing.assert_array_equal(decoded, restored)
        restored = self.round_trip(smooth((4, 20, 33, 18, 3)), "--abs 1e-3")
        self.assertEqual(json.loads(self.succeed("info f.bwz --json"))["boxes"], 4 * 3)
        self.succeed("decompress f.bwz out.npy --region 1:3,5:,32,:9,2")
        part = np.load(self.folder / "out.npy")
        np.testing.assert_array_equal(part, restored[1:3, 5:, 32:33, :9, 2:3])

    def test_the_format_page_is_enough_to_decode(self):
        kinds = set()
        cases = (((70, 20, 35), "f4"), ((130, 140), "f4"), ((17000,), "f4"), ((9, 18, 33), "f8"))
        for shape, dtype in cases:
            field = np.asfortranarray(smooth(shape, dtype))
            field.flat[: field.size // 2] = 0.5
            field.flat[-900:-600] = 1e35
            field.flat[-20:-15] = [np.nan, np.inf, -np.inf, 2e35, 3e35]
            for accuracy in ("--abs 1e-3", "--abs 1e-6", "--abs 0", "--psnr 50", "--lattice 3e-3"):
                with self.subTest(shape=shape, accuracy=accuracy):
                    restored = self.round_trip(field, accuracy)
                    decoded, met = reference_decoder.decode((self.folder / "f.bwz").read_bytes())
                    self.assertEqual(decoded.tobytes(), restored.tobytes())
                    kinds |= met
        self.assertEqual(kinds, {0, 1, 2})

    def test_info(self):
        field = np.asfortranarray(smooth((30, 40), "f8"))
        self.round_trip(field, "--abs 0.25")
        info = json.loads(self.succeed("info f.bwz --json"))
        size = (self.folder / "f.bwz").stat().st_size
        expected = {"shape": [30, 40], "dtype": "float64", "order": "F", "mode": "abs"}
        expected |= {"bound": 0.25, "bytes": size, "ratio": field.nbytes / size}
        self.assertEqual({key: info[key] for key in expected}, expected)
        self.assertIn("shape    [30,40]", self.succeed("info in.npy"))

    def test_wavelet(self):
        np.save(self.folder / "in.npy", np.arange(8.0))
        self.succeed("wavelet in.npy out.npy --block 8")
        known = [7.0111245, 5.0399015, 0.0333406, 1.9166173, 0.1767767, 0, -0.1290778, 0.6117089]
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), known, atol=1e-6)
        field = smooth((20, 33, 40))
        np.save(self.folder / "in.npy", field)
        self.succeed("wavelet in.npy out.npy --block 016")
        self.assertGreater(largest_error(field, np.load(self.folder / "out.npy")), 1)
        self.succeed("wavelet out.npy out.npy --block 16 --inverse")
        self.assertLess(largest_error(field, np.load(self.folder / "out.npy")), 1e-4)

    def test_headers_as_other_writers_make_them(self):
        values = np.arange(6, dtype="<f4")
        header = b'{"shape": (2L, 3L), "fortran_order": False, "descr": "<f4"}\n'
        for version, length_bytes in ((1, 2), (2, 4), (3, 4)):
            start = (
                b"\x93NUMPY" + bytes([version, 0]) + len(header).to_bytes(length_bytes, "little")
            )
            (self.folder / "in.npy").write_bytes(start + header + values.tobytes())
            self.succeed("compress in.npy f.bwz --abs 0")
            self.succeed("decompress f.bwz out.npy")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), values.reshape(2, 3))

    def test_bad_arguments(self):
        self.round_trip(smooth((20, 30)), "--abs 1e-3")
        for line, cause in (
            ("compress in.npy f.bwz", "--abs"),
            ("compress in.npy f.bwz --abs 1 --rel 1", "--rel"),
            ("compress in.npy f.bwz --abs -1", "not -1"),
            ("compress in.npy f.bwz --abs ", "empty"),
            ("compress in.npy f.bwz --rel nan", "not nan"),
            ("compress in.npy f.bwz --abs 1,5", "1,5"),
            ("compress none\n.npy f.bwz --abs 1", "No such file"),
            ("compress in.npy no/f.bwz --abs 1", "no/f.bwz"),
            ("compress in.npy in.npy --abs 1", "is the input"),
            ("compress . f.bwz --abs 1", "not a regular file"),
            ("compress in.npy . --abs 1", "not a regular file"),
            ("compress f.bwz out.npy --abs 1", "compressed already"),
            ("compress in.npy out.npy --abs 1", "named like an array"),
            ("compress in.npy out.F32 --abs 1", "named like an array"),
            ("decompress f.bwz g.bwz", "named like a .bwz"),
            ("wavelet in.npy f.bwz --block 8", "named like a .bwz"),
            ("compare in.npy f.bwz --plot out.npy", "would hold a PNG"),
            ("decompress f.bwz out.vol --block 8", "--format volume"),
            ("decompress in.npy out.npy", "not a Blockwise stream"),
            ("decompress f.bwz out.npy --region 0:5", "2 axes"),
            ("decompress f.bwz out.npy --region 0:21,:", "0:20"),
            ("decompress f.bwz out.npy --region 0:8:2,:", "0:8:2"),
            ("wavelet in.npy out.npy --block 12", "not 12"),
            ("shrink", "shrink"),
        ):
            self.refuse(line, cause)

    def test_bad_files(self):
        self.round_trip(smooth((20, 30)), "--abs 1e-3")
        stream, array = ((self.folder / name).read_bytes() for name in ("f.bwz", "in.npy"))
        flipped = stream[:150] + bytes([stream[150] ^ 4]) + stream[151:]
        for content, cause in (
            (flipped, "damaged"),
            (stream[:-1], "cut short"),
            (stream * 2, "after the end"),
            (b"", "not a .npy, .bwz or volume file"),
        ):
            (self.folder / "bad").write_bytes(content)
            self.refuse("decompress bad out.npy", cause)
        huge = array.replace(b"(20, 30), }" + b" " * 20, b"(4294967296, 4294967296), }    ")
        for content, cause in (
            (array[:-1], "cut short"),
            (huge, "cut short"),
            (array * 2, "one array to a file"),
            (array[:30], "within a header"),
            (array.replace(b"shape", b"shapo"), "malformed"),
        ):
            (self.folder / "bad").write_bytes(content)
            self.refuse("compress bad f.bwz --abs 1", cause)
        for field, cause in (
            (np.zeros(3, "i4"), "holds int32"),
            (np.zeros(3, "f4,f4"), "structured"),
            (np.zeros((1,) * 9), "9 dimensions"),
            (np.zeros(()), "0 dimensions"),
        ):
            np.save(self.folder / "bad.npy", field)
            self.refuse("compress bad.npy f.bwz --abs 1", cause)

    def test_a_failed_write_leaves_the_old_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        self.round_trip(smooth((40, 40, 40)), "--abs 1")
        self.refuse("compress in.npy f.bwz --abs 0", "too large", preexec_fn=limit_file_size)
        self.refuse("decompress f.bwz out.npy", "too large", preexec_fn=limit_file_size)
