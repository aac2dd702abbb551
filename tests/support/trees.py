"""Trees as nested tuples of a name and its arguments, read by Python's own parser."""

import ast


def nested(program):
    def convert(node):
        if isinstance(node, ast.Call):
            return node.func.id, *map(convert, node.args)
        return (ast.unparse(node),)

    return convert(ast.parse(str(program), mode="eval").body)


def subtrees(tree, path=()):
    """Each node's path and subtree, in prefix order."""
    yield path, tree
    for place in range(1, len(tree)):
        yield from subtrees(tree[place], (*path, place))


def size(tree):
    return len(list(subtrees(tree)))


def depth(tree):
    return max(len(path) for path, _ in subtrees(tree))


def replaced(tree, path, new):
    if not path:
        return new
    return *tree[: path[0]], replaced(tree[path[0]], path[1:], new), *tree[path[0] + 1 :]
