"""Measures the site in Chromium, beside native bgolly. Run `scripts/build-site` first.

It needs chromedriver, bgolly and Golly's patterns. docs/performance.md has the method.
"""

import functools
import gzip
import http.server
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import threading
import time
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

SITE = Path(__file__).parent.parent / "target" / "site"
PATTERNS = Path("/usr/share/golly/Patterns")
# The patterns of `teralife bench --only plane`, with the base-2 logarithm of their generations.
PLANE_CASES = [
    ("Life/Methuselahs/lidka-predecessor.rle", 30),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 24),
    ("HashLife/metapixel-galaxy.mc.gz", 20),
    ("HashLife/linear-propagator-p237228340.mc.gz", 22),
    ("HashLife/gotts-dots.mc", 36),
]
SOUP_SIDE = 4096
SOUP_GENERATIONS = 1024
# Each time is the best of this many. The two programs take turns.
TRIES = 3

# Waits for a generation. Gives the status line, and the milliseconds since the page began to load.
AWAIT_GENERATION = """
const [generation, done] = arguments;
const status = document.getElementById("status");
function check() {
  const text = status.textContent;
  if (text.startsWith(`generation ${generation},`)) done([text, performance.now()]);
}
new MutationObserver(check).observe(status, { childList: true });
check();
"""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Chromium:
    """One headless browser, with the site on a port of this machine."""

    def __init__(self) -> None:
        handler = functools.partial(QuietHandler, directory=str(SITE))
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.site = f"http://127.0.0.1:{server.server_port}/"

        self.driver = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
        )
        assert self.driver.stdout
        matches = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.session = f"http://127.0.0.1:{next(filter(None, matches))[1]}/session"
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
        ]
        flags.append("--window-size=1200,800")
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        options = {"goog:chromeOptions": {"args": flags}, "timeouts": {"script": 300_000}}
        self.session += "/" + self.send("", {"capabilities": {"alwaysMatch": options}})["sessionId"]

    def send(self, command: str, body: object, method: str = "POST") -> Any:
        request = urllib.request.Request(
            self.session + command, json.dumps(body).encode(), method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)["value"]

    def time_link(self, parameters: dict[str, str], generations: int) -> tuple[float, int]:
        """The seconds from following a link until its generation shows, and the population."""
        fragment = urllib.parse.urlencode({**parameters, "generation": generations})
        self.send("/url", {"url": "about:blank"})
        self.send("/url", {"url": f"{self.site}#{fragment}"})
        status, milliseconds = self.send(
            "/execute/async", {"script": AWAIT_GENERATION, "args": [str(generations)]}
        )
        return milliseconds / 1000, int(status.split()[-1])

    def close(self) -> None:
        self.send("", {}, "DELETE")
        self.driver.terminate()


def time_bgolly(path: Path, algorithm: str, generations: int) -> tuple[float, int]:
    """The seconds of a whole process that takes the run as one step, and the last population."""
    steps = ["-m", str(generations), "-i", str(max(generations, 1))]
    began = time.perf_counter()
    printed = subprocess.check_output(
        ["bgolly", "-a", algorithm, "-M", "4000", *steps, path], text=True
    )
    seconds = time.perf_counter() - began
    populations = re.findall(r"^[\d,]+: ([\d,]+)$", printed, re.MULTILINE)
    return seconds, int(populations[-1].replace(",", ""))


def measure_download() -> None:
    total = sum(len(gzip.compress(file.read_bytes())) for file in SITE.iterdir())
    print(f"download, gzipped: {total / 1e6:.3f} MB")


def measure_soup(browser: Chromium) -> None:
    cells = random.Random(1)
    letters = str.maketrans("01", "bo")
    rows = (
        f"{cells.getrandbits(SOUP_SIDE):0{SOUP_SIDE}b}".translate(letters) for _ in range(SOUP_SIDE)
    )
    soup = {"size": str(SOUP_SIDE), "density": "0.5", "seed": "1", "engine": "cpu"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "soup.rle"
        path.write_text(f"x = {SOUP_SIDE}, y = {SOUP_SIDE}\n" + "$\n".join(rows) + "!")
        lengths = [0, SOUP_GENERATIONS]
        tries = [
            [browser.time_link(soup, length)[0] for length in lengths]
            + [time_bgolly(path, "QuickLife", length)[0] for length in lengths]
            for _ in range(TRIES)
        ]
    page_loading, page, golly_loading, golly = map(min, zip(*tries, strict=True))
    updates = SOUP_SIDE**2 * SOUP_GENERATIONS / 1e9
    rate = updates / (page - page_loading)
    golly_rate = updates / (golly - golly_loading)
    print(f"a soup of {SOUP_SIDE}: {rate:.1f} G a second; QuickLife {golly_rate:.1f} G")
    print(f"  {rate / golly_rate:.2f} times QuickLife")


def measure_plane(browser: Chromium) -> None:
    """The time to load the page is that of a link to a block."""
    whole_ratios, own_ratios = [], []
    for name, exponent in PLANE_CASES:
        path = PATTERNS / name
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        tries = []
        for _ in range(TRIES):
            loading, _ = browser.time_link({"pattern": "block"}, 0)
            page, population = browser.time_link({"pattern": text.decode()}, 2**exponent)
            golly, golly_population = time_bgolly(path, "HashLife", 2**exponent)
            if population != golly_population:
                raise SystemExit(
                    f"{name}: the page has {population} cells, and bgolly {golly_population}"
                )
            tries.append([loading, page, golly])
        loading, page, golly = map(min, zip(*tries, strict=True))
        whole_ratios.append(golly / page)
        own_ratios.append(golly / (page - loading))
        print(f"{path.name} to 2^{exponent}: {page:.2f} s, of which {loading:.2f} s to load")
        print_ratios(whole_ratios[-1], own_ratios[-1])
    print("the geometric mean")
    print_ratios(statistics.geometric_mean(whole_ratios), statistics.geometric_mean(own_ratios))


def print_ratios(whole: float, own: float) -> None:
    print(f"  {whole:.2f} times HashLife, or {own:.2f} without the page's loading")


def main() -> None:
    measure_download()
    browser = Chromium()
    try:
        measure_soup(browser)
        measure_plane(browser)
    finally:
        browser.close()


if __name__ == "__main__":
    main()
