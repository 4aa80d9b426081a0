from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.serve.server import Server, serve, start, state  # noqa: F401 (fixtures)
from tests.support.browser import Summary, chromium
from tests.support.programs import BUILDS, Ringside

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def ringside():
    """The page is the same in each build, and tests/serve asks the sanitized ones."""
    return Ringside(BUILDS["release"].ringside)


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def seeds_example(shared_job):
    """PP4 TP4 CP4 DP8, simulated, with a slow rank 37."""
    job = "--steps 2 --layers 1 --no-trace --fault slow_device:ranks=37,factor=1.6"
    return shared_job(f"--strategy pp=4,tp=4,cp=4,dp=8 {job}")


@pytest.fixture(params=["ascend/pp2-dp2", "kineto/uneven-stages", "example"])
def profile(request):
    if request.param == "example":
        return request.getfixturevalue("seeds_example")
    return request.getfixturevalue("data") / request.param


@pytest.fixture
def visit(browser):
    """Opens a URL. The test fails on a console error, a dialog or a request that leaves the page's origin."""
    complaints = []

    def open_url(url, allowed=(), **options):
        page = stack.enter_context(
            browser.new_context(viewport={"width": 1280, "height": 1000}, **options)
        ).new_page()
        origin = "/".join(url.split("/")[:3]) + "/"

        def complain(text):
            if not any(part in text for part in allowed):
                complaints.append(text)

        page.on("console", lambda message: message.type == "error" and complain(message.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("dialog", lambda dialog: (complain(f"dialog {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(origin) or complain(request.url))
        page.set_default_timeout(30_000)
        page.goto(url)
        return Summary(page)

    with ExitStack() as stack:
        yield open_url
    assert complaints == []


@pytest.fixture(scope="session")
def servers():
    """One for each profile, since reading it again for each test would take longest."""
    running = {}
    yield running
    for server in running.values():
        server.stop()


@pytest.fixture
def show(ringside, servers, visit):
    def open_profile(folder, fragment="", **options):
        if folder not in servers:
            servers[folder] = Server(ringside.path, folder).wait()
        summary = visit(f"{servers[folder].url.geturl()}#{fragment}", **options)
        summary.settle()
        return summary

    return open_profile
