"""One model of each family, written again with Keras's own layers."""

import keras
from keras import layers


def wardana(window, network, outputs):
    inputs = [keras.Input(window), keras.Input((window[0], 1 + network))]
    branches = []
    for x in inputs:
        for filters, width in ((50, 3), (30, 3), (15, 2), (10, 2), (5, 2)):
            x = layers.Conv1D(filters, width, activation="relu")(x)
        branches.append(layers.GlobalAveragePooling1D()(x))
    x = layers.LSTM(15, activation="relu")(layers.Reshape((1, 10))(layers.Concatenate()(branches)))
    return keras.Model(inputs, layers.Dense(outputs)(x))


def bekkar(window, network, outputs):
    def convolution(filters):
        return layers.Conv1D(filters, 3, padding="causal", activation="relu")

    return keras.Sequential(
        [
            keras.Input((window[0], window[1] + network)),
            *(convolution(64), layers.BatchNormalization(), convolution(64), layers.BatchNormalization()),
            *(convolution(32), layers.MaxPooling1D(3)),
            *(layers.LSTM(100, activation="relu", return_sequences=True), layers.LSTM(50, activation="relu")),
            layers.Dense(outputs),
        ]
    )


def altamirano(window, network, outputs):
    hidden = layers.LSTM(64), layers.Dropout(0.5), layers.Dense(512, "relu")
    return keras.Sequential([keras.Input(window), *hidden, layers.Dense(outputs)])


def aceves(window, network, outputs):
    hidden = layers.Conv2D(8, (50, 3)), layers.Flatten(), layers.Dense(20), layers.Dropout(0.15)
    return keras.Sequential([keras.Input((*window, 1)), *hidden, layers.Dense(outputs)])


def ifcsap(window, network, outputs):
    return keras.Sequential([keras.Input(window), layers.LSTM(64), layers.Dense(outputs)])
