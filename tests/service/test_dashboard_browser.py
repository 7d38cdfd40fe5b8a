import socket
import threading

import pytest
import uvicorn
from fed import DAY, HOUR, MINUTE, QUICK, feed, hold, ripple, room, tick
from playwright.sync_api import expect
from served import NOW

NAME = '<img src=x onerror="window.hacked=1">&a=b#c'


@pytest.fixture
def visit(browser):
    """Signs a phone in to a service, and fails the test if the page breaks or asks any other host for anything."""
    trouble, opened = [], []

    def visit(served, **options):
        listener = socket.create_server(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(served.assembly.app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        tab = browser.new_page(viewport={"width": 375, "height": 700}, **options)
        opened.append((tab, server, thread))
        tab.on("console", lambda message: "Failed to load" in message.text or trouble.append(message.text))
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
        tab.goto(served.service.credentials.link(address))
        return tab

    yield visit
    for tab, server, thread in opened:
        tab.close()
        server.should_exit = True
        thread.join()
    assert not trouble


def test_a_phone_shows_every_part_names_stay_text_and_the_keyboard_works(serve, visit):
    places = {NAME: (50, 179.99), "Long" * 20: (50, 179.99), "Östra": (50.1, -179.9)}
    stations = {name: {"latitude": north, "longitude": east} for name, (north, east) in places.items()}
    served = serve(**QUICK | {"forecast": {"model": "persistence", "horizon": "24h"}}, stations=stations)
    feed(served, room(), NOW - 3 * DAY, NOW)
    hold(served, NAME, NOW, 120, pm25=lambda age: 50 * (age < 12) + ripple(age))
    for name in ("Long" * 20, "Östra", "Nowhere"):
        hold(served, name, NOW, 120, pm25=ripple, no2=ripple)
    tick(served)
    tab = visit(served, color_scheme="dark", timezone_id="UTC")

    expect(tab.locator("h1")).to_have_text(f"Air quality is unhealthy at {NAME}")
    expect(tab.locator("#station h2")).to_have_text(NAME)
    expect(tab.locator("#fan .range")).to_have_count(2)
    expect(tab.locator("#alerts li")).to_contain_text([f"Open{NAME}: PM2.5 above 55"])
    expect(tab.locator("#rooms .state")).to_contain_text(["Purifier", "Vent shut"])
    expect(tab.locator(".tile")).to_contain_text(["Living room", "no coordinates"])
    own, twin, eastern = (tab.locator(".pin", has_text=name).bounding_box() for name in places)
    assert abs(own["x"] - twin["x"]) > own["width"] - 1 or abs(own["y"] - twin["y"]) > own["height"] - 1
    assert eastern["x"] > own["x"]
    assert eastern["y"] < own["y"]

    expect(tab.locator(".pin", has_text=NAME)).to_contain_text("Unhealthy")
    tab.get_by_role("slider").press("Home")
    expect(tab.locator(".pin", has_text=NAME)).to_contain_text("Moderate")
    tab.get_by_role("slider").press("End")
    expect(tab.locator("#moment")).to_contain_text("forecast, 23 h ahead")
    tab.locator(".pin", has_text="Östra").press("Enter")
    expect(tab.locator("#station h2")).to_have_text("Östra")
    (chip := tab.locator("#station").get_by_role("button", name="NO₂")).press("Space")
    expect(tab.get_by_role("img", name="Recent and forecast NO₂")).to_be_visible()
    expect(tab.locator("#readout")).to_contain_text("Tue 11:00: 20 µg/m³, likely")
    tab.locator("#fan svg").hover(position={"x": 60, "y": 60})
    expect(tab.locator("#readout")).to_contain_text("measured")

    hold(served, "Östra", NOW + HOUR, 1, pm25=20, no2=77)
    tick(served, HOUR)
    expect(chip).to_have_text("NO₂ 77")
    expect(chip).to_be_focused()
    expect(tab.locator("#moment")).to_contain_text("forecast, 22 h ahead")
    assert tab.locator("img").count() == 0
    assert tab.evaluate("window.hacked") is None
    assert tab.evaluate("document.documentElement.scrollWidth") == 375
    assert tab.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(16, 22, 28)"


def test_an_empty_service_says_how_to_begin_and_the_page_follows_it_by_itself(serve, visit):
    served = serve(**QUICK)
    tab = visit(served)
    expect(tab.locator("h1")).to_have_text("Waiting for the first reading")
    example = tab.locator("pre").first.inner_text().split("'")[1]
    assert served.client.post("/api/v1/readings", content=example).is_success
    tick(served)
    expect(tab.locator("h1")).to_have_text("Readings are coming in from 1 station")
    expect(tab.locator("#station")).to_contain_text("No forecast yet. It has sent one reading so far")

    tab.context.set_offline(True)
    expect(tab.get_by_role("status")).to_contain_text("does not answer")
    tab.context.set_offline(False)
    expect(tab.locator("#faults")).to_be_hidden()
    tab.context.clear_cookies()
    expect(tab.get_by_role("status")).to_contain_text("Signed out")


def test_a_crowded_map_has_a_shape_for_each_category_and_can_be_searched_and_zoomed(serve, visit):
    stations = {f"s{at}": {"latitude": 50 + at // 10 / 50, "longitude": 8 + at % 10 / 30} for at in range(100)}
    served = serve(**QUICK, stations=stations)
    for at, name in enumerate(stations):
        hold(served, name, NOW, 3, pm25=300 if at == 55 else (5, 20, 45)[at % 3])
    tick(served, MINUTE)
    tab = visit(served)
    expect(tab.locator("#station h2")).to_have_text("s55")
    outlines = [dots.get_attribute("d").split("Z")[:-1] for dots in tab.locator("#map .dots").all()]
    assert [len(group) for group in outlines] == [34, 32, 33, 1]
    assert len({group[0].count("L") for group in outlines}) == 4
    for _ in range(3):
        tab.get_by_role("button", name="Zoom in").click()
    expect(tab.locator(".pin", has_text="s55")).to_contain_text("Hazardous")
    before = tab.locator(".pin", has_text="s55").bounding_box()["x"]
    tab.keyboard.press("ArrowRight")
    assert tab.locator(".pin", has_text="s55").bounding_box()["x"] == pytest.approx(before - 60, abs=1)
    tab.get_by_role("searchbox").fill("S73")
    tab.locator("#outlook").get_by_role("button").click()
    expect(tab.locator("#station h2")).to_have_text("s73")
