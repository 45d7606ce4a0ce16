"""Due times, and which file is for which. No dbt and no clock: every moment is given."""

from datetime import datetime

import pytest

from dqrun._config.feed import Feed
from dqrun._config.loading import read_settings
from dqrun._feeds.due_files import pair_files
from dqrun._feeds.schedule import Schedule
from dqrun._ledger.arrivals import DeliveredFile

at = datetime.fromisoformat


def feed_with(**expect):
    layout = {"name": "f", "data_source": "f", "table": "f", "files": "in/*.csv", "columns": {"id": "integer"}}
    return Feed.model_validate(layout | {"expect": {"cron": "0 7 * * 1-5"} | expect})


@pytest.mark.parametrize(
    ("expect", "after", "until", "due"),
    [
        ({"cron": "0 7 * * *"}, "03-30T00", "03-31T23", ["03-30 07:00", "03-31 06:00"]),
        ({"cron": "30 1 * * *"}, "03-30T00", "04-01T23", ["03-30 01:30", "03-31 01:00", "04-01 00:30"]),
        ({"cron": "30 1 * * *"}, "10-26T00", "10-28T23", ["10-26 00:30", "10-27 00:30", "10-28 01:30"]),
        ({"cron": "30 1 * * *"}, "10-27T01:10", "10-27T23", []),
        ({"cron": "30 * * * *"}, "10-27T00", "10-27T03", ["10-27 00:30", "10-27 01:30", "10-27 02:30"]),
        ({"holidays": "GB"}, "03-28T00", "04-02T23", ["03-28 07:00", "04-01 06:00", "04-02 06:00"]),
        ({"holidays": ["gb-eng", "2024-03-28"]}, "03-28T00", "04-02T23", ["04-02 06:00"]),
        ({"holidays": "XNYS", "timezone": "Pacific/Auckland"}, "07-02T00", "07-05T00", ["07-02 19:00", "07-04 19:00"]),
        ({"start": "2024-06-05"}, "06-03T00", "06-05T23", ["06-05 06:00"]),
    ],
)
def test_due_times_across_changes_of_clocks_and_holidays(expect, after, until, due):
    schedule = Schedule(feed_with(**{"timezone": "Europe/London"} | expect).expect)
    found = schedule.due_between(at(f"2024-{after}"), at(f"2024-{until}"))
    assert [f"{each:%m-%d %H:%M}" for each in found] == due


def file(name, moment, **more):
    return DeliveredFile(f"{name}.csv", at(f"2024-06-{moment}"), **{"batch_id": moment, "hash": name + moment} | more)


@pytest.mark.parametrize(
    ("expect", "files", "settled"),
    [
        ({}, [file("a", "05T06:30")], {5: "a"}),
        ({}, [file("a", "05T07:30")], {5: "a"}),
        ({}, [file("a", "04T15:00")], {4: "a"}),
        ({}, [file("a", "04T23:00")], {5: "a"}),
        ({"grace": "1d"}, [file("a", "05T06:30")], {5: "a"}),
        ({"grace": "86400s"}, [file("a", "05T06:30")], {5: "a"}),
        ({"early": "99999999999d"}, [file("a", "04T08:00")], {5: "a"}),
        ({}, [file("a", "05T06:30"), file("b", "05T06:31")], {5: "a", 4: "b"}),
        ({}, [file("a", "05T06:30"), file("a", "05T06:40")], {5: "a", 4: "a"}),
        ({}, [file("a", "05T06:30", was_stopped=True), file("a", "05T09:00")], {5: "a"}),
        ({}, [file("a", "05T06:30", hash="x"), file("b", "05T09:00", hash="x")], {5: "a"}),
        ({}, [file("a", "04T08:00", hash="x", has_failed=True), file("a", "05T07:00", hash="x")], {4: "a"}),
        ({}, [file("a", "03T10:00")], {}),
        ({"early": "16h"}, [file("a", "04T17:00")], {5: "a"}),
        ({"holidays": "2024-06-05"}, [file("a", "05T07:00")], {4: "a"}),
        ({}, [file("20240604", "05T06:30")], {4: "20240604"}),
        ({}, [file("04.06.2024", "05T06:30"), file("06062024", "05T06:30")], {4: "04.06.2024", 6: "06062024"}),
        ({}, [file("20240605", "05T06:30"), file("20240605_v2", "05T09:00")], {5: "20240605"}),
        ({}, [file("20230101", "05T06:30"), file("20240608", "05T06:30")], {}),
        ({}, [file("202406", "05T06:30")], {5: "202406"}),
        ({"date_in_name": "previous"}, [file("20240607", "10T06:30")], {10: "20240607"}),
        ({"date_in_name": "ignore"}, [file("20240604", "05T06:30")], {5: "20240604"}),
    ],
)
def test_which_file_settles_which_day_after_a_missed_tuesday(expect, files, settled):
    feed, tuesday = feed_with(**expect), at("2024-06-04T07:00")
    pairs = pair_files(feed, Schedule(feed.expect), files, {tuesday: "MISSED"}, tuesday)
    assert {due.day: each.name.removesuffix(".csv") for due, each in pairs.items()} == settled


def test_a_file_that_is_due_by_the_end_of_the_day_may_come_in_the_morning():
    schedule = Schedule(feed_with(cron="0 23 * * *", grace="2h").expect)
    assert schedule.time_for(at("2024-06-05T08:00")) == at("2024-06-05T23:00")
    assert schedule.time_for(at("2024-06-05T00:30")) == at("2024-06-04T23:00")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("expect: {grace: 1h}", "expect.cron is missing"),
        ("expect: {cron: 7}", "7 does not have five fields"),
        ("expect: {cron: 0 25 * * *}", "is not a schedule (bad hour)"),
        ("expect: {cron: 0 7 30 2 *}", "is not a schedule (bad day-of-month)"),
        ("expect: {cron: 0 7 * * *, timezone: Europe/Londn}", "such as Europe/London"),
        ("expect: {cron: 0 7 * * *, timezone: Europe}", "is not a time zone"),
        ("expect: {cron: 0 7 * * *, grace: 60}", "60 is not a duration"),
        ("expect: {cron: 0 7 * * *, holidays: Narnia}", "is no country, market or day"),
        ("expect: {cron: 0 7 * * *, holidays: GB-X}", "its parts: ENG, NIR, SCT, WLS"),
        ("expect: {cron: 0 7 * * *, holidays: NO}", "in quotes, for Norway"),
        ("expect: {cron: 0 7 * * *, start: 5}", "is not a day"),
        ("receipt: out/{day}.csv", "placeholders are"),
        ("receipt: in/{stem}.csv", "could not be told from the files of f"),
        ("receipt: out/{stem}.csv\n    publish: {file: './out/{stem}.csv'}", "from the validated files of f"),
    ],
)
def test_wrong_settings_are_named(tmp_path, setting, message):
    (tmp_path / "dqrun.yml").write_text(
        f"feeds:\n  f:\n    files: in/*.csv\n    columns: {{id: text}}\n    {setting}\n"
    )
    ((_, fault),) = read_settings(tmp_path).faults
    assert message in fault


def test_two_files_of_one_dated_name_settle_both_times_of_a_day():
    feed = feed_with(cron="0 7,15 * * *")
    files = [file("20240605", "05T06:30", hash="a"), file("20240605", "05T14:30", hash="b")]
    assert len(pair_files(feed, Schedule(feed.expect), files, {}, at("2024-06-04T23:00"))) == 2
