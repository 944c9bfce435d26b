"""Pictures and tables survive nbconvert."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbconvert.preprocessors import SVG2PDFPreprocessor

PICTURES = [
    "sp.FScore(2).Matrix()",
    "display.SideBySide(sp.Hamming(2).Matrix(), display.Table{Rows: [][]any{{1}}})",
    "var slot display.Slot; for i := range 3 { slot.Show(sp.Weights{1, float64(i)}) }",
    'display.Interact(func(x float64) any { return sp.Weights{1, x} }, display.Slider("x", 0, 1, 0))',
]
TABLE = 'display.Table{Title: "Losses", Columns: []string{"a header"}, Rows: [][]any{{0.5}}}'


@pytest.fixture(scope="module")
def notebook():
    cells = [*map(nbformat.v4.new_code_cell, [*PICTURES, TABLE, "sp.FScore(2)"])]
    return NotebookClient(nbformat.v4.new_notebook(cells=cells), kernel_name="spkernel").execute()


def test_sanitised_html_keeps_pictures_and_headers(notebook):
    page, _ = HTMLExporter(sanitize_html=True, exclude_input=True).from_notebook_node(notebook)
    body = page[page.index("<body") :]
    assert body.count('src="data:image/png') == len(PICTURES)
    assert "<td><b>a header</b></td>" in body
    # The sanitiser's own parser adds a tbody to every table, and then writes it out.
    assert set(re.findall(r"&lt;/?(\w+)", body)) <= {"tbody"}


def test_latex_needs_no_converter_and_has_every_picture(notebook):
    outputs = [output.data for cell in notebook.cells for output in cell.outputs]
    assert sum("image/png" in data for data in outputs) == len(PICTURES)
    assert not any(SVG2PDFPreprocessor().from_format in data for data in outputs)
