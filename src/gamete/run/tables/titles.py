"""The titles of a table's columns, where a gene, an output and a fact may share a name."""

from collections.abc import Iterable

#: A column's kind, which is one of these, and its name.
Key = tuple[str, str]
TRIAL, GENE, OUTPUT, CALL = "trial", "gene", "output", "call"

NUMBER, ID, GENERATION = ((TRIAL, name) for name in ("number", "id", "generation"))
STATUS, ORIGIN, FIRST_TOLD = ((TRIAL, name) for name in ("status", "origin", "first_told"))
KIND, MESSAGE, SECONDS = ((CALL, name) for name in ("kind", "message", "seconds"))
BEFORE, AFTER = (NUMBER, ID, GENERATION), (STATUS, KIND, MESSAGE, SECONDS, ORIGIN, FIRST_TOLD)

DONE, FAILED, PENDING = "done", "failed", "pending"


def in_full(key: Key) -> str:
    return ".".join(key)


def titles_of(keys: Iterable[Key], *, exported: bool = False) -> dict[Key, str]:
    """Each column's name, or else its full title, such as `gene.cost`, if another has that name.

    An output keeps its name before a gene, and a gene before a fact. But in an export, the facts
    that scripts rely on come before a gene.
    """

    def rank(key: Key) -> int:
        if exported and (key in (NUMBER, GENERATION) or key[0] == CALL):
            return 2 if key[0] == CALL else 0
        return {OUTPUT: 1, GENE: 3}.get(key[0], 4)

    titles, taken = dict.fromkeys(keys, ""), set()
    for key in sorted(titles, key=rank):
        titles[key] = in_full(key) if key[1] in taken else key[1]
        taken.add(titles[key])
    return titles
