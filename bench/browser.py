"""Headless Chromium, driven over its debugging pipe, as the judge of which words can be seen.

A word is six digits. It is visible if putting blanks of the same width in its place changes the screenshot.
"""

import base64
import io
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import numpy as np
from PIL import Image

from kotonia.text.html.lengths import HEIGHT, WIDTH

ROUNDING = 6  # levels in 255
SPECK = 3  # pixels
STRIP = 160  # pixels shown of each generated page, around its word

_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
    *("--hide-scrollbars", "--disable-lcd-text", "--remote-debugging-pipe"),
]
# The frames inherit the policy, so nothing is fetched, and the sandbox keeps their scripts off.
_PAGE = """<!doctype html><body style="margin:0">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"""
_SCRIPT = """
async function show(pages, width, height, strip) {
  document.querySelectorAll('div').forEach(old => old.remove());
  window.words = {};
  const frames = pages.map(html => {
    const holder = document.body.appendChild(document.createElement('div'));
    holder.style = `height:${strip}px;overflow:hidden`;
    holder.innerHTML = `<iframe sandbox=allow-same-origin width=${width} height=${height} style=border:0>`;
    const page = holder.firstChild.contentDocument;
    page.open(); page.write(html); page.close();
    return holder.firstChild;
  });
  await new Promise(done => setTimeout(done, 100));
  return frames;
}
function texts(page) {
  const walker = page.createTreeWalker(page, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode())
    if (!walker.currentNode.parentElement.closest('style,script')) found.push(walker.currentNode);
  return found;
}
function boxes(page) {
  const found = {};
  for (const node of texts(page)) for (const match of node.data.matchAll(/\\d{6}/g)) {
    const range = page.createRange();
    range.setStart(node, match.index); range.setEnd(node, match.index + 6);
    const box = range.getBoundingClientRect();
    words[match[0]] = node; found[match[0]] = [box.left, box.top, box.right, box.bottom];
  }
  return found;
}
function blank(list) {
  for (const word of list)
    if (words[word]) words[word].data = words[word].data.replace(word, '\\u2007'.repeat(6));
}
async function showCases(pages, width, height, strip) {
  for (const frame of await show(pages, width, height, strip)) {
    // Scroll down to the word, as a reader would.
    const top = () => Math.max(0, (Object.values(boxes(frame.contentDocument))[0]?.[1] ?? 0) - strip / 3);
    if (top() > height - strip) frame.contentWindow.scrollTo(0, top());
    frame.style.marginTop = -Math.min(top(), height - strip) + 'px';
  }
}
async function showTemplate(html, width, height) {
  const [frame] = await show([html], width, height, height), page = frame.contentDocument;
  let serial = 100000;
  for (const node of texts(page)) node.data = node.data.replace(/[\\p{L}\\p{N}]+/gu, () => serial++);
  frame.parentNode.style.height = (frame.height = page.documentElement.scrollHeight) + 'px';
  const doctype = page.doctype ? new XMLSerializer().serializeToString(page.doctype) : '';
  return [doctype + page.documentElement.outerHTML, boxes(page), +frame.height];
}
"""


class Browser:
    def __init__(self, commands, answers):
        self.commands, self.answers = commands, answers
        self.serial, self.session, self.buffer = 0, {}, b""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.call("Page.setDocumentContent", frameId=target, html=_PAGE)
        self.call("Runtime.evaluate", expression=_SCRIPT)

    def cases(self, pages):
        """`visible`, `speck` or `hidden` for each of `{word: html}`."""
        self.run("showCases", list(pages.values()), WIDTH, HEIGHT, STRIP)
        before = self.screenshot(STRIP * len(pages))
        self.run("blank", list(pages))
        change = np.abs(before - self.screenshot(STRIP * len(pages))).max(axis=2)
        return {word: _verdict(change[row * STRIP : (row + 1) * STRIP]) for row, word in enumerate(pages)}

    def template(self, html):
        """The page with each word made a number of its own, and the verdict on each."""
        numbered, boxes, height = self.run("showTemplate", html, WIDTH, HEIGHT)
        verdicts = {}
        before = self.screenshot(height)
        while left := [word for word in boxes if word not in verdicts]:
            batch = []  # words that do not overlap, so that each change has one cause
            for word in left:
                if not any(_overlap(boxes[word], boxes[other]) for other in batch):
                    batch.append(word)
            self.run("blank", batch)
            after = self.screenshot(height)
            change, before = np.abs(before - after).max(axis=2), after
            for word in batch:
                x, y, x2, y2 = (max(0, round(edge)) for edge in boxes[word])
                verdicts[word] = _verdict(change[y:y2, x:x2])
        return numbered, verdicts

    def screenshot(self, height):
        size = {"width": int(WIDTH), "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        data = base64.b64decode(self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"])
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), dtype=np.int16)

    def run(self, function, *arguments):
        expression = f"{function}(...{json.dumps(arguments)})"
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def call(self, method, **params):
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": params} | self.session
        self.commands.write(json.dumps(message).encode() + b"\0")
        self.commands.flush()
        while True:
            while b"\0" not in self.buffer:
                if not (chunk := self.answers.read1(1 << 20)):
                    raise SystemExit("Chromium has stopped.")
                self.buffer += chunk
            line, _, self.buffer = self.buffer.partition(b"\0")
            if (answer := json.loads(line)).get("id") == self.serial:
                return answer["result"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        raise SystemExit("Chromium is not on the PATH. Install it, such as with `apt install chromium`.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = [*_FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium wants its pipe on descriptors 3 and 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                yield Browser(process.stdin, process.stdout)
            finally:
                process.terminate()


def _verdict(change):
    rows, columns = np.nonzero(change > ROUNDING)
    if not len(rows):
        return "hidden"
    return "speck" if min(np.ptp(rows), np.ptp(columns)) < SPECK else "visible"


def _overlap(a, b):
    return min(a[2], b[2]) - max(a[0], b[0]) > 0.5 and min(a[3], b[3]) - max(a[1], b[1]) > 0.5
