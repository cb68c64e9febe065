"""How soon the report's first screen can be used, beside a page that draws every chart at once.

    python benchmarks/first_screen.py REPORT.html EAGER.html [--runs 7]

EAGER.html is the report that commit 4b18265 writes from the same data. It needs Chromium
and the `dev` extra.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The report sets `data-shown` once its links work, the eager page `data-drawn` at its last chart.
# The clock stops after the frame that follows, and never before the first text is painted.
STOPWATCH = """
const painted = new Promise((done) => {
  const found = (list) => list.getEntriesByName("first-contentful-paint").forEach(done);
  new PerformanceObserver(found).observe({ type: "paint", buffered: true });
});
const ready = new Promise((done) => {
  new MutationObserver((changes) => {
    if (!changes.some(({ target }) => target === document.body)) return;
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
  }).observe(document, { subtree: true, attributeFilter: ["data-shown", "data-drawn"] });
});
window.times = Promise.all([painted, ready]).then(
  ([{ startTime }, end]) => [startTime, Math.max(startTime, end)]
);
"""


def milliseconds(browser: Browser, report: Path) -> list[float]:
    """Until the first text, and until the page is ready, with nothing cached."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(STOPWATCH)
        page.goto(report.resolve().as_uri(), timeout=120_000)
        return list(page.evaluate("window.times"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("eager", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    pages = {"The report": options.report, "The eager page": options.eager}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        # The pages take turns, so that other work on the machine slows both. One round warms up.
        rounds = [
            {name: milliseconds(browser, path) for name, path in pages.items()}
            for _ in range(options.runs + 1)
        ][1:]
    medians = []
    for name, path in pages.items():
        painted, ready = zip(*(times[name] for times in rounds), strict=True)
        medians.append(median(ready))
        print(
            f"{name}, {path.stat().st_size / 1e6:.2f} MB: first text at {median(painted):,.0f} ms, "
            f"ready at {median(ready):,.0f} ms ({min(ready):,.0f} to {max(ready):,.0f})"
        )
    print(f"The report is ready {medians[1] / medians[0]:.1f} times as soon.")


if __name__ == "__main__":
    main()
