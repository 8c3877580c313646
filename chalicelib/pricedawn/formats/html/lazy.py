"""Attributes that are worked out when first asked for."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy:  # noqa: N801
        """`cached_property` without Python 3.11's lock, which makes every thread wait for any other's page."""

        def __init__(self, compute):
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = self._compute(instance)
            instance.__dict__[self._compute.__name__] = value  # found there from now on
            return value


__all__ = ["lazy"]
