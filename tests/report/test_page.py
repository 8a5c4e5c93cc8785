"""report.html in a real browser."""

import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from report import runs

from concordant.audit.publish import publish
from concordant.judge.verdict import judge
from concordant.report import html
from concordant.report.all_checks import AllChecks
from concordant.report.checks_csv import rows as csv_rows
from concordant.report.marks import mark
from concordant.report.model import Column, Document, Paragraph, Section, Signatures, Table
from concordant.report.run import JudgedRun, quantity_label
from concordant.spec.declarations import Declared, RFault
from concordant.spec.outcome import Outcome

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Every visit must end with no error and no request but the one for the file."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda sent: sent.url.endswith("report.html") or trouble.append(sent.url))

    def go(folder, address="", width=1280):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((folder / "report.html").as_uri() + address)
        return page

    yield go
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Failures in two methods, a fault of R's beside an erratum, long names and 200 checks."""
    terms = [f"years_since_the_first_diagnosis_of_any_kind_{n}" for n in range(16)]
    study = runs.study("the_second_matched_case_control_study_of_the_northern_region", terms)
    answer = Outcome(values={"odds_ratio": dict.fromkeys(terms, 1.2345678901234567e-101)})
    declared = Declared(kind="real", r_faults=(RFault("mcnemar", "The statistic is 77."),))
    other = runs.dataset("other", {"mcnemar": runs.PAIRS}, declared)
    other = runs.answering(other, "R", "mcnemar", Outcome(values={**runs.PAIRS, "p_value": 0.625}))
    other = runs.answering(other, "mine", "mcnemar", Outcome(values=runs.PAIRS))
    base = runs.failing()
    datasets = (runs.answering(study, "mine", "clogit", answer), other, *base.datasets)
    folder = tmp_path_factory.mktemp("mixed") / "results"
    publish(replace(base, datasets=datasets), folder, {})
    return folder


def written(folder, make_sections):
    """Write a page whose sections are the test's own."""
    evidence = runs.failing()
    run = JudgedRun(evidence, judge(evidence))
    document = Document("A title", "", "", "2025", "fail", "0" * 64, make_sections(run.checks))
    (folder / "report.html").write_bytes(
        html.render(document, AllChecks(run, csv_rows(run.checks)))
    )
    return folder


def statuses(page):
    return page.locator("#rows td.mark").all_inner_texts()


def total(page):
    found = re.search(r"of ([\d,]+)", page.inner_text("#shown"))
    return int(found[1].replace(",", "")) if found else 0


def state(page):
    controls = page.eval_on_selector_all("#filters [name]", "all => all.map((each) => each.value)")
    return controls, page.inner_text("#shown"), page.inner_text("#rows")


def unfold(page):
    page.eval_on_selector_all("details", "all => all.forEach((each) => { each.open = true; })")
    page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done)))")


def in_view(locator):
    return 0 <= locator.bounding_box()["y"] < 800


def test_the_verdict_and_the_failures_are_on_the_first_screen(visit, failed):
    page = visit(failed)
    assert page.inner_text(".banner strong") == "Verdict: FAIL"
    assert page.get_by_text("matches a continuity").first.bounding_box()["y"] < 500


def test_filters_search_and_links(visit, failed):
    page, rows = visit(failed), runs.rows_of(failed)
    failures = [row for row in rows if row["status"] == "fail"]
    assert statuses(page)[: len(failures)] == ["FAIL"] * len(failures)
    page.select_option("[name=status]", "fail")
    page.select_option("[name=dataset]", "overflow")
    assert len(statuses(page)) == sum(row["dataset"] == "overflow" for row in failures)
    page.click("text=Clear")
    assert len(statuses(page)) == len(rows)
    page.fill("[name=search]", "OVERFLOWS p_value")
    assert statuses(page) == ["reference fault"]
    page.fill("[name=search]", "no such words")
    assert page.inner_text("#shown") == "No matching checks"
    page.locator("td.bad a").get_by_text(str(len(failures)), exact=True).first.dispatch_event(
        "click"
    )
    assert statuses(page) == ["FAIL"] * len(failures)


def test_filters_survive_reload_sharing_and_back(visit, mixed):
    page = visit(mixed)
    states, addresses = [state(page)], [""]
    for step in (
        lambda: page.click("#next"),
        lambda: page.select_option("[name=status]", "fail"),
        lambda: page.select_option("[name=method]", "mcnemar"),
        lambda: page.locator("[name=search]").press_sequentially("lecture 0.47"),
        lambda: page.click("text=Clear"),
    ):
        step()
        assert state(page) != states[-1]
        states.append(state(page))
        addresses.append(page.evaluate("location.hash"))
    for earlier in states[-2::-1]:
        page.evaluate("new Promise((done) => { onpopstate = () => done(); history.back(); })")
        assert state(page) == earlier
    for step in (1, 4):
        assert state(visit(mixed, addresses[step])) == states[step]
        assert in_view(page.locator("#shown"))
    page.select_option("[name=implementation]", "mine")
    chosen = state(page)
    page.reload()
    assert state(page) == chosen


def test_reading_another_section_keeps_the_filters(visit, mixed):
    page = visit(mixed)
    page.select_option("[name=status]", "fail")
    chosen, link = state(page), page.locator("nav a").nth(2)
    link.click()
    page.reload()
    assert state(page) == chosen
    assert in_view(page.locator("main section h2").nth(2))


def test_an_address_from_another_report_shows_what_it_asks_for(visit, mixed):
    page = visit(mixed, "#checks?dataset=gone&group=99999&page=-3")
    assert page.input_value("[name=dataset]") == "gone"
    assert "does not have" in page.inner_text("#filters")
    assert total(page) == 0


def test_no_filter_is_hidden(visit, mixed):
    page = visit(mixed)
    rows = [r for r in runs.rows_of(mixed) if r["implementation"] == "mine"]
    link = page.locator("a[href*='method=mcnemar&implementation=mine&group']").first
    link.dispatch_event("click")
    assert f"Only the {total(page)} checks" in page.inner_text("#filters")
    page.select_option("[name=reference]", "oracle")
    assert page.is_visible("text=Remove this filter")
    page.select_option("[name=reference]", "")
    page.select_option("[name=dataset]", "")
    link.dispatch_event("click")
    page.click("text=Remove this filter")
    page.select_option("[name=dataset]", "")
    assert total(page) == sum(row["method"] == "mcnemar" for row in rows)
    link.dispatch_event("click")
    page.select_option("[name=method]", "clogit")
    assert not page.is_visible("text=Remove this filter")
    page.select_option("[name=dataset]", "")
    assert total(page) == sum(row["method"] == "clogit" for row in rows)


def test_every_count_opens_as_many_checks(visit, mixed):
    opened = visit(mixed).eval_on_selector_all(
        "td a",
        """(links) => links.filter((link) => /^[\\d,]+$/.test(link.text)).map((link) => {
          link.click();
          return [link.text, document.getElementById("shown").textContent];
        })""",
    )
    assert len(opened) > 5
    assert [pair for pair in opened if f" of {pair[0]} checks" not in pair[1]] == []


def test_a_result_opens_exactly_its_own_checks(visit, tmp_path):
    groups = []

    def sections(checks):
        groups.extend([checks, checks[::2], checks[3:7], *([check] for check in checks)])
        return [Section("a", "A", [Table([Column("Result")], [[mark(g)] for g in groups])])]

    page = visit(written(tmp_path, sections))
    opened = page.eval_on_selector_all(
        "#a a",
        """(links) => links.map((link) => {
          link.click();
          return [...document.querySelectorAll("#rows tr:has(dl)")].map((row) =>
            [...row.querySelectorAll(".name, dt:nth-of-type(-n+2)")].map((c) => c.textContent));
        })""",
    )
    assert list(map(sorted, opened)) == [
        sorted(
            [
                f"{c.dataset}\n{c.method}",
                quantity_label(c.quantity, c.term),
                c.implementation,
                c.reference,
            ]
            for c in group
        )
        for group in groups
    ]


def test_a_fault_of_r_shows_the_oracle_and_its_own_reason(visit, mixed):
    page = visit(mixed, "#checks?status=reference_fault&dataset=other&implementation=concordant")
    check, reason, note = page.locator("#rows tr").all_inner_texts()
    assert " R 0.625 oracle 0.4912971242158931 " in " ".join(check.split())
    assert "correct digits" in reason
    assert "statistic" not in reason
    assert note.endswith("not of this quantity: The statistic is 77.")


def test_search_finds_everything_that_a_row_shows(visit, mixed):
    missed = visit(mixed).evaluate(
        """() => {
          const box = document.querySelector("[name=search]");
          const listed = () => [...document.querySelectorAll("#rows tr:has(td.mark)")];
          const search = (text) => {
            box.value = text;
            box.dispatchEvent(new Event("input", { bubbles: true }));
            return listed().map((row) => row.innerText);
          };
          const rows = [...search("mcnemar"), ...search("kind_3")];
          return rows.filter((text) => !search(text.replace(/\\s+/g, " ")).includes(text));
        }"""
    )
    assert missed == []


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("erratum", "1.735"),
        ("other, R at fault", "0.625"),
        ("other 0.625", "0.625"),
        ("lecture 0.210526316", "0.21052631578947367"),
        ("1.23457e-101", "1.2345678901234567e-101"),
        ("ci_low[years_since_the_first_diagnosis_of_any_kind_1]", "0.625"),
    ],
)
def test_search_finds_the_reports_own_labels_and_rounded_numbers(visit, mixed, words, found):
    page = visit(mixed)
    page.fill("[name=search]", words)
    rows = page.locator("#rows tr:has(td.mark)").all_inner_texts()
    assert rows
    assert all(found in row for row in rows)


def test_a_phone_shows_the_contents_and_clips_no_text(visit, mixed):
    page = visit(mixed, width=390)
    assert all(link.is_visible() and in_view(link) for link in page.locator("nav a").all())
    unfold(page)
    clipped = page.eval_on_selector_all(
        "main :is(td, dd, dt, p, li, h1, h2, h3, h4, select, input, button)",
        """(all) => all.filter((each) => each.getBoundingClientRect().right > 390
          || (each.tagName !== "SELECT" && each.scrollWidth > each.clientWidth + 1))
          .map((each) => each.textContent)""",
    )
    assert clipped == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    sizes = page.eval_on_selector_all(
        "svg text",
        "all => all.map((t) => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a)",
    )
    assert min(sizes) > 10.9
    assert page.locator("figure [tabindex='0']").count() == page.locator("figure").count()
    page.locator("#rows tr").last.scroll_into_view_if_needed()
    page.click("text=↑ Contents")
    assert in_view(page.locator("nav a").first)


def test_the_keyboard_starts_at_the_contents_and_follows_a_link(visit, mixed):
    page = visit(mixed)
    for _ in range(page.locator("nav a").count()):
        page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "All checks"
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.get_attribute(":focus", "name") == "search"
    while page.is_enabled("#next"):
        page.press("#next", "Enter")
    assert page.inner_text(":focus") == "Previous"


@pytest.mark.parametrize("columns", [2, 40])
def test_the_header_of_a_long_table_stays_in_view(visit, tmp_path, columns):
    table = Table([Column("Heading")] * columns, [["cell"] * columns] * 100)
    page = visit(written(tmp_path, lambda _: [Section("a", "A", [table])]))
    page.locator("#a tr").nth(70).scroll_into_view_if_needed()
    assert in_view(page.locator("#a th").first)


def test_markup_in_a_name_is_only_text(visit, tmp_path):
    name = "</script><img src=x>'\"{{ 1 }}研究"
    publish(runs.named(name), tmp_path / "out", {})
    page = visit(tmp_path / "out")
    assert page.inner_text("h1") == name
    assert page.locator("img").count() == 0
    page.select_option("[name=dataset]", name)
    assert page.inner_text("#rows td:nth-child(2)") == f"{name}\nclogit"


def test_fifty_thousand_checks_are_shown_a_page_at_a_time(visit, tmp_path):
    count = len(publish(runs.large(30), tmp_path / "out", {}).checks)
    assert count > 50_000
    page = visit(tmp_path / "out")
    page.click("#next")
    assert page.inner_text("#shown") == f"101 to 200 of {count:,} checks"
    page.fill("[name=search]", "family_29")
    assert page.inner_text("#shown") == f"1 to 100 of {count // 30:,} checks"


def test_printing_opens_what_is_folded(visit, passed):
    page = visit(passed)
    assert "Counts the pairs" in " ".join(runs.pages_of(page.pdf()))
    assert page.locator("details[open]").count() == 0


def test_printing_gives_the_whole_filtered_list_and_its_filters(visit, mixed):
    page = visit(mixed)
    page.select_option("[name=implementation]", "concordant")
    page.select_option("[name=status]", "pass")
    before, listed = state(page), total(page)
    assert listed > 100
    printed = " ".join(runs.pages_of(page.pdf())).partition("Filtered by status: pass.")[2]
    assert "implementation: concordant" in printed
    assert len(re.findall(r"\bpass\b", printed)) == listed
    assert state(page) == before


def test_the_signatures_are_never_alone_on_a_page(visit, tmp_path):
    """Sections of every length about that of a page."""
    sections = [
        Section(f"s{n}", "Part", [*[Paragraph("Signed words.")] * n, Signatures()])
        for n in range(28, 42)
    ]
    page = visit(written(tmp_path, lambda _: sections))
    page.eval_on_selector_all("section", "all => all.forEach((s) => s.style.breakBefore = 'page')")
    pages = runs.pages_of(page.pdf())
    signed = [text for text in pages if "Approver" in text]
    assert {"Part" in text for text in signed} == {True, False}
    assert all("Signed words." in text and "Author" in text for text in signed)
