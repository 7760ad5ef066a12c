import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.room import PATIENCE_S, Room

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")  # While Playwright runs, no other test can start an event loop.
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium must be on PATH; Playwright's own build may not decode H.264")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Any test fails if a script throws, or if the page asks another host for anything."""
    mishaps = []
    with browser.new_context(locale="en-GB", timezone_id="UTC") as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        context.on("weberror", lambda thrown: mishaps.append(thrown.error.stack))
        context.on("request", lambda asked: "//127.0.0.1:" in asked.url or mishaps.append(asked))
        yield context.new_page()
    assert mishaps == []


@pytest.fixture
def room(data_dir):
    with Room(data_dir) as room:
        yield room
