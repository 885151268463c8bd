"""The pages in a real browser, and the Markdown in a real renderer."""

import re
import shutil

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

HOSTILE = "<img src=x onerror=alert(1)>|*a*_b_`c`[d](e)![f](g)www.example.org https://example.org ~~h~~ &amp; \\"
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def folder(command, root, tmp_path_factory):
    """Each report of each command, on a bank with hostile text in its name, its ids and its groups."""
    folder = tmp_path_factory.mktemp("pages")
    puzzles = [*(root / "data" / "test.txt").read_text().split(), "11" + "." * 79, "1" * 50 + HOSTILE]
    rows = (f'"{HOSTILE}{nth}",{["a", HOSTILE][nth % 2]},{puzzle}\n' for nth, puzzle in enumerate(puzzles))
    bank = folder / (HOSTILE.replace("/", "") + ".csv")
    bank.write_text("id,level,puzzle\n" + "".join(rows))
    commands = {
        "check": [bank, "--against", root / "data" / "train.txt", "--max-rating=4.4"],
        "stats": [bank, "--by=level", "--distinct", "--rate"],
        "bench": ["--count=100", "--runs=2"],
    }
    for name, args in commands.items():
        command.run(name, *args, f"--report={folder}/{name}.html", f"--report={folder}/{name}.md")
    return folder


@pytest.fixture(scope="module")
def browser(require):
    require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("name", ["check", "stats", "bench"])
def test_a_page_fits_its_window_and_loads_nothing(browser, folder, name, width):
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto((folder / f"{name}.html").as_uri())
    assert events == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("img, script").count() == 0
    assert (HOSTILE in page.inner_text("body")) == (name != "bench")
    widths = [bar.bounding_box()["width"] for bar in page.locator(".bar i, .histogram i").all()]
    assert len(widths) > 5 and min(widths) > 0
    if name == "check":
        assert page.locator(".reasons li").first.bounding_box()["y"] < 300
        puzzle, twin = (board.bounding_box() for board in page.locator("#overlap .board").all()[:2])
        assert abs(puzzle["width"] - puzzle["height"]) < 5
        assert width < 1000 or puzzle["y"] == twin["y"]


@pytest.mark.parametrize("name", ["check", "stats"])
def test_text_stays_text_in_markdown(folder, name):
    renderer = MarkdownIt("gfm-like")
    # GitHub links only what starts with a scheme or with www.
    renderer.linkify.set({"fuzzy_link": False})
    html = renderer.render((folder / f"{name}.md").read_text())
    assert "www.example" not in html
    html = html.replace("<!---->", "")
    assert set(re.findall(r"<(\w+)", html)) <= {"h2", "h3", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert HOSTILE.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") in html
