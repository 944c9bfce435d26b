"""What the tests of sprepl sweep share: a notebook whose runs can be held, and a sweep to watch."""

import csv
import os
import signal
import subprocess

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_notebook
from support import TIMEOUT, wait_until

# Each try adds its process to the file tries/N, and waits while there is a file hold-N.
HELD = """
log := os.OpenFile(fmt.Sprint("tries/", n), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
fmt.Fprintln(log, os.Getpid())
for {
    if _, err := os.Stat(fmt.Sprint("hold-", n)); err != nil {
        break
    }
    time.Sleep(20 * time.Millisecond)
}
display.Record("square", n*n)
"""


class Study:
    def __init__(self, folder):
        self.folder, self.notebook, self.out = folder, folder / "fit.ipynb", folder / "fit.sweep"
        self.started = []
        (folder / "tries").mkdir(parents=True)
        self.write(HELD)

    def write(self, *cells):
        parameters = new_code_cell('n, name := 0, ""', metadata={"tags": ["parameters"]})
        nbformat.write(new_notebook(cells=[parameters, *map(new_code_cell, cells)]), self.notebook)

    def hold(self, *ns):
        """Holds these runs, and lets the others go."""
        for path in self.folder.glob("hold-*"):
            if int(path.name[5:]) not in ns:
                path.unlink()
        for n in ns:
            (self.folder / f"hold-{n}").touch()

    def start(self, *args):
        self.log = self.folder / f"log-{len(self.started)}"
        with self.log.open("w") as log:
            command = ["sprepl", "sweep", self.notebook, *args]
            self.started.append(subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True))
        return self.started[-1]

    def said(self):
        return self.log.read_text()

    def hear(self, text):
        wait_until(lambda: text in self.said(), lambda: f"{text!r} in:\n{self.said()}")

    def finish(self, status=0):
        assert self.started[-1].wait(TIMEOUT) == status, self.said()
        return self.said()

    def sweep(self, *args, status=0):
        self.start(*args)
        return self.finish(status)

    def interrupt(self):
        os.killpg(self.started[-1].pid, signal.SIGINT)  # as a terminal does
        return self.finish(130)

    def pids(self, n):
        path = self.folder / "tries" / str(n)
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def tries(self, *ns):
        return [len(self.pids(n)) for n in ns]

    def worker(self, n, attempt=1):
        """Waits for that try at a run, and returns the process of its cells."""
        wait_until(lambda: len(self.pids(n)) >= attempt, lambda: f"try {attempt} at run {n}:\n{self.said()}")
        return psutil.Process(self.pids(n)[attempt - 1])

    def rows(self):
        with (self.out / "results.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def column(self, name):
        return [row[name] for row in self.rows()]

    def close(self):
        self.hold()
        for process in self.started:
            process.kill()
            process.wait()
