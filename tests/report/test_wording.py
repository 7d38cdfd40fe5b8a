from datetime import timedelta

import pytest

from airahead.report import wording


@pytest.mark.parametrize(
    ("probability", "text"), [(0, "<1"), (0.004, "<1"), (0.01, "1"), (0.456, "46"), (0.996, ">99"), (1, ">99")]
)
def test_a_chance_is_never_certain(probability, text):
    assert wording.chance(probability) == f"{text}\xa0%"


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.0123, "0.012"), (9.96, "10"), (-4.26, "−4.3"), (2707.4, "2,707"), (None, "–"), (float("nan"), "–")],
)
def test_amounts(value, text):
    assert wording.amount(value) == text


@pytest.mark.parametrize(
    ("minutes", "text"),
    [(30, "30 minutes"), (60, "1 hour"), (495, "8 hours 15 minutes"), (72 * 60, "72 hours"), (7 * 1440, "7 days")],
)
def test_spans(minutes, text):
    assert wording.span(timedelta(minutes=minutes)) == text


def test_completeness_is_all_or_nothing_only_when_it_is():
    shares = [wording.completeness(share).removesuffix("\xa0%") for share in (0, 1e-6, 0.5, 0.99999, 1)]
    assert shares == ["0", "0.1", "50.0", "99.9", "100"]


def test_a_model_that_lost_is_said_to_have_lost():
    assert [wording.comparison(skill) for skill in (0.25, -0.1, 0.001)] == [
        "25\xa0% smaller",
        "10\xa0% larger",
        "the same",
    ]
