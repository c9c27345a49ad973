"""Layers that the arranger's networks share."""

import torch
from torch import Tensor, nn


def summed(symbols: Tensor, table: Tensor) -> Tensor:
    """The sum of the embeddings of the symbols along the last axis."""
    if torch.onnx.is_in_onnx_export():  # a bag would be exported as a slow loop
        return nn.functional.embedding(symbols, table).sum(-2)
    bags = nn.functional.embedding_bag(symbols.flatten(0, -2), table, mode="sum")
    return bags.unflatten(0, symbols.shape[:-1])
