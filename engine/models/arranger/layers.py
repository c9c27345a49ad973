"""Layers that the arranger's networks share."""

import torch
from torch import Tensor, nn


def summed(symbols: Tensor, table: Tensor) -> Tensor:
    """The sum of the embeddings of the symbols along the last axis."""
    if torch.onnx.is_in_onnx_export():  # a bag would be exported as a slow loop
        first, *rest = (nn.functional.embedding(kind, table) for kind in symbols.unbind(-1))
        return sum(rest, first)
    bags = nn.functional.embedding_bag(symbols.flatten(0, -2), table, mode="sum")
    return bags.unflatten(0, symbols.shape[:-1])
