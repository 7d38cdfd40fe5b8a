import pickle
from dataclasses import asdict, field, replace

from airahead.records import record


@record
class Place:
    name: str
    heights: tuple[int, ...] = ()
    remark: str = field(default="", repr=False, compare=False)


@record(eq=False)
class Handle:
    name: str


def test_records_of_one_class_are_equal_by_their_fields():
    place = Place("roof", (3,))
    assert len({place, Place("roof", (3,), "other"), pickle.loads(pickle.dumps(place))}) == 1
    assert place not in (replace(place, name="yard"), ("roof", (3,)), Handle("roof"))
    assert asdict(place) == {"name": "roof", "heights": (3,), "remark": ""}


def test_without_eq_each_is_itself():
    assert len({Handle("a"), Handle("a")}) == 2


def test_a_record_is_spelled_as_a_dataclass_is():
    assert repr(Place("roof", remark="hidden")) == "Place(name='roof', heights=())"
