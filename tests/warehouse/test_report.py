"""The report, as Chromium shows it."""

import shutil
from contextlib import contextmanager

import pytest

from support import connect, rows, sortyard, value

HOSTILE = "</script><img src=x onerror=\"document.title='run'\">{{ 1 }}'"


@contextmanager
def opened(report, width=1200):
    """Fails if the page logs an error or asks for anything but itself."""
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, errors, requests = browser.new_page(viewport={"width": width, "height": 900}), [], []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        page.wait_for_selector("body[data-drawn]")
        yield page
        assert (errors, requests) == ([], [report.as_uri()])


def section(page, chapter, title):
    return page.locator(
        f"#{chapter} section", has=page.get_by_role("heading", name=title, exact=True)
    )


def test_the_demo_writes_a_report_that_says_what_is_made_up(demo):
    assert f"The report is {demo / 'report.html'}" in (demo.parents[1] / "demo.done").read_text()
    top = (demo / "report.html").read_text("utf-8").partition("<h1>")[0]
    assert "The LEGO and movie data in this report are made up" in top


def test_the_real_report_is_small_and_not_called_made_up(studies):
    sortyard(studies, "report")
    page = (studies / "report.html").read_bytes()
    assert len(page) < 5_000_000
    assert b"are made up" not in page


@pytest.mark.slow
def test_the_slider_reorders_the_terms_as_sql_does(demo):
    query = """
        select list(term order by ln(probability) - (1 - ?) * ln(overall_probability) desc)[:15]
        from movie_topic_terms where topic_id = 2 and probability >= 0.0001
    """
    with opened(demo / "report.html") as page:
        explorer = section(page, "movie_topics", "The topics")
        explorer.locator("select").select_option("2")
        labels = (
            explorer.locator(".chart")
            .nth(1)
            .locator("[aria-label^='Y-axis'] .role-axis-label text")
        )
        shown = {}
        for weight in "1", "0":
            before = labels.all_text_contents()
            explorer.locator("input").fill(weight)
            for _ in range(100):
                if labels.all_text_contents() == before:
                    page.wait_for_timeout(20)
            shown[weight] = sorted(labels.all(), key=lambda label: label.bounding_box()["y"])
            shown[weight] = [label.text_content() for label in shown[weight]]
            assert shown[weight] == value(demo, query, float(weight))
        assert shown["0"] != shown["1"]
        excerpt = value(
            demo,
            "select excerpt from movie_typical_documents where (topic_id, document_rank) = (2, 1)",
        )
        assert excerpt in explorer.inner_text()


@pytest.mark.slow
@pytest.mark.parametrize("width", [1200, 390])
def test_shown_numbers_equal_sql(demo, width):
    with opened(demo / "report.html", width) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator(".chart svg").count() == page.locator(".chart").count() > 30
        sizes = (
            section(page, "lego", "Sets per topic").locator(".role-mark text").all_text_contents()
        )
        assert list(map(int, sizes)) == value(
            demo, "select list(set_count order by set_count desc) from lego_topics"
        )
        f1 = value(
            demo,
            "select value from movie_label_scores where (split, metric) = ('test', 'micro_f1')",
        )
        assert (
            f"micro-F1 of {f1:.3f}"
            in section(page, "movie_labels", "Against the baseline").inner_text()
        )
        cells = section(page, "penguin_clusters", "Against the outcome").locator(".role-mark text")
        expected = rows(
            demo,
            "select row_count::varchar from penguin_cluster_outcomes order by cluster_id, outcome",
        )
        assert [(text,) for text in cells.all_text_contents()] == expected
        assert page.locator(".bricks i").count() == value(
            demo, "select count(*) from lego_topic_palettes"
        )


@pytest.mark.slow
def test_markup_in_the_data_is_shown_as_text(own_demo):
    with connect(own_demo, read_only=False) as connection:
        for change in [
            "lego_typical_sets set set_name = $1",
            "lego_tf_idf_extremes set set_name = $1",
            "lego_topics set topic_name = $1",
            "movie_topics set topic_name = $1",
            "movie_topic_terms set term = $1 where relevance_rank = 1",
            "movie_label_terms set term = $1",
            "penguin_cluster_sample set x_name = $1, cluster_name = $1",
        ]:
            connection.execute(f"update {change}", [HOSTILE])
    sortyard(own_demo, "report")
    with opened(own_demo / "report.html") as page:
        assert page.locator(".waffle li").first.text_content() == HOSTILE
        terms = section(page, "movie_topics", "The topics").locator(".chart").nth(1)
        assert "</script><img" in terms.locator("svg").text_content()
        section(page, "lego", "Sets per topic").locator(".role-mark path").first.hover()
        assert HOSTILE in page.locator("#vg-tooltip-element").inner_text()
        assert (page.locator("img").count(), page.title()) == (0, "Sortyard report")


@pytest.mark.slow
def test_a_users_own_project_gets_a_report(project):
    sortyard(project, "report")
    with opened(project / "report.html") as page:
        assert "180 rows fall into 3 clusters" in page.locator("#point_clusters").inner_text()
