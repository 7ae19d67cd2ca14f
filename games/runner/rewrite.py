"""Compiles a game so that its sets keep their order, and a loop that never ends can be found."""

import ast
from types import CodeType

# Not identifiers, so that no name in a game can hide them.
MAKE_SET = "<set>"
MAKE_VIEW = "<view>"
LOOPING = "<looping>"


def compile_game(source: str, filename: str) -> CodeType:
    tree = _Rewriter().visit(ast.parse(source, filename))
    return compile(tree, filename, "exec", dont_inherit=True)


class _Rewriter(ast.NodeTransformer):
    def visit_Set(self, node: ast.Set) -> ast.expr:
        self.generic_visit(node)
        return _call(MAKE_SET, ast.Tuple(node.elts, ast.Load()), node)

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        self.generic_visit(node)
        return _call(MAKE_SET, ast.ListComp(node.elt, node.generators), node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("keys", "items"):
            return _call(MAKE_VIEW, node, node)
        return node

    def visit_While(self, node: ast.While) -> ast.stmt:
        self.generic_visit(node)
        return _watched(node)

    def visit_For(self, node: ast.For) -> ast.stmt:
        self.generic_visit(node)
        # Watching every `for` would slow down the computer players.
        match node.iter:
            case ast.Call(ast.Name("cycle" | "count") | ast.Attribute(attr="cycle" | "count")):
                return _watched(node)
        return node


def _watched(loop: ast.While | ast.For) -> ast.stmt:
    loop.body.insert(0, ast.copy_location(ast.Expr(_call(LOOPING, ast.Constant(loop.lineno), loop)), loop))
    return loop


def _call(name: str, argument: ast.expr, place: ast.AST) -> ast.expr:
    call = ast.Call(ast.Name(name, ast.Load()), [argument], [])
    for node in (call, call.func, argument):
        ast.copy_location(node, place)
    return call
