from dataclasses import replace

import pytest
from indices.made_forecasts import made_backtest, made_forecast
from playwright.sync_api import expect
from report.made_summaries import made_summary, noise

from airahead.report import plots
from airahead.report.pages import backtest_page, forecast_page, summary_page

STATION = '</script><img src=x onerror="window.hacked=1"><!--'
VARIABLE = '<a href="#x">%{y}</a><b>{{ 7 * 7 }}'
BACKTEST = made_backtest({"pm25": 15, "o3": 100, VARIABLE: 50}, days=5, stations=(STATION, "Long" * 30))
PAGES = {
    "forecast": lambda: forecast_page(replace(BACKTEST.forecast_at(4), notes=(STATION,), model=STATION), BACKTEST),
    "backtest": lambda: backtest_page(BACKTEST),
}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file at phone width, and fails the test if it complains or asks for anything."""
    file, trouble, tabs = tmp_path / "page.html", [], []

    def visit(markup, **options):
        file.write_text(markup, encoding="utf-8")
        tabs.append(tab := browser.new_page(viewport={"width": 375, "height": 700}, **options))
        tab.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda request: request.url != file.as_uri() and trouble.append(request.url))
        tab.goto(file.as_uri())
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert not trouble


@pytest.mark.parametrize("name", PAGES)
def test_charts_are_drawn_names_stay_text_and_a_phone_needs_no_sideways_scroll(visit, name):
    tab = visit(PAGES[name]())
    station = tab.locator(".station", has=tab.get_by_role("heading", name=STATION))
    station.get_by_role("button", name=VARIABLE).click()
    expect(station.locator(".tab").last).to_be_visible()
    for chart in tab.locator(".chart:visible").all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".js-line").first).to_be_attached()
    assert station.locator(".tab:visible .js-line").count() == (3 if name == "backtest" else 2)
    assert tab.locator("img, a[href='#x']").count() == 0
    assert tab.evaluate("window.hacked") is None
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


def test_the_data_page_draws_every_kind_of_chart_and_names_stay_text(visit):
    series = {"pm25": noise(), VARIABLE: noise(seed=1), "wind_speed": noise() / 10, "wind_direction": 9 * noise() % 360}
    tab = visit(summary_page(made_summary({STATION: series, "Long" * 30: series})))
    tab.locator("#profiles").get_by_role("button", name=VARIABLE).click()
    tab.locator("#wind").get_by_role("button", name=STATION).click()
    for chart in tab.locator(".chart:visible").all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".js-line, path.box, .point path").first).to_be_attached()
    assert tab.locator(".cycles:visible path.box").count() == 1 + 7 + 24
    assert tab.locator(".rose:visible").count() == 3
    assert tab.locator("img, a[href='#x']").count() == 0
    assert tab.evaluate("window.hacked") is None
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


def test_labels_on_a_general_chart_stay_text(visit):
    chart = plots.plot(plots.dots([0, 1], [1, 2], VARIABLE), x=plots.Axis(VARIABLE, labels=["<b>A</b>", "R&D"]))
    tab = visit(PAGES["forecast"]())
    tab.evaluate("chart => Plotly.newPlot(document.querySelector('footer'), FIGURES.plot(chart, 300))", chart)
    assert tab.locator("footer :is(.xtick, .xtitle)").all_text_contents() == ["<b>A</b>", "R&D", VARIABLE]


def test_a_large_network_draws_only_what_is_looked_at(visit):
    tab = visit(forecast_page(made_forecast({"pm25": 12}, spread=1, stations=[f"Site {n}" for n in range(200)])))
    tab.get_by_label("Find a station").fill("site 150")
    expect(tab.locator(".station:visible")).to_have_count(1)
    tab.get_by_role("link", name="Site 150").click()
    expect(tab.locator(".station:visible .js-line").first).to_be_attached()
    assert tab.locator(".js-plotly-plot").count() <= 4


def test_a_long_table_gets_its_other_rows_when_it_is_scrolled(visit):
    stations = [f"Site {n}" for n in range(119)] + ["</noscript>" + STATION]
    page = forecast_page(made_forecast({"pm25": 12}, stations=stations))
    rows = (tab := visit(page)).locator(".overview tbody th")
    expect(rows).to_have_count(100)
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_text(stations)
    assert tab.locator(".overview, img").count() == 1
    expect(visit(page, java_script_enabled=False).locator(".overview tbody th")).to_have_text(stations)


def test_a_fan_is_drawn_in_its_variables_unit(visit):
    tab = visit(forecast_page(made_forecast({"co": 0.256}, past={"co": 0.5})))
    tab.locator(".fan").scroll_into_view_if_needed()
    expect(tab.locator(".fan .js-line").first).to_be_attached()
    lines = tab.evaluate("document.querySelector('.fan').data.map((trace) => trace.y.at(-1))")
    assert lines[2:4] == [0.5, 0.256]


def test_printing_draws_the_charts_that_were_not_yet_seen(visit):
    tab = visit(PAGES["forecast"]())
    tab.pdf()
    assert tab.locator(".js-plotly-plot").count() == 2


def test_tables_need_no_javascript(visit):
    tab = visit(PAGES["backtest"](), java_script_enabled=False)
    expect(tab.locator(".guidelines").first).to_be_visible()
    expect(tab.locator(".chart:visible")).to_have_count(0)
