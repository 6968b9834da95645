"""Makes an architecture's network, with random weights and one output, and exports it."""

import warnings
from pathlib import Path
from typing import Any

import torch

from .catalog import Architecture


class Network(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    """A detector ends at its scores and boxes, since a CUDA graph cannot hold its NMS."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, x: Any, attention_mask: Any = None) -> Any:
        if hasattr(self.inner, "anchor_generator"):
            heads = self.inner.head(list(self.inner.backbone(x).values()))
            return torch.cat(list(heads.values()), -1)
        masks = {} if attention_mask is None else {"attention_mask": attention_mask}
        result = self.inner(x, **masks)
        if isinstance(result, torch.Tensor):
            return result
        if "pred_boxes" in result:
            return torch.cat([result["logits"], result["pred_boxes"]], -1)
        return next(iter(result.values()))


def untrained(architecture: Architecture) -> Any:
    name = architecture.name
    if architecture.library == "timm":
        import timm

        return timm.create_model(name)
    if architecture.library == "torchvision":
        from torchvision import models

        has_backbone = name not in models.list_models(models)
        return models.get_model(name, **({"weights_backbone": None} if has_backbone else {}))
    import transformers

    config = transformers.AutoConfig.for_model(name, use_cache=False, **architecture.settings)
    model = getattr(transformers, architecture.head).from_config(config)
    is_encoder_enough = config.is_encoder_decoder and architecture.head == "AutoModel"
    return model.get_encoder() if is_encoder_enough else model


def tensors(architecture: Architecture, batch: int) -> tuple[Any, ...]:
    return tuple(map(torch.from_numpy, architecture.feeds(batch).values()))


def make(architecture: Architecture, seed: int) -> Network:
    """A parameter that starts as one value gets noise, so that nothing can be folded away. Batch
    norms take their statistics from a batch, which keeps the activations in f16's range."""
    torch.manual_seed(seed)
    network = Network(untrained(architecture))
    network.eval().requires_grad_(False)
    for parameter in network.parameters():
        if parameter.max() - parameter.min() < 1e-4:
            parameter.add_(torch.randn_like(parameter), alpha=0.1)
    norms = [each for each in network.modules() if getattr(each, "track_running_stats", False)]
    for norm in norms:
        norm.train().momentum = None
    if norms:
        network(*tensors(architecture, 4))
    network.eval()
    return network


def export(architecture: Architecture, network: Network, path: Path) -> None:
    names = list(architecture.feeds(1))
    axes = {0: "batch", 1: "length"} if len(architecture.shape) == 1 else {0: "batch"}
    torch.backends.mha.set_fastpath_enabled(False)  # The exporter lacks that fused op.
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                network,
                tensors(architecture, 2),
                str(path),
                input_names=names,
                dynamic_axes=dict.fromkeys(names, axes),
                opset_version=18,
                dynamo=False,
            )
    except torch.onnx.OnnxExporterError as error:
        # Some of these cannot be unpickled, which would end the builds of all the other models.
        raise RuntimeError(str(error)) from None
