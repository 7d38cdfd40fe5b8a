import numpy as np

from airahead.threads import on_all_cores


def test_results_come_in_order_and_threads_keep_the_callers_errstate():
    with np.errstate(over="ignore"):
        results = on_all_cores(lambda item: (item, np.geterr()["over"]), range(9))
    assert results == [(item, "ignore") for item in range(9)]
