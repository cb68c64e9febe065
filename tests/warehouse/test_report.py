"""The report, as Chromium shows it."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from made_up import messages, save, start
from sortyard.views.report.parts import percent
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


@pytest.mark.slow
def test_the_real_report_is_small_and_not_called_made_up(studies):
    sortyard(studies, "report")
    page = (studies / "report.html").read_bytes()
    assert len(page) < 5_000_000
    assert b"are made up" not in page


@pytest.mark.parametrize(
    ("share", "shown"),
    [
        (0, "0%"),
        (0.0004, "<0.1%"),
        (0.057, "5.7%"),
        (0.996, "99.6%"),
        (0.9997, ">99.9%"),
        (1, "100%"),
    ],
)
def test_only_none_and_all_are_shown_as_0_and_100_percent(share, shown):
    assert percent(share) == shown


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
    def of_groups(table, size, assignments, *more):
        [(total, count, most)] = rows(
            demo, f"select sum({size}), count(*), max({size}) from {table}"
        )
        lacking = value(demo, f"select count_if(status <> 'ok') from {assignments}")
        return [total, count, 100 * most / total, *more, *[lacking] * bool(lacking)]

    def of_penguins(table, assignments):
        query = f"""
            with guesses as (
                select species, mode(species) over (partition by cluster_id) as by_segment,
                    mode(species) over () as blind
                from {assignments} join main_staging.stg_penguins__penguins using (penguin_id)
                where status = 'ok'
            )
            select 100 * avg((species = by_segment)::int), 100 * avg((species = blind)::int)
            from guesses
        """
        return of_groups(table, "member_count", assignments, *rows(demo, query)[0])

    unlabelled = value(
        demo, "select count(*) - count(predicted_labels) from movie_label_assignments"
    )
    [scores] = rows(
        demo,
        "select 100 * value, 100 * baseline_value from movie_label_scores where (split, "
        "metric) = ('test', 'precision_at_1')",
    )
    expected = {
        "lego_topics": of_groups("lego_topics", "set_count", "lego_set_assignments"),
        "lego_clusters": of_groups("lego_clusters", "member_count", "lego_set_assignments"),
        "movie_topics": of_groups("movie_topics", "document_count", "movie_topic_assignments"),
        "movie_labels": [*scores, *[unlabelled] * bool(unlabelled)],
        "penguin_clusters": of_penguins("penguin_clusters", "penguin_assignments"),
        "penguin_body_clusters": of_penguins(
            "penguin_body_clusters", "penguin_body_cluster_assignments"
        ),
        "health": [],
    }
    query = "select max(loaded_at) from raw.sortyard_sources where starts_with(table_name, ?)"
    refreshed = value(demo, "select max(finished_at) from sortyard_refreshes")
    with opened(demo / "report.html") as page:
        assert page.locator(".chart svg").count() == 0
        texts = {
            s.get_attribute("data-chapter"): s.inner_text() for s in page.locator(".summary").all()
        }
        assert texts.keys() == expected.keys()
        assert "From stg_penguins__penguins, loaded" in texts["penguin_clusters"]
        for chapter in texts.keys() - {"health"}:
            loaded = value(demo, query, chapter.partition("_")[0])
            assert f"loaded {loaded:%Y-%m-%d %H:%M} UTC" in texts[chapter]
        dated = page.locator("#overview > .source").inner_text()
        assert f"as refreshed {refreshed:%Y-%m-%d %H:%M} UTC" in dated
        for chapter, text in texts.items():
            numbers = re.findall(r"\b\d[\d,.]*\b", re.sub(r"“.*?”|loaded .*? UTC", "", text))
            assert len(numbers) == len(expected[chapter]), text
            for shown, exact in zip(numbers, expected[chapter], strict=True):
                half_a_digit = 0.5 / 10 ** len(shown.partition(".")[2])
                assert abs(float(shown.replace(",", "")) - float(exact)) <= half_a_digit, text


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
def test_a_tap_names_a_band_and_its_chart_is_saved(demo):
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
        assert saved.value.suggested_filename.startswith("topics-lego-colors-each-year")


@pytest.mark.slow
def test_a_tap_on_a_number_of_the_map_names_its_topic(demo):
    query = "from movie_topics select topic_id, topic_name, document_count order by 3 desc, 1"
    topic_id, name, size = rows(demo, query)[0]
    with opened(demo / "report.html", "#movie_topics", 390) as page:
        page.locator(".shown .diagnostics > summary").tap()
        chart = drawn(section(page, "movie_topics", "A map of the topics").locator(".chart"))
        chart.locator(".role-mark").get_by_text(str(topic_id), exact=True).tap()
        readout = chart.locator(".readout").inner_text()
        assert readout == f"topic: {topic_id}: {name} · films: {size:,}"


@pytest.mark.slow
@pytest.mark.parametrize("button", ["Print the report", "Print this chapter"])
def test_printing_draws_the_charts_that_nobody_has_scrolled_to(demo, button):
    is_whole = button == "Print the report"
    with opened(demo / "report.html", "" if is_whole else "#lego_topics", 390) as page:
        # The browser's dialog cannot open here, so the test prints in its place.
        page.evaluate("() => { window.print = () => {}; }")
        page.get_by_role("button", name=button).click()
        page.emulate_media(media="print")
        printed = [article.get_attribute("id") for article in page.locator("article:visible").all()]
        chapters = [link.get_attribute("href")[1:] for link in page.locator("nav a").all()]
        assert printed == (chapters if is_whole else ["lego_topics"])

        page.emulate_media(media="null")
        charts = page.locator(", ".join(f"#{name} > section .chart" for name in printed))
        assert charts.locator("svg").count() < charts.count()
        page.pdf()
        assert charts.locator("svg").count() == charts.count()
        assert page.locator(".diagnostics svg").count() == 0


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
def test_health_names_a_topic_that_appeared_and_links_to_it(own_demo):
    with connect(own_demo, read_only=False) as connection:
        connection.execute("""
            create table fits as from sortyard_fits;
            insert into fits select * replace (2 as fit_id) from fits;
            create or replace view sortyard_fits as from fits;
            create or replace view sortyard_lineage as
            from (values (1, 'continued'), (3, 'new'), (99, 'retired')) as events (id, event)
            select 'movie_topics' as model_name, 2 as fit_id, id, event
        """)
    sortyard(own_demo, "report")
    name = value(own_demo, "select topic_name from movie_topics where topic_id = 3")
    with opened(own_demo / "report.html", "#health") as page:
        events = section(page, "health", "Topics and segments that came or went")
        cells = events.locator("td:nth-child(-n + 2)").all_inner_texts()
        assert cells == [f"3: {name}", "appeared", "Topic 99", "ended"]
        events.get_by_role("link").click()
        page.wait_for_selector("body[data-shown='#movie_topics/3']")
        assert chosen_topic(page) == leading_terms(own_demo, 3)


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
        page.get_by_text("Rename, merge or drop this topic").click()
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
        assert "“rows” had no new data for over 30 days" in page.locator("#overview").inner_text()
        follow(page, "#a_clusters")
        assert "1 row changed segment, 0 came and 0 went" in page.locator(".shown").inner_text()
