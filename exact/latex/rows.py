"""The rows of an alignment, joined into the chains and statements that they make up."""

from exact.latex.items import Item, split
from exact.latex.vocabulary import LINKS, LOGIC, OPERATORS, QUANTIFIERS, ROW

_WAITING = LINKS | OPERATORS


def statements(items: list[Item]) -> list[list[Item]]:
    """The items of each, without `&`, the breaks within a chain, and the final stop."""
    found: list[list[Item]] = [[]]
    last: list[Item] = []
    related = False
    for row in split(items, ROW):
        if not (cells := _cells(row)):
            continue
        if last and _starts_anew(last, cells, related):
            _drop_stop(found[-1])
            found.append([])
            related = False
        elif last and last[-1].text == "," and cells[0].text in LINKS:
            found[-1].pop()
        cells[0].apart &= cells[0].text not in OPERATORS
        found[-1] += cells
        last, related = cells, related or relates(cells)
    _drop_stop(found[-1])
    return found


def relates(items: list[Item]) -> bool:
    return any(item.text in LINKS for item in items)


def _drop_stop(items: list[Item]) -> None:
    if items and items[-1].text in (",", ".", ";"):
        items.pop()


def _cells(row: list[Item]) -> list[Item]:
    """The items of a row. Its `&` may align a chain, and start no column of other claims."""
    cells: list[Item] = []
    marked = related = False
    for item in row:
        waiting = not cells or cells[-1].text in _WAITING
        if item.text == "&" or (waiting and item.text == "{" and not item.items):
            marked |= item.text == "&"
            continue
        aside = item.kind == "by" or item.text in LOGIC or item.text in LINKS
        if marked and related and not waiting and not aside and cells[-1].text != ",":
            raise item.error(r"a further column may hold only \text{by NAME} or \forall")
        if item.kind == "by" and cells and cells[-1].text in (",", "."):
            cells.pop()
        item.apart |= marked and item.text not in OPERATORS
        cells.append(item)
        marked, related = False, related or item.text in LINKS
    return cells


def _starts_anew(last: list[Item], row: list[Item], related: bool) -> bool:
    first, texts = row[0], [item.text for item in last]
    goes_on = texts[-1] in (*_WAITING, *LOGIC, ":") or first.kind == "by"
    goes_on |= first.text in (r"\implies", r"\iff")
    if texts[-1] == "," or not (goes_on or first.text in _WAITING):
        return first.text not in LINKS
    if not goes_on and first.text in OPERATORS and related and relates(row):
        raise first.error(
            "this may continue the row above or start anew: end that with the sign or ','"
        )
    if ":" not in texts and {*texts[1:]} & QUANTIFIERS and texts[0] not in QUANTIFIERS:
        raise first.error("put the quantifier before the whole chain")
    return False
