"""The console in Chromium, behind a real OpenID provider."""

import re
from datetime import datetime
from decimal import Decimal

import pytest
import yaml
from console.consoles import aside, provider, serving, with_sign_in
from feeds.sheets import assert_adds_up, read, write
from playwright.sync_api import expect
from report.ledgers import FILE_NAME, REASON, RULE_NAME, VALUE, run_payments
from support.pages import BLOCK, Reader
from support.project import REPOSITORY

expect.set_options(timeout=120_000)
NOT_LOOPBACK = re.compile(r"^(?!http://(127\.0\.0\.1|localhost):)")


@pytest.fixture
def open_console(new_page, faults):
    """The test fails if a page of the console asks for anything elsewhere, or logs anything but a refusal."""

    def open_page(address, name=None, width=1200, **options):
        page, origin = new_page(width, **options), "/".join(address.split("/")[:3])
        page.set_default_timeout(120_000)

        def note(fault):
            if page.url.startswith(origin) and "Failed to load resource" not in fault:
                faults.append(fault)

        # The provider's own page names a style sheet on the internet.
        page.route(NOT_LOOPBACK, lambda route: (note(route.request.url), route.abort()))
        page.on("console", lambda message: note(message.text))
        page.on("pageerror", lambda error: note(str(error)))
        page.goto(address)
        if name:
            page.get_by_role("link", name="Sign in").click()
            page.get_by_role("button", name=name, exact=True).first.click()
        page.wait_for_selector("body[data-ready]")
        return page

    return open_page


def press(page, name):
    page.get_by_role("button", name=name).click()


def confirm(page, statement, reason, outcome):
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".statement")).to_contain_text(statement)
    dialog.get_by_label("Reason").fill(reason)
    dialog.locator("button.first").dblclick()
    expect(page.get_by_role("status")).to_contain_text(outcome)


def inbox(page):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name="Inbox").click()
    return page.locator("#attention")


def test_two_stewards_and_a_viewer_live_the_week(project, open_console, monkeypatch, tmp_path):
    """That of docs/week.md, with its settings and rules. Only the clock of `expect` is emulated."""
    blocks = [
        f"```{kind}\n{body}```\n" for kind, body in BLOCK.findall((REPOSITORY / "docs/week.md").read_text("utf-8"))
    ]
    *monday, thursday = (block for block in blocks if not block.startswith("```console"))
    reader, today = Reader(project.path), [3]
    reader.follow("".join(monday))
    monkeypatch.setattr("dqrun._feeds.schedule.now", lambda: datetime(2024, 6, today[0], 9))

    def deliver(day, amounts):
        rows = "".join(f"{day * 100_000 + number},007,{amount}\n" for number, amount in enumerate(amounts))
        with aside():
            today[0] = day
            project.write("landing.tmp", f"id,account,amount\n{rows}").rename(landing / f"payments_2024060{day}.csv")

    def table():
        with aside():
            assert_adds_up(project, "payments")
            ((rows, total),) = project.sql("select count(*), sum(amount) from main.payments where account = '007'")
        return rows, Decimal(total)

    (landing := project.path / "landing").mkdir()
    deliver(3, [-2] * 12 + [1] * 51_525)
    with provider() as issuer:
        settings = with_sign_in(issuer, run_every_seconds=5)
        settings["oidc"]["name_claim"] = "sub"
        project.settings(**yaml.safe_load((project.path / "dqrun.yml").read_text()), console=settings)
        with serving(project, settings, watch=True) as address:
            ann, bob = open_console(address, "ann"), open_console(address, "bob", 390, has_touch=True)

            # Monday. The viewer follows a link to the batch, and can look but not decide.
            expect(inbox(ann).locator("article")).to_contain_text(re.compile("Yours.*12 of 51,537 fail", re.S))
            link = ann.get_by_role("link", name="payments_20240603.csv").get_attribute("href")
            vi = open_console(address + link, "vi")
            expect(vi.locator("td.bad")).to_have_text(["-2.00 (fails)"] * 12)
            vi.get_by_label("Search the rows").fill("300011")
            expect(vi.locator(".rows tbody tr")).to_have_count(1)
            expect(vi.locator(".buttons")).to_have_count(0)
            press(ann, "Set the rows aside")
            statement = "51,525 rows will be published to payments, and 12 rows will go to quarantine."
            confirm(ann, statement, "Asked the branch", "is published: 51,525 rows in payments, and 12 in quarantine")
            assert table() == (51_525, 51_525)

            # Ann corrects ten in a spreadsheet, and the last two in the page.
            ann.get_by_role("link", name="payments_20240603.csv").click()
            with ann.expect_download() as download:
                ann.get_by_role("link", name="Download CSV").click()
            sheet = write(tmp_path / "fixed.csv", [row | {"amount": "2"} for row in read(download.value.path())[:10]])
            with ann.expect_file_chooser() as chooser:
                press(ann, "Upload corrections")
            chooser.value.set_files(sheet)
            confirm(ann, "10 rows will be checked again", "The branch confirmed them", "10 corrected rows published")
            expect(ann.locator(".rows tbody tr")).to_have_count(2)
            ann.get_by_label("amount of line 12").fill("2")
            ann.get_by_label("Decision on line 13").select_option("Discard")
            press(ann, "Review 2 rows")
            confirm(ann, "1 row will be discarded", "One was a test", "1 corrected row published")
            expect(ann.locator("#view")).to_contain_text("11 repaired, 1 discarded, 0 open")
            assert table() == (51_536, 51_547)

            today[0] = 4
            expect(inbox(bob)).to_contain_text("no file has come for Tue 2024-06-04 07:00 BST")
            press(bob, "Excuse")
            confirm(bob, "No file of payments is owed", "The branches were shut", "Excused: Tue 2024-06-04")
            expect(bob.locator("#attention h1")).to_have_text("Nothing is held")

            deliver(5, [1000, 1000])
            expect(bob.locator("#sources")).to_contain_text("1 of 4")
            bob.locator("td[data-label='Latest batch'] a").click()
            press(bob, "Withdraw")
            confirm(bob, "2 rows will leave payments", "Another bank's file", "payments_20240605.csv is withdrawn")
            assert table() == (51_536, 51_547)
            deliver(5, [10, 20, 30])
            inbox(bob)
            expect(bob.locator("#sources")).to_contain_text("1 of 5")
            assert table() == (51_539, 51_607)

            with aside():
                reader.follow(thursday)
            deliver(6, [-7, 100])
            inbox(ann)
            press(ann, "Override")
            confirm(ann, "It takes two people", "A refund", "Nothing changes until a second person approves")
            expect(ann.locator("article button")).to_have_text(["Set the rows aside…", "Abandon…"])
            expect(inbox(bob)).to_contain_text("ann asks a second person to override rule 2: A refund")
            press(bob, "Approve")
            confirm(bob, "2 rows will be published", "I have seen the refund", "is published: 2 rows in payments")
            assert table() == (51_541, 51_700)

            vi.get_by_role("link", name="Audit trail").click()
            vi.get_by_label("Search").fill("policy")
            expect(vi.locator("#view tbody tr")).to_contain_text(["override policy from blank to TWO"])
            vi.get_by_role("link", name="Rules", exact=True).click()
            expect(vi.locator("#view")).to_contain_text("amount must be at least 0.01")
            for page in (ann, bob, vi):
                page.close()

    assert project.sql(
        "select status, count(*), min(settled_by) from main_dq.data_quality_quarantined_row group by 1 order by 1"
    ) == [("DISCARDED", 1, "ann"), ("REPAIRED", 11, "ann")]
    assert project.sql(
        "select action_code, given_name, login_name from main_dq.data_quality_action order by acted_at"
    ) == [
        (code, name, name)
        for code, name in zip(
            ("SET_ASIDE", "REPAIR", "REPAIR", "EXCUSE", "WITHDRAW", "OVERRIDE", "OVERRIDE"),
            ("ann", "ann", "ann", "bob", "bob", "ann", "bob"),
            strict=True,
        )
    ]


def test_on_a_dark_phone_by_keyboard_with_markup_in_the_data(duckdb_project, open_console):
    _, held, unusable = run_payments(duckdb_project)
    with serving(duckdb_project) as address:
        page = open_console(address, width=320, color_scheme="dark")
        assert page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))") < 50
        for path, text in (
            ("", FILE_NAME),
            ("rules", RULE_NAME),
            ("audit", REASON),
            ("source/Payments", REASON),
            (f"batch/{unusable}", "not stored one by one"),
            (f"batch/{held}?rows=rejected", "c@x,NL,private-amount,"),
            (f"batch/{held}", VALUE),
        ):
            page.evaluate("path => { location.hash = path }", f"#/{path}")
            expect(page.locator("#view" if path else "#front")).to_contain_text(text)
            assert page.locator("img, u, b b, td i:not(.unseen), body script").count() == 1  # The console's own script.
            assert page.evaluate("document.documentElement.scrollWidth") == 320

        override = page.get_by_role("button", name="Override…")
        for _ in range(10):
            page.keyboard.press("Tab")
            if override.evaluate("node => node === document.activeElement"):
                break
        page.keyboard.press("Enter")
        page.keyboard.press("Escape")
        expect(override).to_be_focused()
        page.keyboard.press("Enter")
        page.keyboard.type("By keyboard")
        with aside():
            for key in ("Tab", "Tab", "Enter"):
                page.keyboard.press(key)
            expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
            page.reload()
            expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
        expect(page.get_by_role("status")).to_contain_text(f"{FILE_NAME} is published: 3 rows in payments.")
        expect(page.locator("#view h1")).to_contain_text("Published")

        press(page, "Sign out")
        expect(page.locator("main")).to_contain_text("Open the address that dqrun serve printed")
