"""The default SavedModel under TensorFlow alone: masses and widths for a million rows, and for one."""

import time
from typing import Any

import pandas as pd
from inputs import distinct_states

from keras_meson import load_model, model_inputs
from keras_meson.backend import start_keras

_BATCH = 50_000


def measure() -> list[dict[str, Any]]:
    start_keras()
    import tensorflow as tf

    model, records = tf.saved_model.load(str(load_model().path)), []
    for target in ("mass", "width"):
        batches = [model_inputs(distinct_states(_BATCH, seed), signature=target) for seed in range(20)]
        tensors = [{name: tf.constant(values) for name, values in batch.items()} for batch in batches]
        sizes = {
            "1 row": [{name: values[:1] for name, values in tensors[0].items()}],
            f"1,000,000 rows, {_BATCH:,} a call": tensors,
            "1,000,000 rows in one call": [
                tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), *tensors)
            ],
        }
        model.signatures[target](**tensors[0])
        for size, calls in sizes.items():
            began = time.perf_counter()
            for inputs in calls:
                model.signatures[target](**inputs)
            records.append({"case": f"SavedModel {target}, {size}", "ours_s": time.perf_counter() - began})
    return records


if __name__ == "__main__":
    print(pd.DataFrame(measure()))
