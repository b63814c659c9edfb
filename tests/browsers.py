"""Pages in Chromium and Firefox, opened from a file with no network.

A folder's conftest.py imports the fixtures `browsers`, `browser_name` and `open_page`. A test that
takes `open_page` runs in Chromium, and with `@in_both_browsers` in Firefox too. Playwright drives
the browsers that are on PATH, Firefox by WebDriver BiDi, so it downloads none.
"""

import copy
import json
import os
import shutil
import socket
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

DESKTOP, PHONE = (1280, 800), (390, 844)
SMALL_PHONE, SMALL_PHONE_ON_ITS_SIDE = (360, 640), (640, 360)

in_both_browsers = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])

_PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}

# Playwright turns off updates, telemetry and background requests. These are for what is left.
_CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
_FIREFOX_SETTINGS = {
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "browser.region.network.url": "",
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


class Browser(NamedTuple):
    playwright: object
    downloads: Path


class Tab:
    """One open page. `page` is Playwright's; `faults` lists what no page of ours may do."""

    def __init__(self, browser, path, link, size, helpers, prelude=None, **options):
        self.path, self.faults = path, []
        self._helpers, self._downloads = helpers, browser.downloads
        viewport = {"width": size[0], "height": size[1]}
        context = browser.playwright.new_context(viewport=viewport, **options)
        context.set_offline(True)
        if prelude:
            context.add_init_script(prelude)
        self._open(context, link)

    def beside(self, link=""):
        """The same file in another tab, which shares this one's storage."""
        other = copy.copy(self)
        other._open(self.page.context, link)
        return other

    def _open(self, context, link):
        address = self.path.as_uri()
        self.page = page = context.new_page()
        page.on("console", lambda message: self.faults.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: self.faults.append(f"error: {error}"))
        page.on("dialog", lambda dialog: (self.faults.append("a dialog"), dialog.dismiss()))
        page.on("request", lambda request: self._note_request(request.url, address))
        page.goto(f"{address}#{link}" if link else address)

    def _note_request(self, url, address):
        if url.partition("#")[0] != address and not url.startswith(("data:", "blob:")):
            self.faults.append(f"request: {url}")

    def run(self, expression):
        """The value of a JavaScript expression, which may await, and call the tab's helpers."""
        # As one string, since Playwright is slow to pass many small values.
        script = f"async () => {{ {self._helpers}; return JSON.stringify([{expression}]); }}"
        return json.loads(self.page.evaluate(script))[0]

    def download(self, selector):
        """Click a link, and give the name and the bytes of the file that it saves."""
        if self.page.context.browser.browser_type.name == "chromium":
            with self.page.expect_download() as download:
                self.page.click(selector)
            return download.value.suggested_filename, download.value.path().read_bytes()
        # Playwright misses Firefox's download events, so watch the folder.
        before = set(self._downloads.iterdir())
        self.page.click(selector)
        for _ in range(300):
            new = list(set(self._downloads.iterdir()) - before)
            if len(new) == 1 and new[0].suffix != ".part" and (content := new[0].read_bytes()):
                new[0].unlink()
                return new[0].name, content
            self.page.wait_for_timeout(100)
        raise TimeoutError(f"{selector} saved no file")


def find_browser(name):
    """The path of `chromium` or `firefox`, or None."""
    return next(filter(None, map(shutil.which, _PROGRAMS[name])), None)


@contextmanager
def launch(driver, name):
    """A browser that can reach nothing.

    Chromium resolves no host. Firefox's proxy is a port of ours on which nobody listens.
    """
    with socket.socket() as dead_end, tempfile.TemporaryDirectory() as downloads:
        dead_end.bind(("127.0.0.1", 0))
        host, port = dead_end.getsockname()
        if name == "chromium":
            is_root = hasattr(os, "geteuid") and os.geteuid() == 0
            options = {"args": _CHROMIUM_FLAGS, "chromium_sandbox": not is_root}
        else:
            proxy = {"type": 1, "http": host, "http_port": port, "ssl": host, "ssl_port": port}
            settings = {f"network.proxy.{key}": value for key, value in proxy.items()}
            options = {
                "channel": "moz-firefox",
                "firefox_user_prefs": _FIREFOX_SETTINGS | settings,
                # Without this, Firefox ignores the setting services.settings.server.
                "env": os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
            }
        browser = getattr(driver, name).launch(
            executable_path=find_browser(name), downloads_path=downloads, **options
        )
        try:
            yield Browser(browser, Path(downloads))
        finally:
            browser.close()


@pytest.fixture(scope="module")
def browsers():
    """Gives the browser of a name. Each starts on first use, and serves a whole file of tests."""
    # Playwright holds the thread's event loop while it runs, so it may not outlive these tests.
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    running = {}
    with playwright.sync_playwright() as driver, ExitStack() as stack:

        def browser(name):
            if find_browser(name) is None:
                pytest.skip(f"{name.title()} is not on PATH")
            if name not in running:
                running[name] = stack.enter_context(launch(driver, name))
            return running[name]

        yield browser


@pytest.fixture
def browser_name():
    return "chromium"


@pytest.fixture
def open_page(browsers, browser_name, tmp_path):
    """Opens HTML from a file. A console message, an error, a dialog or a request fails the test.

    `link` follows the `#`, `helpers` is JavaScript for `Tab.run`, `prelude` runs before the page's
    own script, and other `options` go to Playwright's `new_context`.
    """
    browser, tabs = browsers(browser_name), []

    def open_(html, link="", size=DESKTOP, helpers="", **options):
        path = tmp_path / f"page-{len(tabs)}.html"
        path.write_bytes(html.encode())
        tabs.append(Tab(browser, path, link, size, helpers, **options))
        return tabs[-1]

    yield open_
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
