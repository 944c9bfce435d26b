"""Real clients of the two commands."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import zmq
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT = 60


def wait_until(condition, what, timeout=TIMEOUT):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for_end(processes):
    wait_until(lambda: all(map(has_ended, processes)), f"the end of {processes}", timeout=15)


def sprepl(*args, stdin="", timeout=TIMEOUT, **options):
    return subprocess.run(
        ["sprepl", *map(str, args)], input=stdin, capture_output=True, text=True, timeout=timeout, **options
    )


@dataclass
class Answer:
    reply: dict
    outputs: list  # what was published between busy and idle

    @property
    def types(self):
        return [m["msg_type"] for m in self.outputs]

    def of_type(self, msg_type):
        return [m["content"] for m in self.outputs if m["msg_type"] == msg_type]

    @property
    def stdout(self):
        return "".join(c["text"] for c in self.of_type("stream") if c["name"] == "stdout")

    @property
    def value(self):
        assert self.reply["status"] == "ok", self.reply
        (result,) = self.of_type("execute_result")
        return result["data"]["text/plain"]


class Kernel:
    def __init__(self, cwd, key=None, **options):
        self.manager = KernelManager(kernel_name="spkernel", **{"ip": "127.0.0.1", **options})
        if key is not None:
            self.manager.session.key = key
        self.manager.start_kernel(cwd=str(cwd))
        self.client = self.connect()

    def connect(self):
        client = self.manager.client()
        client.context.setsockopt(zmq.RECONNECT_IVL, 2)
        client.start_channels(hb=False)
        assert client.get_iopub_msg(timeout=TIMEOUT)["msg_type"] == "iopub_welcome"
        return client

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def processes(self):
        root = psutil.Process(self.manager.provisioner.pid)
        return [root, *root.children(recursive=True)]

    def send(self, channel, msg_type, content):
        message = self.client.session.msg(msg_type, content)
        getattr(self.client, f"{channel}_channel").send(message)
        return message["header"]["msg_id"]

    def published(self, request):
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") == request:
                yield message

    def outputs(self, request):
        found = []
        for message in self.published(request):
            if message["content"].get("execution_state") == "idle":
                return found
            if message["msg_type"] != "status":
                found.append(message)

    def reply(self, request, channel="shell"):
        message = getattr(self.client, f"get_{channel}_msg")(timeout=TIMEOUT)
        assert message["parent_header"]["msg_id"] == request
        return message["content"]

    def answer(self, request, channel="shell"):
        outputs = self.outputs(request)
        return Answer(self.reply(request, channel), outputs)

    def run(self, code, **options):
        return self.answer(self.client.execute(code, **options))

    def start(self, code):
        """Start a cell, and return its request once it has printed something."""
        request = self.client.execute(code)
        next(m for m in self.published(request) if m["msg_type"] == "stream")
        return request
