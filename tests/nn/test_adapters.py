import peft
import pytest
import torch
from torch import nn

from cmvfuse.errors import StorageError
from cmvfuse.nn.adapters import (
    add_adapters,
    load_trained,
    merged_tensors,
    store_frozen_in_bf16,
    trained_tensors,
)


def plain():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(6, 10), nn.Tanh(), nn.Linear(10, 4, bias=False))


def adapted(**options):
    model = plain()
    add_adapters(model, 3, **options)
    for name, parameter in model.named_parameters():
        if name.endswith("lora_up"):
            nn.init.normal_(parameter)
    return model


@pytest.mark.parametrize(
    ("bf16", "stored", "tolerance"), [(False, False, 1e-5), (True, False, 0.1), (True, True, 0.1)]
)
def test_results_and_gradients_are_pefts(bf16, stored, tolerance):
    ours, theirs = adapted(), plain()
    config = peft.LoraConfig(r=3, lora_alpha=6, target_modules=["0", "2"])
    peft.inject_adapter_in_model(config, theirs)
    pairs = [
        (getattr(ours[index], mine), getattr(theirs[index], other)["default"].weight)
        for index in (0, 2)
        for mine, other in (("lora_down", "lora_A"), ("lora_up", "lora_B"))
    ]
    pairs.append((ours[0].bias.requires_grad_(), theirs[0].base_layer.bias.requires_grad_()))
    for mine, other in pairs:
        other.data.copy_(mine)
    if stored:
        store_frozen_in_bf16(ours)
    states, answers = torch.randn(2, 5, 6, requires_grad=True), []
    for model, parameters in zip((ours, theirs), zip(*pairs, strict=True), strict=True):
        with torch.autocast("cpu", torch.bfloat16, bf16):
            result = model(states).float()
        answers.append(
            [result, *torch.autograd.grad(result.square().mean(), [states, *parameters])]
        )
    torch.testing.assert_close(*answers, atol=tolerance, rtol=tolerance)


def test_both_stored_forms_give_the_adapted_results():
    model, states = adapted(), torch.randn(5, 6)
    from_adapters, from_whole = plain(), plain()
    load_trained(from_adapters, trained_tensors(model), "here", adapted=from_adapters)
    from_whole.load_state_dict(merged_tensors(model))
    assert not torch.allclose(plain()(states), model(states))
    torch.testing.assert_close(from_adapters(states), model(states))
    torch.testing.assert_close(from_whole(states), model(states))


@pytest.mark.parametrize("lost", ["0.lora_up", "2.lora_down", "2."])
def test_an_adapter_that_lacks_tensors_is_refused(lost):
    tensors = {k: v for k, v in trained_tensors(adapted()).items() if not k.startswith(lost)}
    with pytest.raises(StorageError, match=f"lacks weights, such as {lost}"):
        load_trained(model := plain(), tensors, "here", adapted=model)


def test_only_the_adapters_that_were_not_skipped_learn():
    assert set(trained_tensors(adapted(skip=("0",)))) == {"2.lora_down", "2.lora_up"}
