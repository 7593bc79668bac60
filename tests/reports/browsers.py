"""Chromium and Firefox, headless, on local files. Neither may look up a host or run a service of its own."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

PATIENCE = 120
_CHROMIUM_FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync
    disable-component-update remote-debugging-port=0"""
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


class Browser:
    """One tab. `events` holds what the browser has reported since the page was opened."""

    def __init__(self, socket):
        self.socket, self.count, self.events = socket, 0, []

    def send(self, method, **params):
        self.count += 1
        self.socket.send(json.dumps({"id": self.count, "method": method, "params": params, **self.envelope}))
        while (message := json.loads(self.socket.recv(PATIENCE))).get("id") != self.count:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def reported(self, method):
        self.run("0")
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, width, fragment=""):
        self.navigate("about:blank")
        self.resize(width, 800)
        self.events.clear()
        self.navigate(path.as_uri() + fragment)

    def run(self, code):
        """The value of the expression, once the page has been drawn again."""
        drawn = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
        return json.loads(self.evaluate(f"(async () => {{ {drawn}; return JSON.stringify(({code}) ?? null) }})()"))

    def wait_for(self, code):
        deadline = time.monotonic() + PATIENCE / 4
        while not self.run(code):
            assert time.monotonic() < deadline, f"never true: {code}"


class Chromium(Browser):
    """Driven by the DevTools protocol."""

    programs, address = ("chromium", "chromium-browser"), r"DevTools listening on (\S+)"

    @staticmethod
    def arguments(profile, is_dark):
        flags = [*_CHROMIUM_FLAGS.split(), f"user-data-dir={profile}", "host-resolver-rules=MAP * ~NOTFOUND"]
        flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        return [f"--{flag}" for flag in (*flags, f"blink-settings=preferredColorScheme={int(not is_dark)}")]

    @staticmethod
    def endpoint(address):
        return address

    def start(self):
        self.envelope = {}
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self.envelope = self.send("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def navigate(self, url):
        self.send("Page.navigate", url=url)
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.events.append(json.loads(self.socket.recv(PATIENCE)))
        self.events = [event for event in self.events if event.get("method") != "Page.loadEventFired"]

    def evaluate(self, code):
        answer = self.send("Runtime.evaluate", expression=code, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"]["value"]

    def press(self, *keys):
        for key in keys:
            text, code = {"Enter": ("\r", 13), "Tab": ("", 9)}.get(key, (key, 0))
            for kind in ("keyDown", "keyUp"):
                self.send("Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code)

    def requests(self):
        return [each["request"]["url"] for each in self.reported("Network.requestWillBeSent")]

    def errors(self):
        return [*self.reported("Runtime.exceptionThrown"), *self.reported("Log.entryAdded")]

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])

    def pdf(self):
        return base64.b64decode(self.send("Page.printToPDF")["data"])


class Firefox(Browser):
    """Driven by WebDriver BiDi."""

    programs, address, envelope = ("firefox-esr", "firefox"), r"WebDriver BiDi listening on (\S+)", {}

    @staticmethod
    def arguments(profile, is_dark):
        preferences = _FIREFOX_PREFERENCES | {"ui.systemUsesDarkTheme": int(is_dark)}
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
        (profile / "user.js").write_text("\n".join(lines))
        return ["--headless", "--no-remote", "--profile", str(profile), "--remote-debugging-port", "0"]

    @staticmethod
    def endpoint(address):
        return f"{address}/session"

    def start(self):
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.tab])

    def resize(self, width, height):
        self.send("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})

    def navigate(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, code):
        answer = self.send("script.evaluate", expression=code, target={"context": self.tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]["value"]

    def press(self, *keys):
        values = [{"Enter": "\ue007", "Tab": "\ue004"}.get(key, key) for key in keys]
        actions = [{"type": kind, "value": value} for value in values for kind in ("keyDown", "keyUp")]
        self.send("input.performActions", context=self.tab, actions=[{"type": "key", "id": "keys", "actions": actions}])

    def requests(self):
        return [each["request"]["url"] for each in self.reported("network.beforeRequestSent")]

    def errors(self):
        """A busy Firefox may lay out a formula before it has read all of it, and then counts its parts wrongly."""
        return [each for each in self.reported("log.entryAdded") if "Incorrect number of children" not in each["text"]]

    def screenshot(self):
        return base64.b64decode(self.send("browsingContext.captureScreenshot", context=self.tab)["data"])

    def pdf(self):
        return base64.b64decode(self.send("browsingContext.print", context=self.tab)["data"])


def program_of(kind):
    return next(filter(None, map(shutil.which, kind.programs)), None)


@contextmanager
def launched(kind, folder, is_dark=False):
    """The browser with a new profile in the folder, on a system that prefers a dark theme or a light one."""
    log, profile = folder / "browser.log", folder / "profile"
    profile.mkdir()
    command, environment = [program_of(kind), *kind.arguments(profile, is_dark)], os.environ | {"HOME": str(folder)}
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (found := re.search(kind.address + r"\n", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            with connect(kind.endpoint(found[1]), proxy=None, max_size=None, ping_interval=None) as socket:
                browser = kind(socket)
                browser.start()
                yield browser
        finally:
            process.terminate()
