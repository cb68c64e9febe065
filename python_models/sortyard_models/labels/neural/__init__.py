"""The engines that need an extra. Keras, PyTorch and transformers are imported only when used."""
