"""The `network` engine: TF-IDF rows into a sigmoid layer, through any hidden layers."""

from collections.abc import Callable
from typing import Any

from sortyard_models.labels.engine import Examples, Probabilities, Trained
from sortyard_models.labels.linear_engine import TfIdfEncoding, top_terms
from sortyard_models.labels.neural import architectures, training
from sortyard_models.stored import StoredFit

ALGORITHM_VERSION = 1


class NetworkEngine(TfIdfEncoding):
    def identity(self) -> dict[str, Any]:
        return {"algorithm_version": ALGORITHM_VERSION}

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        training.start(self.settings, train)
        network = self._network(encoding)
        training.start_at_label_rates(network, train.labels)
        trained = training.train(network, self.settings, train, devtest)
        if not self.settings.hidden_layers:
            trained.columns["top_terms"] = top_terms(encoding, network.get_weights()[0])
        return trained

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        return training.predictor(self._network(fit), self.settings, fit)

    def _network(self, fit: StoredFit) -> architectures.Network:
        training.use_one_thread()
        term_count, label_count = len(fit.array("terms")), len(fit.array("labels"))
        return architectures.tf_idf_network(term_count, self.settings, label_count)
