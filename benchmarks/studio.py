"""The studio at full speed in Chromium, against the kernel alone. Each has one thread."""

import shutil
import subprocess
import sys
import tempfile

from playwright.sync_api import sync_playwright

import mottle
from benchmarks.measure import Row, figure, race, times

COUNT_FRAMES = """
window.frames_drawn = 0;
const put = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (image, ...rest) {
  window.frames_drawn++;
  if (window.pressed_at !== undefined && !window.lag) {
    const row = image.data.subarray(4 * (256 * 512 + 244), 4 * (256 * 512 + 268));
    if (row.every((value, at) => Math.abs(value - row[at % 4]) < 3)) window.lag = window.frames_drawn - window.pressed_at;
  }
  return put.call(this, image, ...rest);
};
addEventListener("pointerdown", (event) => event.shiftKey && (window.pressed_at = window.frames_drawn), true);
"""  # noqa: E501
PROGRESS = """[frames_drawn, Number(document.querySelector(".counter").value.replace(/\\D/g, "")),
    performance.now() / 1000]"""


def rows():
    pattern = mottle.grow("gray-scott", preset="coral", size=512, steps=1000, seed=1)
    alone = mottle.Simulation(pattern.recipe, threads=1, checkpoint_bytes=0)
    alone.run()
    headless = 4000 / race({0: lambda: alone.step(4000)}, 3)[0]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        pattern.save(f"{folder}/a.toml")
        command = [
            sys.executable,
            "-m",
            "mottle",
            "studio",
            f"{folder}/a.toml",
            "--no-browser",
            "--threads",
            "1",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                flags = ["--disable-background-networking", "--disable-component-update"]
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=flags
                ).new_page()
                page.add_init_script(COUNT_FRAMES)
                page.goto(server.stdout.readline().split()[-1])
                page.wait_for_timeout(6000)
                page.get_by_role("button", name="Play").click()
                page.get_by_label("Speed").fill("6")
                page.get_by_label("Brush", exact=True).fill("0.1")
                page.wait_for_timeout(1000)
                before = page.evaluate(PROGRESS)
                page.wait_for_timeout(8000)
                frames, steps, elapsed = (
                    b - a for a, b in zip(before, page.evaluate(PROGRESS), strict=True)
                )
                page.locator(".frame > canvas").click(modifiers=["Shift"])
                page.wait_for_timeout(500)
                lag = page.evaluate("window.lag")
            finally:
                server.terminate()
    ours = f"{figure(steps / elapsed)} steps/s at {frames / elapsed:.1f} frames/s"
    yield Row(
        "512² Gray-Scott, streamed",
        ours,
        f"headless {figure(headless)}",
        times(steps / elapsed / headless),
        "0.6×",
    )
    yield Row("From a press to the frame that shows it", f"{lag} frames", target="3")
