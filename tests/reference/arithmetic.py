"""Numbers to 150 digits. Two that differ by less than TIE count as equal."""

import ast
import operator
from fractions import Fraction

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 150
TIE = mp.mpf(10) ** -110
ZERO, ONE = mp.mpf(0), mp.mpf(1)

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
FUNCTIONS = {"sqrt": mp.sqrt, "exp": mp.exp, "log": mp.log}
SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), ">=": (0, 1), ">": (1,)}


class Vacuous(Exception):
    """A hypothesis is false, or a quantity is not defined."""


def assume(*hypotheses):
    if not all(hypotheses):
        raise Vacuous


def number(x, **names):
    """From an integer, a Fraction, or an arithmetic expression."""
    if isinstance(x, int | Fraction):
        return mp.mpf(x.numerator) / x.denominator
    text = x.replace("^", "**")

    def value(node):
        match node:
            case ast.Constant():
                return mp.mpf(ast.get_source_segment(text, node))
            case ast.Name(name):
                return names[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, operation, right):
                return OPERATORS[type(operation)](value(left), value(right))
            case ast.Call(ast.Name(name), [argument]):
                return FUNCTIONS[name](value(argument))
        raise ValueError(f"cannot read {text}")

    return value(ast.parse(text, mode="eval").body)


def array(nested):
    return np.frompyfunc(number, 1, 1)(np.array(nested, dtype=object))


def sign(x):
    return 0 if abs(x) < TIE else 1 if x > 0 else -1


def related(left, relation, right):
    return sign(left - right) in SIGNS[relation]


def same(a, b):
    """Whether two arrays agree in every entry."""
    return a.shape == b.shape and not any(sign(x - y) for x, y in zip(a.flat, b.flat, strict=True) if x != y)


def ceil(x):
    return mp.ceil(x - TIE)
