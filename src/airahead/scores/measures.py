"""Error measures over a table of forecasts and what was then measured."""

from collections.abc import Iterable

import polars as pl

from airahead.data.quantiles import COLUMNS, LEVELS

_OBSERVED, _MEAN, _MEDIAN, _PERSISTENCE = (
    pl.col(name).cast(pl.Float64) for name in ("observed", "mean", "q50", "persistence")
)


def ratio(top: pl.Expr, bottom: pl.Expr) -> pl.Expr:
    """Null where the measure is undefined."""
    return pl.when(bottom > 1e-12).then(top / bottom)


def _pinball(column: str, level: float) -> pl.Expr:
    error = _OBSERVED - pl.col(column)
    return pl.max_horizontal(level * error, (level - 1) * error).mean()


def _coverage(lower: str, upper: str) -> pl.Expr:
    return pl.col("observed").is_between(pl.col(lower), pl.col(upper)).mean()


_ABSOLUTE = (_MEDIAN - _OBSERVED).abs()
_SQUARED = (_MEAN - _OBSERVED) ** 2
# The group's observed mean, which `score` adds. Within a measure, it would make Polars five times slower.
_CENTRE = pl.col("centre")
_ANOMALY = _OBSERVED - _CENTRE
_PERSISTENCE_MAE = (_PERSISTENCE - _OBSERVED).abs().mean()
_RELATIVE_MAE = ratio(_ABSOLUTE.mean(), _PERSISTENCE_MAE)

# Absolute errors judge the median and squared ones the mean, as each is the best answer to its own measure.
MEASURES = {
    "cases": pl.len(),
    "mae": _ABSOLUTE.mean(),
    "rmse": _SQUARED.mean().sqrt(),
    "r2": 1 - ratio(_SQUARED.sum(), (_ANOMALY**2).sum()),
    "smape": 200 * ratio(_ABSOLUTE, _MEDIAN.abs() + _OBSERVED.abs()).fill_null(0).mean(),
    "mape": 100 * ratio(_ABSOLUTE, _OBSERVED.abs()).mean(),
    # Willmott (1981), On the validation of models.
    "ioa": 1 - ratio(_SQUARED.sum(), (((_MEAN - _CENTRE).abs() + _ANOMALY.abs()) ** 2).sum()),
    "bias": (_MEAN - _OBSERVED).mean(),
    "quantile_loss": pl.mean_horizontal(map(_pinball, COLUMNS, LEVELS)),
    "coverage50": _coverage("q25", "q75"),
    "coverage80": _coverage("q10", "q90"),
    "coverage90": _coverage("q05", "q95"),
    "persistence_mae": _PERSISTENCE_MAE,
    "relative_mae": _RELATIVE_MAE,
    "skill": 1 - _RELATIVE_MAE,
}


def score(cases: pl.DataFrame, *by: str | pl.Expr, names: Iterable[str] = MEASURES) -> pl.DataFrame:
    """For each group of a forecast table with `observed` and `persistence`, or for all of it; measured rows only."""
    measured, measures = cases.lazy().drop_nulls("observed"), {name: MEASURES[name] for name in names}
    if not by:
        return measured.with_columns(centre=_OBSERVED.mean()).select(**measures).collect()
    table = measured.with_columns(centre=_OBSERVED.mean().over(*by)).group_by(*by).agg(**measures).collect()
    return table.sort(table.columns[: len(by)])
