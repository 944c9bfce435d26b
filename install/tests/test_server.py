"""The kernel behind a real Jupyter Server on loopback: JupyterLab in a browser, and a whole class."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import threading
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import psutil
import pytest
import websocket
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from support import TIMEOUT, wait_for_end, wait_until

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
STUDENTS = 20


class Server:
    def __init__(self, folder):
        self.folder, self.token = folder, secrets.token_hex()
        options = [
            "--no-browser", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={self.token}",
            "--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--log-level=WARN",
            *["--allow-root"] * IS_ROOT,
        ]  # fmt: skip
        self.process = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder)
        info = Path(os.environ["JUPYTER_RUNTIME_DIR"], f"jpserver-{self.process.pid}.json")
        wait_until(lambda: info.exists() and info.read_text().endswith("}"), "the server")
        self.address = f"127.0.0.1:{json.loads(info.read_text())['port']}"

    def call(self, method, path, body=None):
        request = urllib.request.Request(
            f"http://{self.address}/api/{path}",
            method=method,
            data=body and json.dumps(body).encode(),
            headers={"Authorization": f"token {self.token}"},
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT) as response:
            return json.loads(response.read() or "null")

    def kernel_processes(self):
        return [p for p in psutil.Process(self.process.pid).children(recursive=True) if p.name() == "spkernel"]

    def end_sessions(self):
        processes = self.kernel_processes()
        for session in self.call("GET", "sessions"):
            self.call("DELETE", f"sessions/{session['id']}")
        wait_for_end(processes)


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("served"))
    yield started
    started.process.terminate()
    started.process.wait(TIMEOUT)


@pytest.fixture
def server(shared_server):
    """A notebook's kernel outlives its browser, and the next test must not find it."""
    yield shared_server
    shared_server.end_sessions()


def printed_by(connection, code):
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": "test", "version": "5.5"}
    request = {"header": header, "parent_header": {}, "metadata": {}, "content": {"code": code}, "channel": "shell"}
    connection.send(json.dumps(request))
    printed = ""
    while True:
        message = json.loads(connection.recv())
        if message["parent_header"].get("msg_id") == header["msg_id"]:
            assert message["msg_type"] != "error", message["content"]
            printed += message["content"].get("text", "")
            if message["content"].get("execution_state") == "idle":
                return printed


def test_a_class_works_at_once(server):
    everyone = threading.Barrier(STUDENTS, timeout=2 * TIMEOUT)

    def student(number):
        kernel = server.call("POST", "kernels", {"name": "spkernel"})["id"]
        url = f"ws://{server.address}/api/kernels/{kernel}/channels?token={server.token}"
        connection = websocket.create_connection(url, timeout=2 * TIMEOUT, http_no_proxy=["127.0.0.1"])
        printed_by(connection, f"me := {number}")
        everyone.wait()
        fit = """data := sp.DigitSegments().Head(300)
            model := sp.FScore(7).QS(sp.Ridge(sp.Gaussian(0.001), 0.01)).Fit(ctx, data)
            fmt.Print(me, model.Risk(ctx, data))"""
        answer = printed_by(connection, fit).split()
        connection.close()
        return kernel, int(answer[0]), float(answer[1])

    with ThreadPoolExecutor(STUDENTS) as pool:
        kernels, numbers, risks = zip(*pool.map(student, range(STUDENTS)), strict=True)
        assert list(numbers) == list(range(STUDENTS))
        assert len(set(risks)) == 1 and 0 < risks[0] < 0.2
        processes = server.kernel_processes()
        assert len(processes) >= 2 * STUDENTS
        list(pool.map(lambda kernel: server.call("DELETE", f"kernels/{kernel}"), kernels))
    wait_for_end(processes)


@pytest.fixture
def browser(tmp_path):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (
        "headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync",
        "disable-component-update", "disable-dev-shm-usage", "no-proxy-server", "window-size=1200,1600",
        f"user-data-dir={tmp_path}", *["no-sandbox"] * IS_ROOT,
    ):  # fmt: skip
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


class Lab:
    """A notebook in JupyterLab, whose last cell is being edited."""

    def __init__(self, browser):
        self.browser = browser

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
        return self.browser.execute_script(script, selector)

    def see(self, selector, text=""):
        wait_until(lambda: any(text in t for t in self.texts(selector)), lambda: f"{text!r} in {self.texts(selector)}")

    def until_idle(self):
        script = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        wait_until(lambda: self.browser.execute_script(script), "an idle kernel", timeout=2 * TIMEOUT)

    def until_ready(self):
        self.until_idle()
        wait_until(lambda: not self.texts("#jupyterlab-splash"), "the splash screen to go")

    def command(self, name):
        self.browser.execute_script("window.jupyterapp.commands.execute(arguments[0])", name)

    def type(self, *keys):
        editor = self.browser.find_elements(By.CSS_SELECTOR, ".jp-Notebook .jp-Cell .cm-content")[-1]
        editor.click()
        editor.send_keys(*keys)

    def run(self, code, shows):
        cells = len(self.texts(".jp-Notebook .jp-Cell .cm-content"))
        self.type(code, Keys.SHIFT, Keys.ENTER)
        wait_until(lambda: len(self.texts(".jp-Notebook .jp-Cell .cm-content")) > cells, "a new cell")
        self.see(".jp-OutputArea-output", shows)

    def press(self, command):
        self.browser.find_element(By.CSS_SELECTOR, f'.jp-NotebookPanel-toolbar [data-command="{command}"]').click()


def open_notebook(server, browser, name, *cells):
    spec = {"name": "spkernel", "display_name": "Go (structpred)", "language": "go"}
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata={"kernelspec": spec})
    nbformat.write(notebook, server.folder / f"{name}.ipynb")
    browser.get(f"http://{server.address}/lab/workspaces/{name}/tree/{name}.ipynb?token={server.token}")
    lab = Lab(browser)
    lab.until_ready()
    return lab


SLIDER = """data := sp.DigitSegments()
display.Interact(func(lambda float64) any {
    alpha := sp.FScore(7).QS(sp.Ridge(sp.Gaussian(1e-3), lambda)).Fit(ctx, data.Head(200)).Alpha(data.X[900])
    return display.Line(nil, alpha).Title(fmt.Sprintf("λ is %.1g", lambda))
}, display.LogSlider("λ", 1e-6, 1, 1e-3))"""


def test_dragging_a_slider_changes_the_picture(server, browser):
    lab = open_notebook(server, browser, "slider", SLIDER)

    def pictures():
        script = """return [...document.querySelectorAll('.jp-OutputArea-output img')]
            .filter(i => i.checkVisibility() && i.naturalWidth > 100).map(i => [i.alt, i.src])"""
        return browser.execute_script(script)

    def drag(pixels, title):
        handle = wait_until(lambda: browser.find_elements(By.CSS_SELECTOR, ".noUi-handle"), "a slider")[0]
        mouse = ActionChains(browser, duration=20).click_and_hold(handle)
        for _ in range(10):
            mouse.move_by_offset(pixels // 10, 0)
        mouse.release().perform()
        wait_until(lambda: [alt for alt, _ in pictures()] == [title], lambda: f"{title} in {str(pictures())[:200]}")
        return pictures()[0][1]

    lab.press("notebook:run-cell-and-select-next")
    lab.see(".widget-readout", "0.001")
    ((_, first),) = wait_until(lambda: len(pictures()) == 1 and pictures(), "one picture")
    assert drag(250, "λ is 1") != first

    lab.command("docmanager:save")
    wait_until(lambda: "widget-view" in (server.folder / "slider.ipynb").read_text(), "the saved notebook")
    browser.refresh()
    lab.until_ready()
    assert drag(-380, "λ is 1e-06") != first

    # With its kernel gone, the notebook shows the picture at the starting value.
    server.end_sessions()
    browser.refresh()
    lab.until_ready()
    wait_until(lambda: [src for _, src in pictures()] == [first], "the first picture")


def test_jupyterlab(server, browser):
    lab = open_notebook(server, browser, "try", "")

    lab.run("kept := 6; kept * 7", shows="42")

    lab.run("sp.FScore(3).Matrix()", shows="")
    drawn = "return [...document.querySelectorAll('.jp-OutputArea-output img')].some(i => i.naturalWidth > 100)"
    wait_until(lambda: browser.execute_script(drawn), "a picture")

    lab.type("strings.ToUp", Keys.TAB)
    lab.see(".jp-Completer-item", "ToUpperSpecial")
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    lab.run('("quiet")', shows="QUIET")

    lab.run("var a, b int; fmt.Scanln(&a); fmt.Scanln(&b); a * b", shows="")
    unanswered = ".jp-Stdin-input:placeholder-shown"  # an answered box stays for a moment
    for answer in ("111", "9"):
        (box,) = wait_until(lambda: browser.find_elements(By.CSS_SELECTOR, unanswered), "a question")
        box.send_keys(answer, Keys.ENTER)
    lab.see(".jp-OutputArea-output", "999")

    lab.run('fmt.Println("spinning"); for {}', shows="spinning")
    lab.press("notebook:interrupt-kernel")
    lab.see(".jp-OutputArea-output", "interrupted")
    lab.run("kept * 111", shows="666")

    before = server.kernel_processes()
    lab.press("notebook:restart-kernel")
    lab.see(".jp-Dialog .jp-mod-accept")
    browser.find_element(By.CSS_SELECTOR, ".jp-Dialog .jp-mod-accept").click()
    wait_for_end(before)
    lab.until_idle()
    lab.run("kept", shows="undefined: kept")
