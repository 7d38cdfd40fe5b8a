"""Seconds per epoch on one Beijing station, beside Keras on TensorFlow at the same batch size.

Keras is handed finished windows. airahead's time includes gathering them, filling their gaps and scaling them.
Each side is warmed up first, so that compiling is left out, and the best of three turns counts.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import keras
import keras_twins
import numpy as np
from accuracy import tasks

from airahead.graph.graphs import Graph
from airahead.models.catalogue import find_model
from airahead.models.options import ModelOptions
from airahead.models.preparation import Prepared
from airahead.training.compiled import Trainer
from airahead.training.feeding import Feed
from airahead.training.history import History

EPOCH_CASES, ROUND, TURNS = 26_784, 50, 3
ONE_HOUR = {"targets": ("pm25",), "horizon": np.timedelta64(1, "h").item()}
MODELS = {  # With the rounds of 50 batches that one turn takes.
    "wardana/cnn-lstm-spatial": (ONE_HOUR, 16),
    "bekkar/cnn-lstm": (ONE_HOUR, 4),
    "altamirano/lstm02": (ONE_HOUR, 1),
    "aceves/cnn2d": (ONE_HOUR, 16),
    "ifcsap/pso-lstm": ({}, 4),
}


def ours(model, history, rounds):
    network, layout, schedule = model.build(history.layout), history.layout, model.schedule
    graph, random = Graph.of(forecast=network.forecast, loss=network.loss), np.random.default_rng(0)
    feed = Feed(graph, layout, schedule)
    fed, trainer = feed.rounds(history.fitted, ROUND, random), Trainer(feed.learner, schedule)
    start = trainer.start(graph.starting_weights(random, schedule.start))

    def turn():
        state = start
        with ThreadPoolExecutor(1) as pool:  # Batches are made beside the training, as in a fit.
            for coming in [pool.submit(next, fed) for _ in range(rounds)]:
                state = trainer.train(state, coming.result())

    return turn, graph.parameters


def theirs(model, layout, rounds, **tuning):
    window = Prepared(layout, model.preparation).window.shape
    twin = getattr(keras_twins, model.name.partition("/")[0])(
        window, layout.neighbours, layout.leads * len(layout.targets)
    )
    twin.compile(keras.optimizers.Adam(), "mse", **tuning)
    batch, random = model.schedule.batch, np.random.default_rng(0)
    *inputs, truth = (random.random((rounds * ROUND * batch, *x.shape[1:]), "f") for x in (*twin.inputs, *twin.outputs))
    inputs = inputs if len(inputs) > 1 else inputs[0]

    def turn():
        # The second epoch alone, as the first also sets up the data pipeline.
        ends = []
        clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))
        twin.fit(inputs, truth, batch_size=batch, epochs=2, verbose=0, callbacks=[clock])
        return ends[1] - ends[0]

    return turn, twin.count_params()


def seconds(turn):
    start = time.perf_counter()
    return turn() or time.perf_counter() - start


def main():
    parser = tasks.parser(__doc__)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    arguments = parser.parse_args()
    readings = tasks.beijing(arguments.data)
    readings = readings.before(readings.moment(tasks.BEIJING_TEST_FROM, "the test period"))
    print("| Model | Batch | airahead | Keras | Keras, tuned | × Keras | × tuned |\n|---|---|---|---|---|---|---|")
    for name in arguments.models:
        model, (options, rounds) = find_model(name), MODELS[name]
        history = History.of(readings, model, ModelOptions(at=("Aotizhongxin",), **options), None)
        turns, sizes = zip(
            ours(model, history, rounds),
            theirs(model, history.layout, rounds),
            theirs(model, history.layout, rounds, jit_compile=True, steps_per_execution=ROUND),
            strict=True,
        )
        if len(set(sizes)) > 1:
            raise SystemExit(f"{name}: the twins differ in size: {sizes}")
        times = np.array([[seconds(turn) for turn in turns] for _ in range(1 + TURNS)])[1:].min(axis=0)
        own, plain, tuned = times * EPOCH_CASES / (rounds * ROUND * model.schedule.batch)
        figures = f"{own:.2f} s | {plain:.2f} s | {tuned:.2f} s | {plain / own:.1f} | {tuned / own:.1f}"
        print(f"| `{name}` | {model.schedule.batch} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
