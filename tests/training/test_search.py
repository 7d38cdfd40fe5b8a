import math
from itertools import islice
from statistics import median

import numpy as np
import polars as pl
import pytest

from airahead import InputError
from airahead.models.catalogue import CATALOGUE, find_model
from airahead.training.digests import digest
from airahead.training.journal import Journal
from airahead.training.search import METHODS, Search
from airahead.training.space import Space, spell

BOWL = Space({"x": tuple(range(40)), "y": tuple(range(40)), "z": tuple(range(40)), "kind": tuple("abcde")})
SMALL = Space({"x": (1, 2, 3, 4), "kind": tuple("abc")})


def bowl(points):
    def height(x, kind, y=7, z=30):
        return math.dist((x, y, z), (25, 7, 30)) + 8 * (kind != "d")

    return [height(**point) for point in points]


def test_the_swarm_beats_random_search():
    def drawn(seed):
        random = np.random.default_rng(seed)
        return [{name: random.choice(values) for name, values in BOWL.values.items()} for _ in range(120)]

    swarms = [min(Search("pso", 120, 8, seed).run(BOWL, bowl, {}), key=lambda t: t.score) for seed in range(9)]
    assert median(best.score for best in swarms) < median(min(bowl(drawn(seed))) for seed in range(9)) / 3
    assert sum(best.point["kind"] == "d" for best in swarms) >= 8


@pytest.mark.parametrize("method", METHODS)
def test_a_small_space_is_tried_once_through(method):
    tried = Search(method, 50).run(SMALL, bowl, {})
    assert sorted(spell(trial.point) for trial in tried) == sorted(map(spell, SMALL.points()))


@pytest.mark.parametrize("method", METHODS)
def test_a_longer_search_begins_as_the_shorter_did_and_the_seed_matters(method):
    space = Space(dict(islice(BOWL.values.items(), 0, None, 3)))
    short, long, other = (Search(method, n, seed=seed).run(space, bowl, {}) for n, seed in ((14, 1), (19, 1), (14, 2)))
    assert short == long[:14]
    assert short != other


@pytest.mark.parametrize("method", ["pso", "tpe"])
def test_the_defaults_come_first_and_failures_do_not_stop_a_search(method):
    tried = Search(method, 10, 3).run(SMALL, lambda points: [math.inf] * len(points), {"x": 3, "kind": "b"})
    assert tried[0].point == {"x": 3, "kind": "b"}
    assert len(tried) == 10


def test_every_fitted_model_has_something_to_try():
    for name in set(CATALOGUE) - {"persistence", "pretrained", "seasonal"}:
        space = Space.of(CATALOGUE[name], {}, {})
        CATALOGUE[name].with_settings(next(space.points()))


def test_what_is_fixed_or_tells_members_apart_is_not_varied():
    assert list(Space.of(find_model("ifcsap/pso-lstm[layers=2]"), {"start": "he"}, {}).values) == [
        "units",
        "activation",
    ]
    assert not {"activation", "kernel"} & set(Space.of(find_model("aceves/bagging"), {}, {}).values)


def test_given_values_are_typed_and_ordered():
    space = Space.of(find_model("ifcsap/pso-lstm"), {}, {"units": "32, 8,16,8", "activation": ["tanh", "relu"]})
    assert space.values == {"units": (8, 16, 32), "activation": ("tanh", "relu")}
    assert space.is_ordered("units")
    assert not space.is_ordered("activation")


def test_a_journal_drops_only_a_half_written_line(tmp_path):
    path = tmp_path / "journal"
    with Journal.opened(path, {"data": 1}) as journal:
        journal.record("a", 0.1)
        journal.record("b", 0.2)
    path.write_bytes(path.read_bytes()[:-3])
    with Journal.opened(path, {"data": 1}) as journal:
        journal.record("c", 0.3)
        with pytest.raises(InputError, match="another search is writing"), Journal.opened(path, {"data": 1}):
            pass
    with Journal.opened(path, {"data": 1}) as journal:
        assert journal.results == {"a": 0.1, "c": 0.3}


@pytest.mark.parametrize("content", [b"my notes", b"my\nnotes\n", b"[1]\n", b"\xff\x00\n"])
def test_another_file_in_the_journals_place_is_left_alone(tmp_path, content):
    path = tmp_path / "journal"
    path.write_bytes(content)
    with pytest.raises(InputError, match="not the journal"), Journal.opened(path, {}):
        pass
    assert path.read_bytes() == content


def test_a_digest_follows_contents_and_not_unused_categories():
    table = pl.DataFrame({"station": ["b", None], "value": [1.0, 2.0]})
    assert digest(table) == digest(table.cast({"station": pl.Enum(["a", "b"])}))
    assert digest(table) != digest(table.with_columns(station=pl.lit("b")))
