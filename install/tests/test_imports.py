"""A notebook imports a package of its user's, through a real kernel."""

import os
import shutil
import subprocess

import pytest
from support import Kernel


@pytest.mark.skipif("-trimpath" not in os.environ.get("GOFLAGS", ""), reason="it would compile everything again")
def test_a_loss_follows_edits_to_a_local_package(tmp_path, monkeypatch):
    go = shutil.which("go", path=os.environ["PATH_WITH_GO"])
    compiled = subprocess.run([go, "env", "GOCACHE"], capture_output=True, text=True, check=True).stdout.strip()
    monkeypatch.setenv("PATH", os.environ["PATH_WITH_GO"])
    monkeypatch.setenv("GOCACHE", compiled)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "go.mod").write_text("module thesis\n\ngo 1.26\n")
    (tmp_path / "costs").mkdir()
    source = tmp_path / "costs/costs.go"
    source.write_text("package costs\n\nfunc Miss() float64 { return 5 }\n")
    with Kernel(cwd=tmp_path) as kernel:
        kernel.run("weight := 2.0")
        answer = kernel.run(
            'import "thesis/costs"\n'
            'loss := sp.Classes(2).Loss("priced", func(z, y int) float64 { return weight * costs.Miss() })\n'
            "loss.Of(0, 1)"
        )
        assert answer.value == "10"
        bars = [c["data"] for c in answer.of_type("display_data") + answer.of_type("update_display_data")]
        assert not bars or ("<progress" in bars[0]["text/html"] and bars[-1]["text/plain"] == "")
        source.write_text("package costs\n\nfunc Miss() float64 { return 7 }\n")
        assert kernel.run("loss.Of(0, 1)").value == "14"
