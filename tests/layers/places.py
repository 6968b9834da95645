"""Where an operand lies in a larger tensor. A place has `parent_shape` and `of`, like Window."""

import math
from functools import partial

from views import Window


class Run:
    """Dense elements, between two margins."""

    def __init__(self, rng, shape, margin):
        self.shape, self.margin = shape, margin
        self.parent_shape = [math.prod(shape) + 2 * margin]

    def of(self, parent):
        return parent[self.margin : -self.margin].reshape(self.shape)


class Rows:
    """Contiguous rows, each between two margins. The pitch is a multiple of the margin."""

    def __init__(self, rng, shape, margin):
        *leading, width = shape
        self.columns = slice(margin, margin + width)
        self.parent_shape = [*leading, width + -width % margin + 2 * margin]

    def of(self, parent):
        return parent[..., self.columns]


DENSE, SHIFTED = partial(Run, margin=64), partial(Run, margin=1)
PITCHED, RAGGED = partial(Rows, margin=8), partial(Rows, margin=1)
SCATTERED = partial(Window, packed=0)

# Every operand of a call takes its place from one of these lists.
ALIGNED = [[DENSE], [DENSE], [DENSE, PITCHED]]
CONTIGUOUS = [*ALIGNED, [PITCHED], [DENSE, SHIFTED, PITCHED, RAGGED]]
ANYWHERE = [[DENSE], [SCATTERED], [DENSE, SHIFTED, RAGGED, SCATTERED, partial(Window, packed=1)]]
