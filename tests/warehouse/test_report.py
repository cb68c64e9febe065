"""The report, as Chromium shows it."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from made_up import messages, save, start
from support import connect, do, rows, sortyard, value

HOSTILE = "</script><img src=x onerror=\"document.title='run'\">{{ 1 }}'"


@contextmanager
def opened(report, address="", width=1200):
    """Fails if the page logs an error or asks for anything but itself."""
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": width, "height": 900}, has_touch=width < 500)
        errors, requests = [], []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri() + address)
        yield page
        assert (errors, {url.partition("#")[0] for url in requests}) == ([], {report.as_uri()})


def follow(page, address):
    page.evaluate("address => location.hash = address", address)
    page.wait_for_selector(f"body[data-shown='{address}']")


def drawn(chart):
    from playwright.sync_api import expect

    chart.scroll_into_view_if_needed()
    expect(chart).to_have_attribute("data-drawn", re.compile(r"\d"), timeout=30_000)
    return chart


def chosen_topic(page):
    """As the list, the text and the chart each show it."""
    view = page.locator(".shown .topic-view")
    labels = drawn(view.locator(".chart").first).locator(
        "[aria-label^='Y-axis'] .role-axis-label text"
    )
    terms = [
        label.text_content()
        for label in sorted(labels.all(), key=lambda label: label.bounding_box()["y"])
    ]
    return (
        view.locator("[name=topic]").input_value(),
        view.locator("p[data-topic]:visible").get_attribute("data-topic"),
        terms,
    )


def leading_terms(demo, topic_id, weight=0.6):
    query = """
        select list(term order by ln(probability) - (1 - ?) * ln(overall_probability) desc)[:15]
        from movie_topic_terms where topic_id = ? and probability >= 0.0001
    """
    return str(topic_id), str(topic_id), value(demo, query, weight, topic_id)


def section(page, chapter, title):
    return page.locator(
        f"#{chapter} section", has=page.get_by_role("heading", name=title, exact=True)
    )


def test_the_demo_writes_a_report_that_says_what_is_made_up(demo):
    assert f"The report is {demo / 'report.html'}" in (demo.parents[1] / "demo.done").read_text()
    top, _, rest = (demo / "report.html").read_text("utf-8").partition("<h1>")
    assert "Copyright (c) 2015-2023, University of Washington" in rest
    assert "The LEGO and movie data in this report are made up" in top


def test_the_real_report_is_small_and_not_called_made_up(studies):
    sortyard(studies, "report")
    page = (studies / "report.html").read_bytes()
    assert len(page) < 5_000_000
    assert b"are made up" not in page


@pytest.mark.slow
def test_a_link_back_the_keyboard_and_the_slider_all_show_the_same_topic_as_sql(demo):
    with opened(demo / "report.html", "#movie_topics/2") as page:
        assert chosen_topic(page) == leading_terms(demo, 2)
        query = (
            "select title, movie_id from movie_typical_documents where "
            "(topic_id, document_rank) = (2, 1)"
        )
        [(title, key)] = rows(demo, query)
        assert f"{title} (#{key})" in page.locator(".shown .topic-view").inner_text()

        page.locator("#movie_topics a[href='#movie_topics/3']").focus()
        page.keyboard.press("Enter")
        page.wait_for_selector("body[data-shown='#movie_topics/3']")
        assert chosen_topic(page) == leading_terms(demo, 3)
        page.keyboard.press(
            "ArrowUp"
            if page.locator(".shown [name=topic]").evaluate("s => s.selectedIndex")
            else "ArrowDown"
        )
        page.wait_for_selector("body:not([data-shown='#movie_topics/3'])")
        assert chosen_topic(page) == leading_terms(demo, int(page.url.rpartition("/")[2]))

        page.go_back()
        page.goto("about:blank")
        page.go_back()
        page.wait_for_selector("body[data-shown='#movie_topics/3']")
        assert chosen_topic(page) == leading_terms(demo, 3)

        page.locator(".shown [name=weight]").fill("0")
        page.wait_for_timeout(500)
        assert chosen_topic(page) == leading_terms(demo, 3, 0) != leading_terms(demo, 3)


@pytest.mark.slow
def test_every_number_in_the_overview_equals_sql(demo):
    def of_groups(table, size, assignments):
        [(total, count, most)] = rows(
            demo, f"select sum({size}), count(*), max({size}) from {table}"
        )
        lacking = value(demo, f"select count_if(status <> 'ok') from {assignments}")
        return [total, count, 100 * most / total, *[lacking] * bool(lacking)]

    [scores] = rows(
        demo,
        "select 100 * value, 100 * baseline_value from movie_label_scores where (split, "
        "metric) = ('test', 'precision_at_1')",
    )
    expected = {
        "lego_topics": of_groups("lego_topics", "set_count", "lego_set_assignments"),
        "lego_clusters": of_groups("lego_clusters", "member_count", "lego_set_assignments"),
        "movie_topics": of_groups("movie_topics", "document_count", "movie_topic_assignments"),
        "movie_labels": list(scores),
        "penguin_clusters": of_groups("penguin_clusters", "member_count", "penguin_assignments"),
        "penguin_body_clusters": of_groups(
            "penguin_body_clusters", "member_count", "penguin_body_cluster_assignments"
        ),
        "health": [],
    }
    loaded = value(demo, "select loaded_at from raw.sortyard_sources where table_name = 'penguins'")
    with opened(demo / "report.html") as page:
        assert page.locator(".chart svg").count() == 0
        texts = {
            s.get_attribute("data-chapter"): s.inner_text() for s in page.locator(".summary").all()
        }
        assert (
            f"From stg_penguins__penguins, loaded {loaded:%Y-%m-%d %H:%M} UTC"
            in texts["penguin_clusters"]
        )
        assert texts.keys() == expected.keys()
        for chapter, text in texts.items():
            numbers = re.findall(r"\b\d[\d,.]*\b", re.sub(r"“.*?”|loaded .*? UTC", "", text))
            assert [float(n.replace(",", "")) for n in numbers] == pytest.approx(
                expected[chapter], abs=0.5
            ), text


@pytest.mark.slow
@pytest.mark.parametrize("width", [1200, 390])
def test_every_chart_is_drawn_within_the_page_and_shown_numbers_equal_sql(demo, width):
    with opened(demo / "report.html", width=width) as page:
        for link in page.locator("nav a").all():
            follow(page, link.get_attribute("href"))
            for folded in page.locator(".shown .diagnostics > summary").all():
                folded.click()
            for chart in page.locator(".shown .chart").all():
                assert drawn(chart).locator("svg").count() == 1
            assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator(".chart svg").count() > 30

        follow(page, "#lego_topics")
        table = section(page, "lego_topics", "The topics")
        table.get_by_role("button", name="Id").click()
        sizes = table.locator("tbody td:nth-child(3)").all_text_contents()
        assert list(map(int, sizes)) == value(
            demo, "select list(set_count order by topic_id desc) from lego_topics"
        )
        assert page.locator("#lego_topics .bricks i").count() == value(
            demo, "select count(*) from lego_topic_palettes"
        )
        cells = page.locator(
            "#penguin_clusters section", has_text="Against the known groups"
        ).locator(".role-mark text")
        expected = rows(
            demo,
            "select row_count::varchar from penguin_cluster_outcomes order by cluster_id, outcome",
        )
        assert [(text,) for text in cells.all_text_contents()] == expected


@pytest.mark.slow
def test_a_tap_names_a_band_and_charts_are_saved_and_printed(demo):
    with opened(demo / "report.html", "#lego_topics", 390) as page:
        years = drawn(section(page, "lego_topics", "Topics over the years").locator(".chart"))
        years.locator(".view").tap(position={"x": 200, "y": 300})
        readout = years.locator(".readout").inner_text()
        year, topic_id, share = re.fullmatch(
            r"release year: (\d+) · topic: (\d+):.* share: (.*)%", readout
        ).groups()
        query = (
            "select 100 * topic_share from lego_topic_years where (release_year, topic_id) = (?, ?)"
        )
        assert float(share) == pytest.approx(value(demo, query, int(year), int(topic_id)), abs=0.06)

        with page.expect_download() as saved:
            years.get_by_role("button", name="Save").tap()
        assert saved.value.path().read_bytes().startswith(b"\x89PNG")
        follow(page, "#movie_topics")
        assert page.locator(".shown .chart svg").count() <= 1
        page.pdf()
        assert page.locator(".shown .topic-view .chart svg").count() == 1


@pytest.mark.slow
def test_markup_in_the_data_is_shown_as_text(own_demo):
    with connect(own_demo, read_only=False) as connection:
        for change in [
            "lego_typical_sets set set_name = $1",
            "lego_topics set topic_name = $1",
            "movie_topics set topic_name = $1",
            "movie_typical_documents set title = $1, passage = $1",
            "movie_topic_terms set term = $1 where relevance_rank = 1",
            "movie_label_confusions set actual_label = 'a_' || $1",
            "penguin_cluster_sample set x_name = $1, cluster_name = $1",
        ]:
            connection.execute(f"update {change}", [HOSTILE])
    sortyard(own_demo, "report")
    with opened(own_demo / "report.html", "#movie_topics") as page:
        assert page.locator(".waffle li").first.text_content() == HOSTILE
        terms = drawn(page.locator(".shown .topic-view .chart"))
        assert "</script><img" in terms.locator("svg").text_content()
        assert page.locator(".shown [name=name]").input_value() == HOSTILE
        assert (page.locator("img").count(), page.title()) == (0, "Sortyard report")


@pytest.mark.slow
def test_names_that_are_saved_from_the_page_apply_at_the_next_refresh(tmp_path):
    table = messages(dict.fromkeys(["billing", "shipping", "login", "cooking", "guitar"], 60))
    table["sent"] = pd.Timestamp("2026-03-02") + pd.to_timedelta(np.arange(300) % 42, "D")
    start(
        tmp_path,
        table,
        "topics --text text --k 5 --date sent --title theme",
        "clusters --features x,y --k 5",
    )
    do(tmp_path, "refresh")
    (tmp_path / "names.csv").write_text(
        'model,id,name\na_clusters,1,Kept\na_topics,5,-\na_topics,77,"Old, unused"\n'
    )
    do(tmp_path, "refresh", "report")
    name = '=SUM(1, "Größe")'
    with opened(tmp_path / "report.html", "#a_topics/1") as page:
        page.get_by_role("textbox", name="Name").fill(name)
        page.keyboard.press("Tab")
        follow(page, "#a_topics/2")
        page.get_by_label("Merge into").select_option("1")
        follow(page, "#a_topics/3")
        page.get_by_role("button", name="Drop it").click()
        page.get_by_role("button", name="Bring back topic 5").click()
        assert "sortyard refresh" in page.locator(".pending").inner_text()
        with page.expect_download() as saved:
            page.get_by_role("button", name="Save names.csv").click()
        saved.value.save_as(tmp_path / saved.value.suggested_filename)
    written = pd.read_csv(tmp_path / "names.csv").name.tolist()
    assert written == ["Kept", "Old, unused", f"'{name}", f"'{name}", "-"]

    table.loc[0, ["x", "y"]] = table.loc[60, ["x", "y"]]
    save(tmp_path, table)
    do(tmp_path, "refresh")
    assert value(tmp_path, "select list(topic_id order by topic_id) from a_topics") == [1, 4, 5]
    assert value(tmp_path, "select topic_name from a_topics where topic_id = 1") == name
    with connect(tmp_path, read_only=False) as connection:
        connection.execute("update raw.sortyard_sources set loaded_at = '2020-01-02 03:04:05'")
    do(tmp_path, "report")
    with opened(tmp_path / "report.html") as page:
        assert "loaded 2020-01-02 03:04 UTC stale" in page.locator("#overview").inner_text()
        follow(page, "#a_clusters")
        assert "1 row changed segment, 0 came and 0 went" in page.locator(".shown").inner_text()
