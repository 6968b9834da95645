"""The architectures that a draw picks from."""

import random
from typing import Any, NamedTuple

import numpy as np

from ..models.catalog import Feeds


class Architecture(NamedTuple):
    library: str
    name: str
    """timm's or torchvision's name for it, or the type of a transformers configuration."""
    shape: tuple[int, ...] = (3, 224, 224)
    """Of one sample. Only the batch is free, and the length of a waveform or a sentence."""
    head: str = "AutoModel"
    settings: dict[str, Any] = {}
    """Where the configuration's defaults are not a size that people ship."""

    @property
    def is_text(self) -> bool:
        return self.shape == SENTENCE

    def feeds(self, batch: int) -> Feeds:
        rng = np.random.default_rng(batch)
        shape = (batch, *self.shape)
        if not self.is_text:
            return {"x": rng.standard_normal(shape, np.float32)}
        # Each sentence after the first has some padding.
        mask = np.arange(shape[1]) < shape[1] - np.arange(batch)[:, None] % 8
        return {"x": rng.integers(1000, 30000, shape), "attention_mask": mask.astype(np.int64)}


def each(library: str, names: str, *rest: Any) -> list[Architecture]:
    return [Architecture(library, name, *rest) for name in names.split()]


SENTENCE, WAVEFORM, SCENE = (128,), (48000,), (3, 384, 384)
DETECTOR, SEGMENTER = "AutoModelForObjectDetection", "AutoModelForSemanticSegmentation"
SMALL = {"hidden_size": 512, "intermediate_size": 2048, "num_attention_heads": 8}
SHALLOW = {"num_hidden_layers": 6}
TINY_WHISPER = {"d_model": 384, "encoder_layers": 4, "decoder_layers": 1}

POOL = {
    "classification": [
        *each(
            "timm",
            """beit_base_patch16_224 cait_xxs24_224 coatnet_nano_rw_224 convmixer_768_32
            convnext_nano convnextv2_pico cspdarknet53 deit_small_patch16_224 dla34 dpn68
            eca_nfnet_l0 ecaresnet26t edgenext_x_small efficientformer_l1 efficientnet_b1
            efficientvit_b1 ese_vovnet19b_dw fastvit_t8 ghostnet_100 gmlp_s16_224 hgnetv2_b1
            hrnet_w18_small inception_next_tiny inception_v3 legacy_xception levit_128s
            mixer_s16_224 mixnet_s mobilenetv4_conv_small mobilevit_xs pit_ti_224 poolformer_s12
            pvt_v2_b1 repvgg_a1 repvit_m0_9 res2net50_26w_4s resmlp_12_224 resnest14d
            resnet50_gn rexnet_100 seresnext26d_32x4d swin_tiny_patch4_window7_224
            tf_efficientnetv2_b0 tiny_vit_5m_224 twins_pcpvt_small xcit_nano_12_p16_224""",
        ),
        *each(
            "torchvision",
            """densenet121 mnasnet1_0 mobilenet_v3_large regnet_y_800mf resnext50_32x4d
            shufflenet_v2_x1_0 squeezenet1_1 swin_t vgg11_bn vit_b_32""",
        ),
    ],
    "detection": [
        *each("torchvision", "fcos_resnet50_fpn retinanet_resnet50_fpn", SCENE),
        Architecture("torchvision", "ssd300_vgg16", (3, 300, 300)),
        Architecture("torchvision", "ssdlite320_mobilenet_v3_large", (3, 320, 320)),
        *each("transformers", "conditional_detr detr", SCENE, DETECTOR),
        Architecture("transformers", "yolos", SCENE, DETECTOR, SMALL | {"image_size": SCENE[1:]}),
    ],
    "segmentation": [
        *each(
            "torchvision",
            """deeplabv3_mobilenet_v3_large deeplabv3_resnet50 fcn_resnet50
            lraspp_mobilenet_v3_large""",
            SCENE,
        ),
        *each("transformers", "mobilenet_v2 mobilevit segformer", SCENE, SEGMENTER),
    ],
    "speech": [
        *each(
            "transformers", "data2vec-audio hubert wav2vec2 wavlm", WAVEFORM, "AutoModel", SHALLOW
        ),
        Architecture("transformers", "audio-spectrogram-transformer", (1024, 128), settings=SMALL),
        Architecture("transformers", "wav2vec2-conformer", WAVEFORM, settings=SMALL | SHALLOW),
        Architecture("transformers", "whisper", (80, 3000), settings=TINY_WHISPER),
    ],
    "text": [
        *each("transformers", "distilbert electra mobilebert t5", SENTENCE),
        *each("transformers", "bert gpt2 mpnet roberta", SENTENCE, "AutoModel", SHALLOW),
        *each(
            "transformers",
            "albert deberta-v2 gpt_neox llama modernbert",
            SENTENCE,
            "AutoModel",
            SMALL | SHALLOW,
        ),
    ],
}
SHARES = {"classification": 12, "detection": 3, "segmentation": 3, "speech": 3, "text": 5}
BY_NAME = {each.name: each for task in POOL.values() for each in task}
TASK_OF = {each.name: task for task in POOL for each in POOL[task]}


def draw(seed: int) -> list[str]:
    rng = random.Random(seed)
    return [each.name for task in POOL for each in rng.sample(POOL[task], SHARES[task])]
