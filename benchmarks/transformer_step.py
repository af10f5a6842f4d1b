"""One training step of our FT-Transformer against `rtdl_revisiting_models` in PyTorch, at both sizes.

Both get the same sizes, batch, dropout and AdamW, and all cores. Each time is the median of several runs.
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np

from keras_meson.approaches.registry import APPROACHES
from keras_meson.states.towers import catalog_states
from keras_meson.training.start import start_trainer

# Steps in a run, and runs. Each of our runs also pays once for copying the weights in and out.
_PLAN = {"compact": (100, 5), "paper": (8, 1)}


def _seconds(run: Callable[[int], Any], steps: int, runs: int) -> float:
    run(1)
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        run(steps)
        times.append((time.perf_counter() - began) / steps)
    return median(times)


def _ours(recipe: Any) -> Callable[[int], Any]:
    devices, module = start_trainer().devices, APPROACHES["transformer"].load()
    assert devices
    data = module.training_data(recipe, catalog_states(), module.build(recipe).heads["width"])
    job = module.training_job(recipe, [data], [0], "benchmark")
    advance, batches = devices.bind(job), job.draw(np.random.default_rng(0), range(job.chunk))
    return lambda steps: advance(job.state, batches, steps)


def _peer(settings: Any) -> Callable[[int], Any]:
    import torch
    from rtdl_revisiting_models import FTTransformer

    model = FTTransformer(
        n_cont_features=15,
        cat_cardinalities=[4, 4, 4],
        d_out=1,
        n_blocks=settings.n_blocks,
        d_block=settings.d_token,
        attention_n_heads=settings.n_heads,
        attention_dropout=settings.dropout,
        ffn_d_hidden=settings.d_hidden,
        ffn_d_hidden_multiplier=None,
        ffn_dropout=settings.dropout,
        residual_dropout=0.0,
    )
    optimizer = torch.optim.AdamW(model.parameters(), settings.learning_rate, fused=True)
    numbers, signs = torch.randn(settings.batch_size, 15), torch.randint(4, (settings.batch_size, 3))

    def run(steps: int) -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            model(numbers, signs).cosh().log().mean().backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()

    return run


def measure() -> list[dict[str, Any]]:
    rows = []
    for preset, plan in _PLAN.items():
        recipe = APPROACHES["transformer"].recipe(preset=preset)
        rows.append(
            {
                "case": f"Transformer training step, {preset}",
                "ours_s": _seconds(_ours(recipe), *plan),
                "peer": "rtdl_revisiting_models, PyTorch",
                "peer_s": _seconds(_peer(recipe.settings), *plan),
            }
        )
    return rows


if __name__ == "__main__":
    print(*measure(), sep="\n")
