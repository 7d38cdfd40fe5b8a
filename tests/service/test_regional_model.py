import numpy as np
import polars as pl
from fed import DAY, feed, get, outdoors, tick
from served import NOW

import airahead


def test_a_model_in_regions_gives_the_forecast_that_the_library_does(serve, tmp_path):
    past = outdoors().before(NOW)
    model = airahead.train(past, "ridge", targets="pm25", horizon="6h", regions=2, jobs=1)
    model.save(tmp_path / "own.safetensors")
    served = serve(timezone="Europe/Berlin", forecast={"model": "own.safetensors", "targets": ["pm25"]})
    feed(served, outdoors(), NOW - 10 * DAY, NOW)
    tick(served)
    expected = airahead.forecast(past, model).table
    for station in past.stations:
        found = pl.DataFrame(get(served, "forecast", station=station))
        np.testing.assert_allclose(found["q90"], expected.filter(station=station)["q90"], rtol=1e-4)
