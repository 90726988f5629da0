"""Instruments' files with made-up values, built from their layouts and sharing no code with the readers."""

import struct

import numpy as np


def laid_out(size, *fields):
    """Junk-free bytes with each (offset, layout, values...) packed in."""
    data = bytearray(size)
    for offset, layout, *values in fields:
        struct.pack_into(layout, data, offset, *values)
    return bytes(data)


def padded(values):
    data = np.asarray(values, "<f4").tobytes()
    return data + bytes(-len(data) % 128)


def isi(rows, names=None, *, constituents=None, deleted=(), first_segment=None, index=True):
    """Points from 400 nm at 2 nm. `constituents` maps each name to its value in every row."""
    points, constituents = len(rows[0]), constituents or {}
    names = names or [f"S{row}".encode() for row in range(len(rows))]
    counts = (first_segment, points - first_segment) if first_segment else (points, points)  # the second is stale
    header = laid_out(
        896,
        (0, "<5H", 2 if constituents else 1, len(rows) - len(deleted), len(deleted), points, len(constituents)),
        (160, "<3H", 2 if first_segment else 1, *counts),
        (202, "<H2f", 1, 400, 400 + 2 * (first_segment or 0)),
        (232, "<2f", 2, 2),
        *((384 + 16 * slot, "16s", name.encode()) for slot, name in enumerate(constituents)),
    )
    records = [
        laid_out(256, (0, "<13sHB", name + b"\0junk", row + 1, row in deleted))
        + padded(values)
        + laid_out(128, *((4 * slot, "<f", own[row]) for slot, own in enumerate(constituents.values())))
        for row, (name, values) in enumerate(zip(names, rows, strict=True))
    ]
    return header + b"".join(records) + b"".join(record[:16] for record in records if index)


def da(rows):
    points = len(rows[0])
    return b"".join(
        laid_out(128, (4, "<10s3H", b"S%d" % row, points, 400, 400 + 2 * points), (64, "<6H", 15, 3, 2024, 9, 30, 0))
        + padded(values)
        for row, values in enumerate(rows)
    )


def spa(rows, x_code=3, y_code=17):
    points, entries, blocks, start = len(rows[0]), [], b"", 304 + 32 * len(rows)
    for values in rows:
        entries += [(2, start + len(blocks), 24), (3, start + len(blocks) + 24, 4 * points)]
        blocks += struct.pack("<4x3I2f", points, x_code, y_code, 400, 398 + 2 * points)
        blocks += np.asarray(values, "<f4").tobytes()
    directory = ((304 + 16 * number, "<HII", *entry) for number, entry in enumerate(entries))
    fields = (0, "18s", b"Spectral Data File"), (30, "256s", b"007 "), (294, "<H", len(entries))
    return laid_out(start, *fields, *directory) + blocks


def asd(rows, version=b"as7", has_white=True):
    values = np.asarray(rows[0], "<f8")
    header = laid_out(484, (0, "3s", version), (186, "B", 1), (191, "<ffB", 400, 2, 2), (204, "<H", len(values)))
    if version == b"ASD":
        return header + values.tobytes()
    between = laid_out(23, (0, "<H", 0xFFFF * has_white), (18, "<H3s", 3, b"abc"))
    return header + (4096 * values).tobytes() + between + np.full(len(values), 4096, "<f8").tobytes()


def spc(rows, order="<", kind="f4", axes="even", y_code=2):
    points = len(rows[0])
    axis = np.arange(400, 400 + 2 * points, 2).astype(order + "f4").tobytes()
    flags = 4 * (len(rows) > 1) | (kind == "i2") | {"even": 0, "listed": 0x80, "own": 0xC0}[axes]
    exponent, scale = {"f4": (-128, 1), "i4": (3, 2**29), "i2": (3, 2**13)}[kind]
    head = flags, 0x4B + (order == ">"), exponent, points, 400, 398 + 2 * points, len(rows), 3, y_code
    subfiles = (
        laid_out(32, (1, "b", exponent), (16, order + "I", points))
        + axis * (axes == "own")
        + (np.asarray(values) * scale).astype(order + kind).tobytes()
        for values in rows
    )
    return laid_out(512, (0, order + "BBxbIddIBB", *head)) + axis * (axes == "listed") + b"".join(subfiles)


def old_spc(rows):
    points = len(rows[0])
    header = laid_out(224, (0, "<BBh3fBB", 4 * (len(rows) > 1), 0x4D, 3, points, 400, 398 + 2 * points, 3, 2))
    words = [(np.asarray(values) * 2**29).astype("<i4").view("<u2").reshape(-1, 2)[:, ::-1] for values in rows]
    return header + b"".join(laid_out(32, (1, "b", 3)) + own.tobytes() for own in words)


def jcamp_block(table, points, title="S0", y_units="ABSORBANCE", factor=1, more=""):
    return (
        f"##TITLE= {title}\n##JCAMP-DX= 4.24\n##XUNITS= NANOMETERS\n##YUNITS= {y_units}\n##YFACTOR= {factor}\n"
        f"##FIRSTX= 400\n##LASTX= {398 + 2 * points}\n##NPOINTS= {points}\n"
        f"{more}##XYDATA= (X++(Y..Y))\n{table}\n##END=\n"
    )


def _packed(number, positive, negative):
    digits = str(abs(number))
    return (negative if number < 0 else positive)[int(digits[0])] + digits[1:]


def _difdup_line(numbers):
    line, differences = _packed(numbers[0], "@ABCDEFGHI", " abcdefghi"), np.diff(numbers).tolist()
    while differences:
        run = next((n for n, other in enumerate(differences) if other != differences[0]), len(differences))
        line += _packed(differences[0], "%JKLMNOPQR", " jklmnopqr") + _packed(run, " STUVWXYZs", "") * (run > 1)
        del differences[:run]
    return line


def jcamp(rows, form="plain"):
    blocks = []
    for row, values in enumerate(rows):
        numbers = np.rint(np.asarray(values) * 1024).astype(int).tolist()
        line = {
            "plain": lambda own: "".join(f" {number:.6E}" for number in own[:12]),
            "packed": lambda own: "".join(f"{number:+}" for number in own[:12]),
            "squeezed": lambda own: "".join(_packed(number, "@ABCDEFGHI", " abcdefghi") for number in own[:12]),
            "difdup": _difdup_line,
        }[form]
        table = "\n".join(f"{400 + 2 * at}{line(numbers[at : at + 13])}" for at in range(0, len(numbers), 12))
        blocks.append(jcamp_block(table, len(numbers), f"S{row}", factor=1 / 1024))
    return "".join(blocks).encode()


def opus(rows):
    """One absorbance block, with its parameters."""
    values = np.asarray(rows[0], "<f4")
    numbers = {b"FXV": 400, b"LXV": 398 + 2 * len(values), b"CSF": 1}
    status = b"".join(struct.pack("<4shhd", key, 1, 4, value) for key, value in numbers.items())
    status += struct.pack("<4shhi4shh4s8s", b"NPT", 0, 2, len(values), b"DXU", 3, 2, b"WN", b"END")
    sample = struct.pack("<4shh4s8s", b"SNM", 2, 2, b"007", b"END")
    blocks, directory, offset = {0x100F: values.tobytes(), 0x101F: status, 0xA0: sample}, b"", 24 + 48
    for kind, block in blocks.items():
        directory += struct.pack("<3I", kind, len(block) // 4, offset)
        offset += len(block)
    return struct.pack("<4sd3I", b"\n\n\xfe\xfe", 920622, 24, 4, 3) + directory + bytes(12) + b"".join(blocks.values())
