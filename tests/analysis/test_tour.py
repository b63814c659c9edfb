"""The notebook in examples/, run by a real kernel on the sample logs."""

import os

import pytest

from tests.paths import ROOT


def test_the_tour_runs_and_shows_tables_plots_and_pages(monkeypatch):
    nbclient = pytest.importorskip("nbclient", reason="nbclient is not installed")
    nbformat = pytest.importorskip("nbformat")
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    nbformat.validate(notebook)
    client = nbclient.NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}})
    client.execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if "Warning" in output.get("text", "")] == []
    shown = [output.data for output in outputs if "data" in output]
    pages = "".join(data.get("text/html", "") for data in shown)
    assert sum("image/png" in data for data in shown) == 10
    assert "Dataset <code>" in pages
    assert pages.count('<iframe title="Mahjong replay"') == 2
    assert pages.count('<iframe title="Report"') == 1
