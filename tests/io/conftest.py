import polars as pl
import pytest

from airahead.errors import InputError
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data


@pytest.fixture
def save(tmp_path):
    def saved(content, name="site.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved


@pytest.fixture
def read(save):
    """Readings from the text or bytes of one file, whose station is `site` unless a column names one."""
    return lambda content, **options: read_data(save(content), ReadOptions(**options))


@pytest.fixture
def refusal(read):
    """The message that refuses a file, which must name it."""

    def message(content, **options):
        with pytest.raises(InputError, match=r"site\.csv") as caught:
            read(content, **options)
        return str(caught.value)

    return message


@pytest.fixture(scope="session")
def rows():
    """Readings as tuples of the named columns, with times as short text: in UTC where they end in Z."""

    def listed(readings, *columns):
        time = pl.col("time").dt.to_string("%Y-%m-%d %H:%M" + "Z" * readings.zoned)
        table = readings.table.with_columns(time).select(columns or pl.all())
        return table.to_series().to_list() if len(columns) == 1 else table.rows()

    return listed
