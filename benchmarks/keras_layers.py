"""Every layer beside Keras's on the same weights: outputs in NumPy and JAX, and the gradients of the weights."""

from functools import partial

import jax
import keras
import numpy as np
import tensorflow as tf
from keras import layers as theirs

from airahead.graph import layers as ours
from airahead.graph.graphs import Graph
from airahead.graph.tensors import placeholder
from airahead.training.compiled import backend

TOLERANCE = 1e-4
SERIES, PICTURE = (9, 4), (9, 5, 2)
CELLS = {"rnn": theirs.SimpleRNN, "lstm": theirs.LSTM, "gru": theirs.GRU}


def pairs():
    """A name, an input shape, our layer and theirs."""
    for name in ours.ACTIVATIONS:
        yield f"dense {name}", SERIES, partial(ours.dense, units=6, activation=name), theirs.Dense(6, name)
    for padding in ("valid", "same", "causal"):
        for width in (2, 3):
            layer = partial(ours.conv, filters=5, size=(width,), padding=padding)
            yield f"conv1d {padding} {width}", SERIES, layer, theirs.Conv1D(5, width, padding=padding)
    yield "conv1d stride 2", SERIES, partial(ours.conv, filters=5, size=(3,), stride=2), theirs.Conv1D(5, 3, 2)
    for padding in ("valid", "same"):
        layer = partial(ours.conv, filters=3, size=(4, 2), padding=padding)
        yield f"conv2d {padding}", PICTURE, layer, theirs.Conv2D(3, (4, 2), padding=padding)
    yield "conv2d tall", PICTURE, partial(ours.conv, filters=3, size=(9, 3)), theirs.Conv2D(3, (9, 3))
    yield "max pooling", SERIES, partial(ours.pool, size=(2,)), theirs.MaxPooling1D(2)
    yield "mean pooling", SERIES, partial(ours.pool, size=(3,), reduction="mean"), theirs.AveragePooling1D(3)
    yield "max pooling 2d", PICTURE, partial(ours.pool, size=(2, 2)), theirs.MaxPooling2D(2)
    yield "global mean", SERIES, lambda x: x.mean(-2), theirs.GlobalAveragePooling1D(keepdims=True)
    yield "global max", SERIES, lambda x: x.max(-2), theirs.GlobalMaxPooling1D(keepdims=True)
    yield "softmax", SERIES, lambda x: x.map("softmax"), theirs.Softmax()
    yield "dropout", SERIES, partial(ours.dropout, rate=0.5), theirs.Dropout(0.5)
    yield "layer normalisation", SERIES, ours.normalise, theirs.LayerNormalization(epsilon=1e-5)
    yield "batch normalisation", SERIES, ours.batch_normalise, theirs.BatchNormalization()
    yield "batch normalisation, training", SERIES, ours.batch_normalise, theirs.BatchNormalization()
    for cell, layer in CELLS.items():
        for activation in ("tanh", "relu", "sigmoid"):
            for shape in (SERIES, (1, 4)):
                mine = partial(ours.recurrent, cell=cell, units=5, activation=activation)
                yield f"{cell} {activation} {shape[0]}", shape, mine, layer(5, activation, return_sequences=True)
        for sequence in (True, False):
            mine = partial(ours.bidirectional, cell=cell, units=5, sequence=sequence)
            yield f"bi{cell} {sequence=}", SERIES, mine, theirs.Bidirectional(layer(5, return_sequences=sequence))


def differences(name, shape, mine, layer, random):
    graph, training = Graph.of(y=mine(placeholder("x", *shape))), "training" in name
    x = random.standard_normal((7, *shape), "f")
    weights = {at: random.uniform(-0.5, 0.5, array.shape).astype("f") for at, array in graph.weights.items()}
    order = list(weights)
    if name.startswith("batch"):
        weights[order[1]] += 1  # A variance.
        order = order[2:] + order[:2]
    layer(x)
    layer.set_weights([weights[at] for at in order])
    with tf.GradientTape() as tape:
        expected = layer(tf.constant(x), training=True) if training else layer(tf.constant(x))
        loss = tf.reduce_sum(tf.sin(expected))

    def in_jax(weights):
        return graph.evaluate({"x": jax.numpy.asarray(x)}, backend(batch_statistics=training), weights)["y"]

    outputs = [in_jax(weights)] + ([] if training else [graph.evaluate({"x": x}, weights=weights)["y"]])
    slopes = jax.grad(lambda weights: jax.numpy.sin(in_jax(weights)).sum())(weights)
    their_slopes = tape.gradient(loss, layer.trainable_weights) if weights else []
    return (
        max(np.abs(output - expected.numpy()).max() for output in outputs),
        max(
            (np.abs(slopes[at] - slope.numpy()).max() for at, slope in zip(order, their_slopes, strict=False)),
            default=0,
        ),
    )


def main():
    random = np.random.default_rng(0)
    found = {pair[0]: differences(*pair, random) for pair in pairs()}
    for name, (output, slope) in found.items():
        print(f"{name:32} output {output:.1e}  gradient {slope:.1e}")
    output, slope = np.max(list(found.values()), axis=0)
    print(f"{len(found)} layers beside Keras {keras.__version__}: outputs within {output:.1e}, gradients {slope:.1e}.")
    raise SystemExit(0 if max(output, slope) < TOLERANCE else 1)


if __name__ == "__main__":
    main()
