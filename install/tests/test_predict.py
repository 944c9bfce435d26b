"""The README's way from a table to sprepl predict."""

import csv
import gzip
import io
import re
import shutil

import pytest
from support import ROOT, sprepl


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder in which the README's lines about the penguins have run."""
    path = tmp_path_factory.mktemp("penguins")
    shutil.copy(ROOT / "lib/sp/testdata/penguins_raw.csv", path)
    blocks = re.findall(r"```go\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    (code,) = [block for block in blocks if "penguins_raw.csv" in block]
    done = sprepl("-e", code, cwd=path)
    assert done.returncode == 0, done.stderr
    return path


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_readme_leads_to_a_latex_table_and_to_predictions(folder):
    assert "\\toprule" in (folder / "penguins.tex").read_text()
    birds = table((folder / "penguins_raw.csv").read_text())
    done = sprepl("predict", "penguins.model", "penguins_raw.csv", cwd=folder)
    got = table(done.stdout)
    assert (done.returncode, list(got[0]), len(got)) == (0, ["prediction"], len(birds))
    assert sum(row["prediction"] != bird["Species"] for row, bird in zip(got, birds, strict=True)) <= 5


def test_standard_input_with_an_identifier_and_probabilities(folder):
    birds = table((folder / "penguins_raw.csv").read_text())[:3]
    birds[0] |= {"Individual ID": "=1+1", "Island": "Atlantis"}
    new = io.StringIO()
    writer = csv.DictWriter(new, sorted(set(birds[0]) - {"Species"}), delimiter=";", extrasaction="ignore")
    writer.writeheader()
    writer.writerows(birds)
    args = ["--id", "individual id", "penguins.model", "-", "--probabilities"]
    done = sprepl("predict", *args, stdin=new.getvalue(), cwd=folder)
    got = table(done.stdout)
    assert [row["Individual ID"] for row in got] == ["'=1+1", "N1A2", "N2A1"]
    assert "Atlantis" in done.stderr
    for row, bird in zip(got, birds, strict=True):
        chances = {name[2:]: float(p) for name, p in row.items() if name.startswith("p_")}
        assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
        assert row["prediction"] == max(chances, key=chances.__getitem__) == bird["Species"]


def test_faults_are_named_and_print_no_rows(folder):
    text = (folder / "penguins_raw.csv").read_text()
    (folder / "short.csv.gz").write_bytes(gzip.compress(text.replace("Island", "Isle").encode()))
    (folder / "cut.model").write_bytes((folder / "penguins.model").read_bytes()[:-40])
    for args, status, part in [
        (["penguins.model", "short.csv.gz"], 1, 'no column is named "Island"'),
        (["cut.model", "penguins_raw.csv"], 1, "damaged"),
        (["penguins_raw.csv", "penguins.model"], 1, "not a saved model"),
        (["penguins.model"], 2, "a model and a file"),
    ]:
        done = sprepl("predict", *args, cwd=folder)
        assert (done.returncode, done.stdout) == (status, "") and part in done.stderr


def test_a_doubt_names_the_flag_that_settles_it(folder):
    header, row = (folder / "penguins_raw.csv").read_text().splitlines()[:2]
    text = f"{header}\n{row.replace('2007-11-11', '11/12/2007')}\n"
    assert "--day-first" in sprepl("predict", "penguins.model", "-", stdin=text, cwd=folder).stderr
    assert "Adelie" in sprepl("predict", "penguins.model", "-", "--day-first=false", stdin=text, cwd=folder).stdout
