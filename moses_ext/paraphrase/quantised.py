"""A model's linear layers run about twice as fast in 8-bit integers. This module needs PyTorch."""

from typing import Any

import torch

# AVX2 adds two products in 16 bits, and larger weights could overflow that sum.
_GREATEST_WEIGHT = 63
_GREATEST_INPUT, _ZERO_INPUT = 127, 128
_LEAST_SCALE = 1e-12


def _scales(rows: Any, greatest: int) -> Any:
    return (rows.abs().amax(-1, keepdim=True) / greatest).clamp(min=_LEAST_SCALE)


class _Product:
    """This does a linear layer's work. Each vector has its own scale, so no other affects it."""

    def __init__(self, layer: Any) -> None:
        weights = layer.weight.detach()
        scales = _scales(weights, _GREATEST_WEIGHT)
        packed = torch.ops.onednn.qlinear_prepack((weights / scales).round().to(torch.int8), None)
        self._weights = packed, scales.flatten(), torch.zeros(len(weights), dtype=torch.int64)
        self._bias = torch.zeros(len(weights)) if layer.bias is None else layer.bias.detach()

    def __call__(self, vectors: Any) -> Any:
        scales = _scales(vectors, _GREATEST_INPUT)
        integers = (vectors / scales).add_(_ZERO_INPUT + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO_INPUT, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, scales, out=products)


def quantise(model: Any) -> None:
    """Let the model's linear layers compute in integers, if the processor is fast at that."""
    if not (torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available()):
        return
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.forward = _Product(layer)
