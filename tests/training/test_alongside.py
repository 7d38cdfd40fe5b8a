from threading import Event

import pytest

from airahead.training.alongside import alongside


def test_the_work_runs_while_the_block_does():
    begun, answered = Event(), Event()
    with alongside(lambda _: begun.set() or answered.wait(10)) as other:
        assert begun.wait(10)
        answered.set()
        assert other.result() is True


def test_an_interrupted_block_ends_the_work():
    def endless(progress):
        while True:
            progress("Training", 0)

    with pytest.raises(KeyboardInterrupt), alongside(endless) as other:
        raise KeyboardInterrupt
    assert other.done()
