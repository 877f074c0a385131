"""Recovers layouts from test executables, and checks them against what the real serialisers write."""

import ctypes
import random
from functools import cache

from executable_builder import FIXTURES, build_elf

from lastro.binary.loading import load_image
from lastro.binary.rtti import find_classes
from lastro.binary.wire.encoding import encode
from lastro.binary.wire.objects import build_object
from lastro.binary.wire.recovery import recover_layouts


@cache
def image_and_classes(path):
    image = load_image(path.read_bytes())
    return image, find_classes(image)


@cache
def recovered_layouts(path, base, slot):
    return recover_layouts(*image_and_classes(path), base, slot)


def build_library(source, optimisation, style, compiler="g++"):
    return build_elf((FIXTURES / source,), optimisation, (f"-DSTYLE_{style}",), compiler)


def random_values(fields, rng):
    values, counts = {}, {field.count for field in fields}
    for field in fields:
        if (
            field.value is not None
            or field.name in counts
            or field.measures
            or (field.when and not field.when.holds(values[field.when.field]))
        ):
            continue
        length = rng.randrange(min(9, (field.count_max or 9) + 1))
        if field.type == "list":
            values[field.name] = [random_values(field.element, rng) for _ in range(length)]
        elif field.type in ("text", "bytes"):
            values[field.name] = bytes(rng.choices(range(1, 256), k=field.size or length))
        elif conditions := [other.when for other in fields if other.when and other.when.field == field.name]:
            values[field.name] = sum(each.equals or each.mask or 1 for each in conditions if rng.random() < 0.5)
        elif field.is_integer:
            span = 256 ** (field.member_size or field.size)
            lowest = -(span // 2) if field.type[0] == "i" else 0
            values[field.name] = lowest + rng.randrange(2 if field.type == "bool" else span)
        else:
            values[field.name] = rng.uniform(-99, 99)
    return values


def check_against_running_code(built, layouts):
    """Builds each message from its layout alone, and has the real serialiser send it."""
    send = ctypes.CDLL(str(built.path)).send_message
    slide = ctypes.cast(send, ctypes.c_void_p).value - built.address("send_message")
    memory, wire, rng = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(4096), random.Random(1)
    for name, message in layouts.messages.items():
        for _ in range(0 if message.unknowns else 20):
            values = random_values(message.fields, rng)
            memory.raw = build_object(message, values, ctypes.addressof(memory), 8, slide)
            length = send(ctypes.byref(memory, message.base_offset), wire, len(wire))
            assert wire.raw[:length] == encode(message, values), (name, values)
