import shutil

import pytest
from playwright.sync_api import sync_playwright

# Without these, Chromium calls its maker's servers at every start.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.fail("These tests need Chromium on PATH: apt install chromium.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def faults():
    """The test fails if anything is added."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def new_page(browser, faults):
    """It takes `faults` so that the pages are closed before those are counted."""
    contexts = []

    def make(width, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        return contexts[-1].new_page()

    yield make
    for context in contexts:
        context.close()


@pytest.fixture
def open_report(new_page, faults):
    """Opens a file offline. The test fails if the page asks for anything else, logs anything, or shows a dialog."""

    def open_page(path, width=1280, **options):
        page = new_page(width, offline=True, **options)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]")
        return page

    return open_page
