"""A small PyTorch model of each family, with the blocks that the real ones are made of."""

import torch
from torch import nn
from torch.nn import functional as F
from torchvision.models import efficientnet, mobilenetv2, mobilenetv3, resnet, vision_transformer
from torchvision.ops import Conv2dNormActivation as Block

WIDTH = 16


def classifier(*blocks, activation=nn.ReLU):
    stem = Block(3, WIDTH, stride=2, activation_layer=activation)
    return nn.Sequential(stem, *blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(WIDTH, 10))


def res_net():
    shortcut = Block(WIDTH, WIDTH, 1, stride=2, activation_layer=None)
    return classifier(
        nn.MaxPool2d(3, 2, 1),
        resnet.BasicBlock(WIDTH, WIDTH),
        resnet.Bottleneck(WIDTH, WIDTH // 4, 2, shortcut),
    )


def mobile_net():
    settings = mobilenetv3.InvertedResidualConfig(WIDTH, 3, 32, WIDTH, True, "HS", 1, 1, 1.0)
    return classifier(
        mobilenetv2.InvertedResidual(WIDTH, WIDTH, 1, 2),
        mobilenetv3.InvertedResidual(settings, nn.BatchNorm2d),
    )


def efficient_net():
    block = efficientnet.MBConv(
        efficientnet.MBConvConfig(2, 5, 1, WIDTH, WIDTH, 1), 0.1, nn.BatchNorm2d
    )
    return classifier(block, nn.Dropout(), activation=nn.SiLU)


class Yolo(nn.Module):
    """YOLOv8's split block, pyramid pool, neck and box decoder."""

    def __init__(self):
        super().__init__()
        self.stem = Block(3, WIDTH, stride=2, activation_layer=nn.SiLU)
        self.inner = Block(WIDTH // 2, WIDTH // 2, activation_layer=nn.SiLU)
        self.down = Block(WIDTH * 3 // 2, WIDTH, stride=2, activation_layer=nn.SiLU)
        self.heads = nn.ModuleList(nn.Conv2d(n, 4 * 4 + 3, 1) for n in (WIDTH * 7 // 2, WIDTH * 2))

    def forward(self, x):
        a, b = self.stem(x).chunk(2, 1)
        fine = torch.cat([a, b, b + self.inner(b)], 1)
        coarse = self.down(fine)
        coarse = torch.cat([coarse, F.max_pool2d(coarse, 5, 1, 2)], 1)
        maps = [torch.cat([F.interpolate(coarse, scale_factor=2.0), fine], 1), coarse]
        rows = torch.cat(
            [head(each).flatten(2) for head, each in zip(self.heads, maps, strict=True)], 2
        )
        bins, scores = rows.split((16, 3), 1)
        bins = bins.view(x.shape[0], 4, 4, -1).transpose(1, 2).softmax(1)
        near, far = F.conv2d(bins, torch.arange(4.0).view(1, 4, 1, 1)).squeeze(1).chunk(2, 1)
        centres = torch.cat([self.centres(each) for each in maps]).T
        return torch.cat([centres + (far - near) / 2, near + far], 1), scores.sigmoid()

    @staticmethod
    def centres(x):
        axes = (torch.arange(n, dtype=torch.float32) + 0.5 for n in (x.shape[2], x.shape[3]))
        return torch.stack(torch.meshgrid(*axes, indexing="ij")[::-1], -1).view(-1, 2)


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = Block(3, WIDTH), Block(WIDTH, WIDTH, norm_layer=nn.InstanceNorm2d)
        self.norm, self.up = nn.GroupNorm(4, WIDTH), nn.ConvTranspose2d(WIDTH, WIDTH, 2, 2)
        self.last = nn.Conv2d(3 * WIDTH, 2, 1)

    def forward(self, x):
        skip = self.first(x)
        low = self.norm(self.second(F.max_pool2d(skip, 2)))
        up = self.up(low)
        up = F.pad(up, [0, skip.shape[3] - up.shape[3], 0, skip.shape[2] - up.shape[2]])
        smooth = F.interpolate(low, size=skip.shape[2:], mode="bilinear", align_corners=True)
        return self.last(torch.cat([skip, up, smooth], 1))


def vit():
    model = vision_transformer.VisionTransformer(32, 8, 1, 2, WIDTH, 2 * WIDTH, num_classes=10)
    nn.init.normal_(model.heads.head.weight)
    return model


class Bert(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(50, WIDTH), nn.Embedding(64, WIDTH)
        self.q, self.k, self.v, self.out, self.pooler = (nn.Linear(WIDTH, WIDTH) for _ in range(5))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 32), nn.GELU(), nn.Linear(32, WIDTH))

    def forward(self, ids, mask):
        batch, length = ids.shape
        x = self.norms[0](self.words(ids) + self.places(torch.arange(length)))
        heads = (
            each(x).view(batch, length, 2, -1).transpose(1, 2) for each in (self.q, self.k, self.v)
        )
        seen = mask[:, None, None, :].expand(batch, 1, length, length).bool()
        mixed = F.scaled_dot_product_attention(*heads, seen).transpose(1, 2).flatten(2)
        x = self.norms[1](x + self.out(mixed))
        x = self.norms[2](x + self.mlp(x))
        return x, self.pooler(x[:, 0]).tanh()


class PpOcr(nn.Module):
    """The recogniser's depthwise stem and global mixer, and the detector's head."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            Block(3, WIDTH, stride=2, activation_layer=nn.Hardswish),
            Block(WIDTH, WIDTH, stride=(2, 1), groups=WIDTH, activation_layer=nn.Hardswish),
        )
        self.norm, self.qkv = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH)
        self.letters, self.mask = nn.Linear(WIDTH, 12), nn.ConvTranspose2d(WIDTH, 1, 2, 2)

    def forward(self, x):
        maps = self.stem(x)
        row = F.avg_pool2d(maps, (3, 2)).flatten(2).transpose(1, 2)
        qkv = (
            self.qkv(self.norm(row))
            .reshape(x.shape[0], -1, 3, 2, WIDTH // 2)
            .permute(2, 0, 3, 1, 4)
        )
        weights = (qkv[0] * 0.35 @ qkv[1].transpose(-1, -2)).softmax(-1)
        row = row + (weights @ qkv[2]).transpose(1, 2).flatten(2)
        return self.letters(row).softmax(-1), self.mask(maps).sigmoid()


def pictures(*shapes):
    return [{"x": torch.randn(n, 3, h, w)} for n, h, w in shapes]


def sentences(*shapes):
    masks = [torch.arange(length) < length - 2 * torch.arange(n)[:, None] for n, length in shapes]
    return [{"ids": torch.randint(50, mask.shape), "mask": mask.long()} for mask in masks]


PICTURE = {0: "n", 2: "h", 3: "w"}
# Each has a maker, the free axes, and inputs of two shapes.
FAMILIES = {
    "resnet": (res_net, PICTURE, lambda: pictures((2, 32, 40), (1, 45, 27))),
    "mobilenet": (mobile_net, PICTURE, lambda: pictures((2, 32, 40), (1, 45, 27))),
    "efficientnet": (efficient_net, PICTURE, lambda: pictures((2, 32, 40), (1, 45, 27))),
    "yolo": (Yolo, PICTURE, lambda: pictures((2, 32, 40), (1, 48, 28))),
    "unet": (UNet, PICTURE, lambda: pictures((2, 17, 21), (1, 24, 15))),
    "vit": (vit, {0: "n"}, lambda: pictures((2, 32, 32), (3, 32, 32))),
    "bert": (Bert, {0: "n", 1: "length"}, lambda: sentences((2, 9), (3, 17))),
    "ppocr": (PpOcr, {0: "n", 3: "w"}, lambda: pictures((2, 24, 40), (1, 24, 54))),
}


def export(family, dynamo, path):
    """Gives the inputs, as arrays."""
    torch.manual_seed(0)
    make, axes, draw = FAMILIES[family]
    model, feeds = make(), draw()
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d | nn.LayerNorm | nn.GroupNorm):
            nn.init.uniform_(module.weight, 0.5, 1.5)
            nn.init.normal_(module.bias, std=0.3)
    model(*feeds[0].values())  # Moves the batch norms' statistics off 0 and 1.
    names = list(feeds[0])
    free = (
        {"dynamic_shapes": [axes] * len(names)}
        if dynamo
        else {"dynamic_axes": dict.fromkeys(names, axes)}
    )
    torch.onnx.export(
        model.eval(), (*feeds[0].values(),), path, input_names=names, dynamo=dynamo, **free
    )
    return [{name: tensor.numpy() for name, tensor in each.items()} for each in feeds]
