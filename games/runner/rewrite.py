"""Compiles a game so that its sets keep their order, and its `while` loops can be found if they never end."""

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
        node.body.insert(
            0, ast.copy_location(ast.Expr(_call(LOOPING, ast.Constant(node.lineno), node)), node)
        )
        return node


def _call(name: str, argument: ast.expr, place: ast.AST) -> ast.expr:
    function, argument = (
        ast.copy_location(ast.Name(name, ast.Load()), place),
        ast.copy_location(argument, place),
    )
    return ast.copy_location(ast.Call(function, [argument], []), place)
