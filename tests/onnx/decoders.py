"""Drives a decoder in ONNX Runtime as a runner drives it in Kiln."""

import numpy as np
from models import session_of

TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class Reference:
    def __init__(self, model, batch, head=None):
        self.session = session_of(model)
        self.names = [each.name for each in self.session.get_outputs()]
        self.inputs = {each.name for each in self.session.get_inputs()}
        self.mask = np.zeros((batch, 0), np.int64)
        self.state = {
            each.name: np.zeros((batch, each.shape[1], 0, head or each.shape[3]), TYPES[each.type])
            for each in self.session.get_inputs()
            if each.name.startswith("past")
        }

    def run(self, ids, mask=None):
        self.mask = np.hstack([self.mask, np.ones_like(ids)]) if mask is None else mask
        positions = (self.mask.cumsum(1) - self.mask)[:, -ids.shape[1] :]
        feeds = {"input_ids": ids, "attention_mask": self.mask, "position_ids": positions}
        feeds = {name: feeds[name] for name in self.inputs & feeds.keys()} | self.state
        results = dict(zip(self.names, self.session.run(None, feeds), strict=True))
        self.state |= as_past(results)
        return results["logits"]

    def rewind(self, length):
        self.mask = self.mask[:, :length]
        for name, array in self.state.items():
            self.state[name] = array if "encoder" in name else array[:, :, :length]


def as_past(results):
    return {
        name.replace("present", "past_key_values"): array
        for name, array in results.items()
        if name.startswith("present")
    }


def assert_same_logits(runner, reference, ids, mask=None, share=1e-4):
    """A position that is padding may give anything."""
    feeds = {"input_ids": ids} | ({} if mask is None else {"attention_mask": mask})
    (actual,), expected = runner.run(feeds).values(), reference.run(ids, mask)
    is_real = reference.mask[:, -ids.shape[1] :] != 0
    np.testing.assert_allclose(actual[is_real], expected[is_real], 0, share * np.ptp(expected))
    assert runner.length == reference.mask.shape[1]
    return expected[:, -1:].argmax(-1)
