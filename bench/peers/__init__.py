"""The libraries that Kiln is compared with. Each is imported only if it is asked for."""

from importlib import import_module

from ..arrays import Arrays
from ..session import Device
from .base import Peer

# A peer's name, then its module and class.
PEERS = {
    "numpy": ("numpy_like", "NumPy"),
    "torch": ("pytorch", "Eager"),
    "compile": ("pytorch", "Compiled"),
    "cupy": ("numpy_like", "CuPy"),
    "opencv": ("opencv", "OpenCV"),
    "clblast": ("clblast", "CLBlast"),
}


def usual_peers(device: Device) -> list[str]:
    if device.is_cpu:
        return ["numpy", "torch", "opencv"]
    return ["torch", "compile", "cupy", "opencv", "clblast"]


def load_peers(names: list[str], device: Device, arrays: Arrays) -> list[Peer]:
    """Those of the named peers that work here."""
    peers = []
    for name in names:
        module, peer = PEERS[name]
        try:
            peers.append(getattr(import_module(f".{module}", __name__), peer)(name, device, arrays))
        except Exception as error:  # noqa: BLE001 - a broken install may raise anything
            print(f"Skipping {name}: {error}")
    return peers
