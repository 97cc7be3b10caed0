"""Reads the grids that write_vtk writes with VTK's own reader, which is also ParaView's."""

import os
import subprocess
import tempfile
import unittest

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

NAME = "ρ <\"in\"> & 'out'\t😀 "
SPACING = np.array([0.5, 2, 4])
ORIGIN = np.array([10, 20, 30])


class Vtk(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = folder.name
        subprocess.run([os.environ["WRITE_VTK"], cls.folder, NAME], check=True)

    def read(self, name):
        reader = vtkXMLUnstructuredGridReader()
        complaints = []
        reader.AddObserver("ErrorEvent", lambda *_: complaints.append(name))
        reader.SetFileName(f"{self.folder}/{name}.vtu")
        reader.Update()
        self.assertEqual(complaints, [])
        return reader.GetOutput()

    def test_cells_lie_at_their_places_and_share_corners(self):
        for dim, shape in ((1, "vtkLine"), (2, "vtkPixel"), (3, "vtkVoxel")):
            mesh = self.read(dim)
            self.assertEqual(mesh.GetNumberOfCells(), 3**dim)
            self.assertEqual(mesh.GetNumberOfPoints(), 4**dim)
            places = vtk_to_numpy(mesh.GetCellData().GetArray("place"))
            self.assertEqual(len(np.unique(places, axis=0)), 3**dim)
            steps = np.array([[k & 1, k >> 1 & 1, k >> 2] for k in range(2**dim)])
            for index, place in enumerate(places):
                cell = mesh.GetCell(index)
                self.assertEqual(cell.GetClassName(), shape)
                corners = vtk_to_numpy(cell.GetPoints().GetData())
                np.testing.assert_array_equal(corners, ORIGIN + (place + steps) * SPACING)

    def test_values_and_names_arrive_unchanged(self):
        data = self.read(3).GetCellData()
        x = vtk_to_numpy(data.GetArray("place"))[:, 0].astype(float)
        np.testing.assert_array_equal(vtk_to_numpy(data.GetArray(NAME)), x / 3)
        np.testing.assert_array_equal(vtk_to_numpy(data.GetArray("flag")), x == -1)

    def test_an_empty_grid_opens(self):
        self.assertEqual(self.read("empty").GetNumberOfCells(), 0)


if __name__ == "__main__":
    unittest.main()
