"""Expression, an angle that depends on parameters."""

from collections.abc import Callable

from . import _core
from ._checks import real

_Operator = Callable[["Expression", "Expression | float"], "Expression"]


def _unary(function: _core.Unary) -> Callable[["Expression"], "Expression"]:
    def method(self: "Expression") -> "Expression":
        return Expression(_core.Expression(function, self._native), self._uses)

    method.__doc__ = f"The function {function.name} of this expression."
    return method


def _binary(function: _core.Binary, is_reflected: bool = False) -> _Operator:
    def method(self: "Expression", other: "Expression | float") -> "Expression":
        left, right = (as_expression(other), self) if is_reflected else (self, as_expression(other))
        return Expression(_core.Expression(function, left._native, right._native), left._uses | right._uses)

    return method


class Expression:
    """An angle that depends on the parameters of one circuit. `Circuit.add_parameter` gives the first.

    Combine it with numbers and other expressions by `+ - * / **`, and by its methods.
    """

    __array_ufunc__ = None  # so that a NumPy number times an expression is an expression

    def __init__(self, native: _core.Expression, uses: frozenset[object]) -> None:
        self._native = native
        self._uses = uses  # a token for each parameter, by which a circuit knows its own

    __add__, __radd__ = _binary(_core.Binary.add), _binary(_core.Binary.add, True)
    __sub__, __rsub__ = _binary(_core.Binary.subtract), _binary(_core.Binary.subtract, True)
    __mul__, __rmul__ = _binary(_core.Binary.multiply), _binary(_core.Binary.multiply, True)
    __truediv__, __rtruediv__ = _binary(_core.Binary.divide), _binary(_core.Binary.divide, True)
    __pow__, __rpow__ = _binary(_core.Binary.power), _binary(_core.Binary.power, True)
    __neg__ = _unary(_core.Unary.negate)
    sin, cos, tan = _unary(_core.Unary.sin), _unary(_core.Unary.cos), _unary(_core.Unary.tan)
    asin, acos, atan = _unary(_core.Unary.asin), _unary(_core.Unary.acos), _unary(_core.Unary.atan)
    exp, ln, sqrt = _unary(_core.Unary.exp), _unary(_core.Unary.ln), _unary(_core.Unary.sqrt)


def as_expression(angle: Expression | float) -> Expression:
    return (
        angle if isinstance(angle, Expression) else Expression(_core.Expression(real("an angle", angle)), frozenset())
    )
