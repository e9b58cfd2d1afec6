"""Figures of a density of two variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, finite_array
from mcmcbook.figures.style import GREY, axes_or_new, panels

Density = Callable[[Array, Array], Any]

# Each contour is a fixed fraction of the peak, so that a low mode shows beside a tall one.
LEVELS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.7)


def surface(
    pdf: Density,
    xlim: ArrayLike = (-2, 2),
    ylim: ArrayLike = (0, 2),
    *,
    xlabel: str = r"$\mu$",
    ylabel: str = r"$\sigma^2$",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the density pdf(x, y), which takes two arrays, as a surface. `ax` must be a 3-D axes.

    Examples
    --------
    >>> import mcmcbook as mc
    >>> ax = surface(mc.bimodal.prior().pdf)
    >>> left, right = panels(1, 2, subplot_kw={"projection": "3d"})
    >>> ax = surface(mc.bimodal.posterior().pdf, ax=right)
    """
    if ax is not None and ax.name != "3d":
        raise ValueError('ax must be a 3-D axes. Make one with panels(subplot_kw={"projection": "3d"}).')
    x, y, z = _grid(pdf, xlim, ylim, 81)
    axes: Any = panels(height=4, subplot_kw={"projection": "3d"}) if ax is None else ax
    # The square root gives a low mode a visible shade, and the mesh shows its shape.
    shading = PowerNorm(0.5, vmin=0, vmax=z.max())
    axes.plot_surface(x, y, z, rstride=2, cstride=1, cmap="Blues", norm=shading, edgecolor=GREY, linewidth=0.15)
    axes.set(xlim=xlim, ylim=ylim, zlim=(0, z.max()), xlabel=xlabel, ylabel=ylabel, zlabel="density", title=title)
    for axis, ticks in [(axes.xaxis, 4), (axes.yaxis, 2), (axes.zaxis, 4)]:
        axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], prune=None if axis is axes.xaxis else "lower"))
        axis.set_tick_params(pad=0)
        axis.set_pane_color("white")
        axis.set_rotate_label(axis is axes.zaxis)
        axis.labelpad = 0
    axes.set_proj_type("ortho")  # perspective would distort the heights
    axes.view_init(elev=22, azim=-78)
    axes.set_box_aspect((4, 3.4, 2.8))
    return axes


def contours(
    pdf: Density,
    xlim: ArrayLike = (-2, 2),
    ylim: ArrayLike = (0, 2),
    *,
    filled: bool = True,
    xlabel: str = r"$\mu$",
    ylabel: str = r"$\sigma^2$",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the density pdf(x, y), which takes two arrays, as a contour map.

    The contours are at 70%, 30%, 10%, 3%, 1%, 0.3% and 0.1% of the highest value in view. With
    `filled=False` they are plain grey lines, over which draws or a chain's path can be plotted.

    Examples
    --------
    >>> import mcmcbook as mc
    >>> post = mc.bimodal.posterior()
    >>> ax = contours(post.pdf, filled=False)
    >>> points = ax.scatter(*post.sample(100, rng=1).T)
    """
    x, y, z = _grid(pdf, xlim, ylim, 241)
    ax, levels = axes_or_new(ax), z.max() * np.array([*LEVELS, 1])
    if filled:
        shades = plt.get_cmap("Blues")(np.linspace(0.08, 0.95, len(LEVELS)))
        ax.contourf(x, y, z, levels, colors=shades)
    ax.contour(x, y, z, levels[:-1], colors=GREY, linewidths=0.6, linestyles="solid")
    ax.set(xlim=xlim, ylim=ylim, xlabel=xlabel, ylabel=ylabel, title=title)
    return ax


def _grid(pdf: Density, xlim: ArrayLike, ylim: ArrayLike, size: int) -> tuple[Array, Array, Array]:
    """A square grid over the limits, and the density on it."""
    if not callable(pdf):
        raise TypeError(f"pdf must be a function of two arrays, such as post.pdf, but it is a {type(pdf).__name__}.")
    x, y = np.meshgrid(_ticks("xlim", xlim, size), _ticks("ylim", ylim, size))
    z = finite_array("pdf(x, y)", pdf(x, y))
    if z.shape != x.shape:
        raise ValueError(f"pdf(x, y) must return one value for each point, shaped {x.shape}, but gave {z.shape}.")
    if z.min() < 0:
        raise ValueError("pdf(x, y) returned a negative value. Pass the density, not its log.")
    if z.max() < np.finfo(float).tiny:
        raise ValueError("The density is zero all over the grid. Set xlim and ylim closely around its peak.")
    return x, y, z


def _ticks(name: str, limits: ArrayLike, size: int) -> Array:
    ends = finite_array(name, limits)
    if ends.shape != (2,) or ends[0] >= ends[1]:
        raise ValueError(f"{name} must be (low, high) with low below high, but it is {ends.tolist()}.")
    return np.linspace(ends[0], ends[1], size)
