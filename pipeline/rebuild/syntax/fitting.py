"""The training loop, which keeps a running average of the weights and can be resumed."""

import itertools
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from cmvfuse.errors import InputError
from cmvfuse.nn.hardware import without_cudnn_attention
from cmvfuse.pipeline.rebuild.syntax.batches import Examples
from cmvfuse.pipeline.rebuild.syntax.learner import Learner
from cmvfuse.system.files import replacing
from cmvfuse.system.progress import note

_WARM_UP_STEPS = 100
_COOL_DOWN, _CRF_FROM = 0.5, 0.85  # Shares of the whole run.
_SCORER_SPEED = 2  # New layers learn faster than the adapter.
_AVERAGE_DECAY = 0.995
_CHECKPOINT_STEPS = 200


@without_cudnn_attention()
def fit(student: Learner, average: Learner, examples: Examples, checkpoint: Path) -> None:
    """Train `student`, from `checkpoint` if it exists. `average` is its teacher and the result."""
    recipe, device = student.recipe, student.tagger.weight.device
    torch.backends.cuda.matmul.allow_tf32 = True
    trained, averaged = _trainable(student), _trainable(average)
    weights = trained + averaged
    optimiser = _optimiser(student)
    run = asdict(recipe) | {"sentences": len(examples.pieces)}
    done = _resume(checkpoint, run, weights, optimiser) if checkpoint.exists() else 0
    early = examples.groups(recipe.shares, recipe.batch_pieces, recipe.seed)
    late = examples.groups(recipe.late_shares, recipe.batch_pieces, recipe.seed + 1)
    groups = itertools.chain(itertools.islice(early, recipe.early_steps), late)
    for step, group in enumerate(itertools.islice(groups, done, recipe.steps), done + 1):
        torch.manual_seed(recipe.seed * 2**20 + step)  # So a checkpoint needs no random state.
        batch, progress = examples.batch(group, device), (step - 1) / recipe.steps
        rate = min(step / _WARM_UP_STEPS, 1, (1 - progress) / _COOL_DOWN)
        for layers in optimiser.param_groups:
            layers["lr"] = recipe.learning_rate * layers["speed"] * rate
        trust = min(1, step / recipe.early_steps - 1)
        guesses = average.guess_edges(batch) if trust > 0 and batch.unannotated else None
        if losses := student(batch, guesses, trust, crf=progress > _CRF_FROM):
            torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        with torch.no_grad():
            torch._foreach_lerp_(averaged, trained, max(1 - _AVERAGE_DECAY, 10 / (9 + step)))
        if step % _CHECKPOINT_STEPS == 0:
            state = {"run": run, "step": step, "weights": weights}
            with replacing(checkpoint) as partial:
                torch.save(state | {"optimiser": optimiser.state_dict()}, partial)
            figures = ", ".join(f"{task} {loss.item():.3f}" for task, loss in losses.items())
            note(f"step {step} of {recipe.steps}, losses: {figures}")


def _trainable(module: nn.Module) -> list[Tensor]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


def _optimiser(student: Learner) -> torch.optim.Optimizer:
    adapter = _trainable(student.parser.encoder)
    new_layers = [p for p in _trainable(student) if not any(p is other for other in adapter)]
    return torch.optim.AdamW(
        [{"params": adapter, "speed": 1}, {"params": new_layers, "speed": _SCORER_SPEED}],
        betas=(0.9, 0.98),
        weight_decay=0.01,
        fused=True,
    )


@torch.no_grad()
def _resume(
    checkpoint: Path, run: dict, weights: list[Tensor], optimiser: torch.optim.Optimizer
) -> int:
    state = torch.load(checkpoint, weights[0].device, weights_only=True)
    if state["run"] != run:
        raise InputError(f"{checkpoint} is from another recipe or corpus", "delete it.")
    torch._foreach_copy_(weights, state["weights"])
    optimiser.load_state_dict(state["optimiser"])
    return int(state["step"])
