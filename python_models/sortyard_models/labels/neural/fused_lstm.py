"""Keras' LSTM layer, run by PyTorch's own kernel."""

from typing import Any

from sortyard_models.labels.neural.backend import keras, torch


class FusedLstm(keras.layers.LSTM):  # type: ignore[misc]
    """Keras uses that kernel only on a GPU, and on a CPU loops over the words in Python.

    The weights and results are Keras' own. It takes no mask, and no dropout inside the cell.
    """

    def inner_loop(
        self, sequences: Any, initial_state: Any, mask: Any, training: bool = False
    ) -> tuple[Any, Any, list[Any]]:
        kernel, recurrent_kernel, bias = (weight.value for weight in self.cell.weights)
        outputs, hidden, cell = torch.lstm(
            sequences,
            [state[None] for state in initial_state],
            # PyTorch adds a second bias, and orders the gates as Keras does.
            [kernel.T.contiguous(), recurrent_kernel.T.contiguous(), bias, torch.zeros_like(bias)],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=False,
            batch_first=True,
        )
        return hidden[0], outputs, [hidden[0], cell[0]]
