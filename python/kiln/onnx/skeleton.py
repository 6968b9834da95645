"""Takes the weights out of a model's bytes before protobuf parses, and so copies, them.

Each large tensor's data becomes a reference to where it lies in the model's own file.
"""

from collections.abc import Callable, Iterator

import onnx
from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto

LEAST_BYTES = 1024
VARINT, FIXED_64, SIZED, FIXED_32 = 0, 1, 2, 5

# The fields that lead to initializers and to the values of Constant nodes.
INNER_MESSAGES: dict[tuple[type, int], type] = {
    (ModelProto, ModelProto.GRAPH_FIELD_NUMBER): GraphProto,
    (GraphProto, GraphProto.INITIALIZER_FIELD_NUMBER): TensorProto,
    (GraphProto, GraphProto.NODE_FIELD_NUMBER): NodeProto,
    (NodeProto, NodeProto.ATTRIBUTE_FIELD_NUMBER): AttributeProto,
    (AttributeProto, AttributeProto.T_FIELD_NUMBER): TensorProto,
}
# The fields that hold elements as they lie in memory, with the one type that each is for.
DATA_FIELDS = {
    TensorProto.RAW_DATA_FIELD_NUMBER: None,
    TensorProto.FLOAT_DATA_FIELD_NUMBER: TensorProto.FLOAT,
    TensorProto.DOUBLE_DATA_FIELD_NUMBER: TensorProto.DOUBLE,
}
# The location of such data. No file has this name.
OWN_FILE = "\0"


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


class Skeleton:
    """`note_read` is told how far the reading has moved."""

    def __init__(self, data: memoryview, note_read: Callable[[int], None]) -> None:
        self._data, self._note_read = data, note_read

    def _varint(self, start: int) -> tuple[int, int]:
        """Its value, and where it ends."""
        number = 0
        for at, byte in enumerate(self._data[start : start + 10]):
            number |= (byte & 127) << 7 * at
            if byte < 128:
                return number, start + at + 1
        raise ValueError("a number does not end")

    def _fields(self, message: slice) -> Iterator[tuple[int, slice, slice | None]]:
        """Each one's number, its bytes, and what it holds if that is large."""
        start = message.start
        while start < message.stop:
            key, end = self._varint(start)
            size = 0
            if key & 7 == VARINT:
                end = self._varint(end)[1]
            elif key & 7 == SIZED:
                size, end = self._varint(end)
            elif key & 7 in (FIXED_64, FIXED_32):
                end += 8 if key & 7 == FIXED_64 else 4
            else:
                raise ValueError("a field is of an unknown kind")
            if end + size > message.stop:
                raise ValueError("a field is cut short")
            content = slice(end, end + size) if size >= LEAST_BYTES else None
            yield key >> 3, slice(start, end + size), content
            start = end + size

    def _tensor(self, message: slice) -> bytes:
        fields = list(self._fields(message))
        data = [(number, content) for number, _, content in fields if number in DATA_FIELDS]
        if len(data) != 1 or not (content := data[0][1]):
            return bytes(self._data[message])
        rest = (self._data[whole] for number, whole, _ in fields if number not in DATA_FIELDS)
        tensor = TensorProto.FromString(b"".join(rest))
        is_for_type = DATA_FIELDS[data[0][0]] in (None, tensor.data_type)
        if not is_for_type or tensor.data_location == TensorProto.EXTERNAL:
            return bytes(self._data[message])
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=OWN_FILE)
        tensor.external_data.add(key="offset", value=str(content.start))
        tensor.external_data.add(key="length", value=str(content.stop - content.start))
        self._note_read(content.stop - content.start)
        return bytes(tensor.SerializeToString())

    def _message(self, kind: type, message: slice) -> bytes:
        if kind is TensorProto:
            return self._tensor(message)
        result = bytearray()
        for number, whole, content in self._fields(message):
            if content and (kind, number) in INNER_MESSAGES:
                inner = self._message(INNER_MESSAGES[kind, number], content)
                result += varint(number << 3 | SIZED) + varint(len(inner)) + inner
            else:
                result += self._data[whole]
        return bytes(result)

    def model(self) -> onnx.ModelProto:
        try:
            data = self._message(ModelProto, slice(0, len(self._data)))
        except ValueError:
            data = bytes(self._data)  # Protobuf decides whether that is a fault, and names it.
        return onnx.load_model_from_string(data)
