"""Where inputs are drawn and results are checked: NumPy, or PyTorch on the GPU under test."""

from typing import Any

import numpy as np
import numpy.typing as npt

from .session import Device
from .workload import Operand

Array = Any  # Of NumPy, PyTorch or CuPy.


class Arrays:
    """NumPy. `xp` is the module, for the calls that NumPy and PyTorch spell alike."""

    xp: Any = np

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)
        self._halves: Array = np.empty((2, 0))
        self._staging = np.empty(0, np.uint8)

    def staging(self, operand: Operand) -> npt.NDArray[Any]:
        """Host memory, valid until the next call. It is reused, as fresh pages are slow."""
        if self._staging.size < operand.bytes:
            self._staging = np.empty(2 * operand.bytes, np.uint8)
        return self._staging[: operand.bytes].view(operand.dtype).reshape(operand.shape)

    def cast(self, values: Array, dtype: str) -> Array:
        return self.xp.asarray(values, dtype=getattr(self.xp, dtype))

    def empty(self, operand: Operand) -> Array:
        return np.empty(operand.shape, operand.dtype)

    def normal(self, count: int) -> Array:
        # Drawing is slow, and the sum of two random windows of one draw is as good here.
        if self._halves.shape[1] < 2 * count:
            self._halves = self._rng.standard_normal((2, 2 * count), np.float32) * 0.5**0.5
        a, b = self._rng.integers(count, size=2)
        return self._halves[0, a : a + count] + self._halves[1, b : b + count]

    def erf(self, values: Array) -> Array:
        from scipy.special import erf

        return erf(values)

    def to_host(self, values: Array, operand: Operand) -> npt.NDArray[Any]:
        """The values as a NumPy array, which may be the staging memory."""
        return np.asarray(values)

    def adopt(self, values: Array) -> Array:
        """Another library's array, as one of ours."""
        return np.asarray(values.get() if hasattr(values, "get") else values)


class TorchArrays(Arrays):
    """Keeps large references off the host, where they would take most of a GPU run's time."""

    def __init__(self, place: str) -> None:
        import torch

        super().__init__()
        self.xp = torch
        self._place = place
        torch.manual_seed(0)

    def cast(self, values: Array, dtype: str) -> Array:
        return values.to(getattr(self.xp, dtype))

    def empty(self, operand: Operand) -> Array:
        dtype = getattr(self.xp, operand.dtype)
        return self.xp.empty(operand.shape, dtype=dtype, device=self._place)

    def normal(self, count: int) -> Array:
        return self.xp.randn(count, device=self._place)

    def erf(self, values: Array) -> Array:
        return values.erf()

    def to_host(self, values: Array, operand: Operand) -> npt.NDArray[Any]:
        host = self.staging(operand)
        self.xp.from_numpy(host).copy_(values)
        return host

    def adopt(self, values: Array) -> Array:
        if not isinstance(values, np.ndarray | self.xp.Tensor):
            values = self.xp.from_dlpack(values)
        return self.xp.as_tensor(values, device=self._place)


def torch_place(device: Device) -> str:
    """PyTorch's name for the device. Raises ImportError or LookupError if there is none."""
    import torch

    if device.is_cpu:
        return "cpu"
    if not torch.cuda.is_available() or torch.cuda.get_device_name() != device.name:
        raise LookupError(f"its default device is not {device.name}")
    return "cuda"


def arrays_for(device: Device) -> Arrays:
    try:
        return Arrays() if device.is_cpu else TorchArrays(torch_place(device))
    except (ImportError, LookupError) as error:
        print(f"Checking with NumPy, which is slow. PyTorch cannot serve: {error}")
        return Arrays()
