"""Keras on PyTorch. Import Keras from here, since its backend is chosen at its first import."""

import os

from sortyard_models.errors import ModelError

os.environ["KERAS_BACKEND"] = "torch"

import keras
import torch

if keras.backend.backend() != "torch":
    raise ModelError(f"Keras is already running on {keras.backend.backend()}; it must use torch.")

__all__ = ["keras", "torch"]
