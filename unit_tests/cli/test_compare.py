"""The compare and survey subcommands, against NumPy's arithmetic."""

import json

import numpy as np
from command_case import CommandCase, largest_error, smooth
from PIL import Image


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


class CompareTest(CommandCase):
    def compare(self, expected, actual, options=""):
        np.save(self.folder / "e.npy", expected)
        np.save(self.folder / "a.npy", actual)
        result = self.call(f"compare e.npy a.npy --json {options}".strip())
        report = json.loads(result.stdout, parse_constant=refuse_constant)
        self.assertEqual((result.returncode, result.stderr), (int(not report["passed"]), ""))
        return report

    def test_measures_over_several_slabs(self):
        expected = smooth((140, 256, 256), "f8")
        actual = np.asfortranarray(expected, "f4")
        actual[3, 4, 5] += 0.5
        actual[139, 0, 7] -= 1
        report = self.compare(expected, actual, "--atol 1e-8 --rtol 3e-8")
        error = np.abs(expected - actual)
        wrong = ~np.isclose(actual, expected, atol=1e-8, rtol=3e-8)
        self.assertEqual(report["mismatches"], wrong.sum())
        self.assertEqual(report["first"]["index"], np.argwhere(wrong)[0].tolist())
        worst = {"expected": expected[139, 0, 7], "actual": float(actual[139, 0, 7])}
        self.assertEqual(report["worst"], {"index": [139, 0, 7]} | worst)
        for name, order in (("l1", 1), ("l2", 2), ("max", np.inf)):
            norm, whole = (np.linalg.norm(x.ravel(), order) for x in (error, expected))
            np.testing.assert_allclose(report["absolute"][name], norm, rtol=1e-11)
            np.testing.assert_allclose(report["relative"][name], norm / whole, rtol=1e-11)
        psnr = 20 * np.log10(np.ptp(expected) / np.sqrt(np.mean(error**2)))
        self.assertAlmostEqual(report["psnr"], psnr, places=9)

    def test_criteria_and_types(self):
        one, above = np.float32([1]), np.float32([1 + 2**-20])
        for expected, actual, options, passed in (
            (one, above, "", False),
            (one, above, "--ulps 08", True),
            (one, above, "--ulps 7", False),
            (one, above, "--rtol 1e-6", True),
            ([np.nan], [np.nan], "--atol inf", False),
            ([np.nan], [np.nan], "--equal-nan", True),
            (np.float16(3), np.uint8(3), "", True),
            ([True], [1 + 0j], "", True),
            (np.zeros((0, 3)), np.zeros((0, 3)), "", True),
        ):
            self.assertEqual(self.compare(expected, actual, options)["passed"], passed, options)
        report = self.compare([2**62 + 1], [2**62])
        self.assertEqual((report["first"]["expected"], report["ulps"]), (2**62 + 1, 1))
        report = self.compare([1j], [np.inf])
        self.assertEqual(report["first"], {"index": [0], "expected": [0, 1], "actual": "inf"})
        self.assertEqual(report["absolute"]["max"], "inf")
        self.assertIn("(0): expected 0+1i, actual inf", self.call("compare e.npy a.npy").stdout)

    def test_errors(self):
        self.compare(np.zeros((2, 3)), np.zeros((2, 3)))
        np.save(self.folder / "t.npy", np.zeros((3, 2)))
        np.save(self.folder / "h.npy", np.zeros((2, 3), "f2"))
        for line, cause in (
            ("e.npy h.npy --ulps 1", "h.npy holds float16"),
            ("e.npy t.npy", "e.npy is 2x3, but t.npy is 3x2"),
            ("e.npy none", "No such file"),
            ("e.npy a.npy --ulps 1 --atol 1", "excludes"),
            ("e.npy a.npy --atol -1", "not -1"),
            ("e.npy a.npy --rtol nan", "not nan"),
            ("e.npy a.npy --plot a.npy", "is the input"),
        ):
            self.refuse(f"compare {line}", cause)

    def test_the_plot_shows_a_single_wrong_cell(self):
        expected = smooth((3, 600, 1024))
        actual = expected.copy()
        actual[2, 101, 801] += 1
        actual[2, 300, 20] -= 0.99999
        plot = self.compare(expected, actual, "--plot p.png")["plot"]
        self.assertEqual(plot["slice"], "2,:,:")
        pixels = np.asarray(Image.open(self.folder / "p.png"))
        self.assertEqual(pixels.shape, (300, 3 * 512 + 16, 3))
        first, second, difference = (pixels[:, 520 * i :][:, :512] for i in range(3))
        cells = [[50, 400], [150, 10]]
        self.assertEqual(np.argwhere((first != second).any(2)).tolist(), cells)
        self.assertEqual(np.argwhere((difference != 255).any(2)).tolist(), cells)
        self.assertEqual([difference[y, x].argmax() for y, x in cells], [0, 2])  # red, blue
        for shape in ((), (5000,), (2, 3, 4, 5)):
            self.compare(np.ones(shape), np.full(shape, np.nan), "--plot p.png")
            self.assertEqual(
                np.asarray(Image.open(self.folder / "p.png"))[0, -1].tolist(), [255, 0, 255]
            )

    def test_a_survey_says_what_compress_does(self):
        field = smooth((2, 40, 33, 50))
        field[:, :5] = -999
        np.save(self.folder / "in.npy", field)
        rows = json.loads(self.succeed("survey in.npy --fill -999 --json"))
        self.assertEqual(len(self.succeed("survey in.npy").splitlines()), 1 + len(rows))
        for row in rows:
            restored = self.round_trip(field, f"--rel {row['rel']} --fill -999")
            info = json.loads(self.succeed("info f.bwz --json"))
            self.assertEqual(row["ratio"], info["ratio"])
            self.assertEqual(row["largest_error"], largest_error(field, restored))
            np.testing.assert_allclose(row["abs"], info["bound"], rtol=1e-12)
            rmse = np.sqrt(np.mean((field.astype("f8") - restored) ** 2))
            self.assertAlmostEqual(row["psnr"], 20 * np.log10(row["abs"] / row["rel"] / rmse))
            self.assertGreater(min(row["compress_mb_per_s"], row["decompress_mb_per_s"]), 0)

    def test_a_survey_of_a_range_wider_than_any_double(self):
        np.save(self.folder / "in.npy", [1e308, -1e308, 1e307, -3e307])
        row = json.loads(self.succeed("survey in.npy --json"))[0]
        self.assertAlmostEqual(row["abs"] / 2e307, 1)
