"""A Go that the engine does not know never leaves a dead kernel installed."""

import json
import os
import re
import subprocess

from support import ROOT


def test_install_refuses_a_build_that_cannot_run_a_cell(tmp_path):
    # A worker that dies at once stands in for a runtime of another layout.
    fault = tmp_path / "fault.go"
    fault.write_text('package main\nimport "os"\nfunc init() { if len(os.Args) == 1 { panic("new layout") } }')
    overlay = tmp_path / "overlay.json"
    overlay.write_text(json.dumps({"Replace": {str(ROOT / "cmd/spkernel/fault.go"): str(fault)}}))
    done = subprocess.run(
        ["go", "run", "-overlay", overlay, "./cmd/spkernel", "install", "--display-name", "Ada's Go"],
        cwd=ROOT,
        env={**os.environ, "PATH": os.environ["PATH_WITH_GO"], "JUPYTER_DATA_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    known = re.search(r"KNOWN_GO := (\S+)", (ROOT / "Makefile").read_text())[1]
    assert done.returncode == 1 and "new layout" in done.stderr and not (tmp_path / "kernels").exists()
    assert f"\tGOTOOLCHAIN={known} go run ./cmd/spkernel install --display-name 'Ada'\\''s Go'\n" in done.stderr
    assert f"GOTOOLCHAIN={known}" in (ROOT / "interp/internal/engine/abi/check.go").read_text()
