"""Makes a text detector and a recogniser with the interface of PP-OCR. Runs inside Paddle 3.

They are a few kilobytes, and read only a few letters of Pillow's own font.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn, static
from PIL import Image, ImageDraw, ImageFont

ALPHABET = "PIRKT0123"
STEPS = 1500
RANDOM = np.random.default_rng(0)

DETECTOR_YAML = """Global:
  model_name: PP-OCRv5_mobile_det
PreProcess:
  transform_ops:
  - DecodeImage: {channel_first: false, img_mode: BGR}
  - DetResizeForTest: {resize_long: 960}
  - NormalizeImage: {mean: [0.5, 0.5, 0.5], order: hwc, scale: 1./255., std: [0.5, 0.5, 0.5]}
  - ToCHWImage: null
PostProcess: {name: DBPostProcess, thresh: 0.3, box_thresh: 0.6, unclip_ratio: 1.5}
"""
RECOGNISER_YAML = f"""Global:
  model_name: PP-OCRv5_mobile_rec
PreProcess:
  transform_ops:
  - DecodeImage: {{channel_first: false, img_mode: BGR}}
  - RecResizeImg: {{image_shape: [3, 48, 320]}}
PostProcess:
  name: CTCLabelDecode
  character_dict: {list(ALPHABET)}
"""


class Detector(nn.Layer):
    """Text is whatever is dark, widened so that the letters of a line touch."""

    def __init__(self) -> None:
        super().__init__()
        darkness = nn.initializer.Constant(-0.5)
        self.conv = nn.Conv2D(3, 1, 3, padding=1, weight_attr=darkness)
        self.conv.bias.set_value(np.float32([-3]))

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        return nn.functional.sigmoid(nn.functional.max_pool2d(self.conv(x), [1, 61], 1, [0, 30]))


class Recogniser(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        layers = []
        for before, after in [(3, 8), (8, 16), (16, 16)]:
            convolution = nn.Conv2D(before, after, 3, stride=2, padding=1, bias_attr=False)
            layers += [convolution, nn.BatchNorm2D(after), nn.ReLU()]
        self.features = nn.Sequential(*layers, nn.Conv2D(16, 24, [6, 3], padding=[0, 1]), nn.ReLU())
        self.head = nn.Linear(24, len(ALPHABET) + 2)  # With the blank and the space.

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        scores = self.head(self.features(x).squeeze(2).transpose([0, 2, 1]))
        return scores if self.training else nn.functional.softmax(scores)


def drawn_line(letters: np.ndarray) -> np.ndarray:
    """With the uneven margins that a detector leaves, and padded as PaddleOCR pads."""
    text, font = "".join(ALPHABET[letter] for letter in letters), ImageFont.load_default(32)
    _, top, width, bottom = font.getbbox(text)
    left, right, above, below = RANDOM.integers(2, [40, 40, 18, 18]).tolist()
    image = Image.new("L", (left + width + right, above + bottom - top + below), 255)
    ImageDraw.Draw(image).text((left, above - top), text, 0, font)
    resized = image.resize((min(image.width * 48 // image.height, 224), 48))
    line = np.zeros([3, 48, 224], "float32")
    line[:, :, : resized.width] = np.asarray(resized) / 127.5 - 1
    return line


def train(net: Recogniser) -> None:
    rate = paddle.optimizer.lr.CosineAnnealingDecay(0.01, STEPS)
    optimizer = paddle.optimizer.Adam(rate, parameters=net.parameters())
    for _ in range(STEPS):
        labels = RANDOM.integers(0, len(ALPHABET), [16, 4], "int32")
        scores = net(paddle.to_tensor(np.stack(list(map(drawn_line, labels))))).transpose([1, 0, 2])
        lengths = (paddle.full([16], length, "int64") for length in (scores.shape[0], 4))
        nn.functional.ctc_loss(scores, paddle.to_tensor(labels + 1), *lengths).backward()
        optimizer.step()
        optimizer.clear_grad()
        rate.step()


def save(net: nn.Layer, folder: Path, height: int, configuration: str) -> None:
    net.eval()
    spec = static.InputSpec([None, 3, height, None], name="x")
    paddle.jit.save(net, str(folder / "inference"), [spec])
    (folder / "inference.yml").write_text(configuration)


if __name__ == "__main__":
    paddle.seed(0)
    recogniser = Recogniser()
    train(recogniser)
    save(recogniser, Path(sys.argv[1], "PP-OCRv5_mobile_rec_infer"), 48, RECOGNISER_YAML)
    save(Detector(), Path(sys.argv[1], "PP-OCRv5_mobile_det_infer"), -1, DETECTOR_YAML)
