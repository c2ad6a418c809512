"""Headless Chromium, driven over its DevTools pipe."""
import json
import os
import shlex
import subprocess

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--remote-debugging-pipe", "--window-size=1150,900"]


class Browser:
    def __init__(self, program, profile):
        command = [program, *FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        self.child = subprocess.Popen(
            f"exec timeout 300 {shlex.join(command)} 3<&0 4>&1 >&2",
            shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, bufsize=0)
        self.unread = b""
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True,
                                 **target)
        self.call("Page.enable")

    def receive(self, wanted):
        while True:
            while b"\0" not in self.unread:
                more = self.child.stdout.read(1 << 16)
                assert more, "Chromium has gone"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            if wanted(message := json.loads(text)):
                return message

    def call(self, method, **params):
        request = dict(self.session, id=1, method=method, params=params)
        self.child.stdin.write(json.dumps(request).encode() + b"\0")
        return self.receive(lambda message: "id" in message)["result"]

    def open(self, path):
        self.call("Page.navigate", url=path.as_uri())
        self.receive(lambda m: m.get("method") == "Page.loadEventFired")

    def __call__(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression,
                           returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        """The expression's value for each element e that matches."""
        return self(f"[...document.querySelectorAll({json.dumps(selector)})]"
                    f".map(e => {expression})")

    def close(self):
        self.child.stdin.close()
        self.child.wait()
