"""The sessions in cases/*.json, each on a kernel of its own.

A cell must succeed unless it has "error": true. It may also give "stdout" (exact), "result" (the exact
text, or null for none), "error_has" and "stderr_has" (substrings).
"""

import json
from pathlib import Path

import pytest

CASES = {
    f"{path.stem}/{case['name']}": case["cells"]
    for path in sorted(Path(__file__).with_name("cases").glob("*.json"))
    for case in json.loads(path.read_text())
}


@pytest.mark.parametrize("name", CASES)
def test_case(kernel, name):
    for cell in CASES[name]:
        answer = kernel.run(cell["code"], stop_on_error=False)
        error = "".join("\n".join([c["evalue"], *c["traceback"]]) for c in answer.of_type("error"))
        stderr = "".join(c["text"] for c in answer.of_type("stream") if c["name"] == "stderr")
        results = [c["data"]["text/plain"] for c in answer.of_type("execute_result")]
        assert (answer.reply["status"] != "ok") == cell.get("error", False), (cell["code"], error)
        assert cell.get("error_has", "") in error, cell["code"]
        assert cell.get("stderr_has", "") in stderr, cell["code"]
        if "stdout" in cell:
            assert answer.stdout == cell["stdout"], cell["code"]
        if "result" in cell:
            assert results == ([] if cell["result"] is None else [cell["result"]]), cell["code"]
