"""The bytes of a SQLite file that belong to no row. What was deleted or replaced lingers there.

The layout is in https://www.sqlite.org/fileformat.html. In a damaged file, too much is given.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

_FILE_HEADER = 100
_PAGE_HEADERS = {2: 12, 5: 12, 10: 8, 13: 8}  # their sizes, by the type of a b-tree page
_LARGEST_PAGE = 65536


def free_bytes(stream: BinaryIO, start: int, size: int) -> Iterator[bytes]:
    """For each page in this range of the file. Pages that are free are given whole."""
    header = stream.read(_FILE_HEADER)
    page_size = _number(header, 16, 2)
    page_size = page_size if page_size >= 512 else _LARGEST_PAGE
    free = _free_pages(stream, _number(header, 32, 4), page_size)
    last_page = _number(header, 28, 4)
    stream.seek(start)
    for number in range(start // page_size + 1, (start + size - 1) // page_size + 2):
        page, first = stream.read(page_size), _FILE_HEADER * (number == 1)
        if number in free or number > last_page:
            yield page
        elif _number(page, first, 1) in _PAGE_HEADERS:  # else it is the rest of a long row
            yield b"\n".join(_between_cells(page, first))


def _free_pages(stream: BinaryIO, trunk: int, page_size: int) -> set[int]:
    free: set[int] = set()
    while trunk and trunk not in free:
        free.add(trunk)
        stream.seek((trunk - 1) * page_size)
        page = stream.read(page_size)
        end = min(8 + 4 * _number(page, 4, 4), page_size)
        free.update(_number(page, at, 4) for at in range(8, end, 4))
        trunk = _number(page, 0, 4)
    return free


def _between_cells(page: bytes, first: int) -> Iterator[bytes]:
    pointers_end = first + _PAGE_HEADERS[page[first]] + 2 * _number(page, first + 3, 2)
    yield page[pointers_end : _number(page, first + 5, 2) or _LARGEST_PAGE].strip(b"\0")
    previous, block = 0, _number(page, first + 1, 2)
    while block > previous:
        yield page[block : block + _number(page, block + 2, 2)]
        previous, block = block, _number(page, block, 2)


def _number(data: bytes, start: int, size: int) -> int:
    return int.from_bytes(data[start : start + size])
