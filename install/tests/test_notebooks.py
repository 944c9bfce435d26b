"""Every notebook of the course runs under nbclient, draws, and checks its exercises."""

import os
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT, sprepl

COURSE = ROOT / "notebooks"
NOTEBOOKS = sorted([*COURSE.glob("*.ipynb"), *COURSE.glob("solutions/*.ipynb")])
RELEASED = sorted(COURSE.glob("testdata/release*/solutions/*.ipynb"))  # never rewritten


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: str(path.relative_to(COURSE)))
def test_notebook_runs_and_draws(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    refusals = add_wrong_answers(notebook) if path.parent.name == "solutions" else []
    if any("sp.Fetch(" in cell.source for cell in code) and not os.environ.get("SP_DATA"):
        pytest.skip("without $SP_DATA it would download its data")
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    nbformat.validate(notebook)
    bundles = [output.data for cell in code for output in cell.outputs if "data" in output]
    assert all("text/plain" in bundle for bundle in bundles)
    assert any(is_picture(output) for cell in code[:3] for output in cell.outputs), "the first picture comes late"
    assert not [output.text for cell in code for output in cell.outputs if output.get("name") == "stderr"]

    # A solution passes every check, of its exercises and of its prose. Unsolved, every check fails.
    marks = {bundle["text/plain"][0] for bundle in bundles if bundle["text/plain"].startswith(("✓", "✗"))}
    assert marks == ({"✓"} if path.parent.name == "solutions" else {"✗"})
    for answer, check in refusals:
        (verdict,) = (output.data["text/plain"] for output in check.outputs if "data" in output)
        assert re.match(r"✗.*\n  \S", verdict), f"the check says {verdict!r} to\n{answer}"


ANSWER = re.compile(r"^\s*// Solution:\n.*?// End\.$", re.DOTALL | re.MULTILINE)


def add_wrong_answers(notebook):
    """Put each wrong answer and its check before the right one, so that a lesson runs once. Return the pairs."""
    cells, refusals = [], []
    for i, cell in enumerate(notebook.cells):
        if marked := ANSWER.search(cell.source):
            check = notebook.cells[i + 1]
            wrong = marked[0].removesuffix("// End.").split("// Wrong:\n")[1:]
            assert wrong and "check" in check.metadata.tags, f"no wrong answer or no check for\n{cell.source}"
            for answer in wrong:
                source = cell.source.replace(marked[0], re.sub(r"(?m)^(\s*)// ", r"\1", answer))
                refusals.append((source, nbformat.v4.new_code_cell(check.source)))
                cells += [nbformat.v4.new_code_cell(source), refusals[-1][1]]
        cells.append(cell)
    notebook.cells = cells
    return refusals


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parts[-3]}/{path.name}")
def test_notebook_of_an_earlier_release_runs_unchanged(path, tmp_path):
    """The solutions hold all of the students' code, and check their own numbers. A pipe needs no pictures."""
    if "sp.Fetch(" in path.read_text() and not os.environ.get("SP_DATA"):
        pytest.skip("without $SP_DATA it would download its data")
    done = sprepl("run", shutil.copy(path, tmp_path), timeout=300)
    assert done.returncode == 0, done.stderr
    checks = path.read_text().count('"✓ ')
    assert checks > 0 and done.stdout.count("✓ ") == checks and "✗ not yet" not in done.stdout


def is_picture(output):
    bundle = output.get("data", {})
    return "image/png" in bundle or "image/svg+xml" in bundle or "<img" in bundle.get("text/html", "")
