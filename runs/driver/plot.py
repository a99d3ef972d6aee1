"""Plots as SVG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from statistics import geometric_mean

Curve = Mapping[int, Sequence[float]]  # the speed-up with each seed, by number of ranks or threads

SIZE, MARGIN = 360, 50
STRONG, FAINT = 'stroke="#0b5fa5" stroke-width="2.5"', 'stroke="#9db8cf"'


def _draw_line(points: Iterable[tuple[float, float]], style: str, name: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" {style}><title>{escape(name)}</title></polyline>'


def _draw_text(x: float, y: float, text: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(text)}</text>'


def _format_svg(width: int, height: int, parts: list[str]) -> str:
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
                      f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
                      '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def draw_speedup(title: str, unit: str, mean: Curve, instances: Mapping[str, Curve]) -> str:
    """Both axes are logarithmic."""
    values = [value for curve in instances.values() for count, speedups in curve.items()
              for value in (count, *speedups)]
    low = min(0, math.floor(math.log2(min(values))))
    high = max(1, math.ceil(math.log2(max(values))))

    def scale_x(ranks: float) -> float:
        return MARGIN + SIZE * math.log2(ranks) / high

    def scale_y(speedup: float) -> float:
        return MARGIN + SIZE * (high - math.log2(speedup)) / (high - low)

    def draw_curve(points: list[tuple[float, float]], style: str, name: str = "") -> str:
        return _draw_line(((scale_x(ranks), scale_y(speedup)) for ranks, speedup in points), style,
                          name)

    def draw_spread(curve: Curve, style: str, name: str) -> list[str]:
        lines = [draw_curve([(count, geometric_mean(curve[count])) for count in sorted(curve)],
                            style, name)]
        for count, speedups in curve.items():
            x, ends = scale_x(count), (scale_y(min(speedups)), scale_y(max(speedups)))
            if ends[0] != ends[1]:
                lines.append(_draw_line([(x + offset, y) for y in ends for offset in (0, -4, 4, 0)],
                                        style, f"{name}: range between seeds"))
        return lines

    side, bottom, top = SIZE + 2 * MARGIN, 2.0**low, 2.0**high
    parts = [
        _draw_text(side / 2, 20, title),
        _draw_text(side / 2, 38, "Speed-up: mean (bold), instances, ideal (dashed). Bars: seeds"),
        _draw_text(side / 2, side - 12, unit)]
    for tick in (2.0**power for power in range(low, high + 1)):
        parts += [draw_curve([(1, tick), (top, tick)], 'stroke="#e4e4e4"'),
                  _draw_text(MARGIN - 6, scale_y(tick) + 4, f"{tick:g}", "end")]
        if tick >= 1:
            parts += [draw_curve([(tick, bottom), (tick, top)], 'stroke="#e4e4e4"'),
                      _draw_text(scale_x(tick), MARGIN + SIZE + 16, f"{tick:g}")]
    parts.append(draw_curve([(1, 1), (top, top)], 'stroke="#666" stroke-dasharray="5 4"', "ideal"))
    for name, curve in instances.items():
        parts += draw_spread(curve, FAINT, name)
    parts += draw_spread(mean, STRONG, "geometric mean")
    return _format_svg(side, side, parts)


def draw_losses(curves: Mapping[str, list[dict[str, float]]]) -> str:
    """Of up to three models, by epoch. Losses above the top of the scale are cut off."""
    epochs, top = max(map(len, curves.values())), 0.7

    def scale_point(epoch: float, loss: float) -> tuple[float, float]:
        return 50 + 400 * epoch / epochs, 260 - 240 * min(loss, top) / top

    parts = [_draw_text(250, 297, "Epoch"),
             _draw_text(-140, 14, "Cross-entropy", style='transform="rotate(-90)"'),
             _draw_text(465, 130, "Solid: training", "start"),
             _draw_text(465, 150, "Dashed: validation", "start")]
    for loss in (tenths / 10 for tenths in range(round(10 * top) + 1)):
        parts += [_draw_line([scale_point(0, loss), scale_point(epochs, loss)], 'stroke="#ddd"'),
                  _draw_text(44, scale_point(0, loss)[1] + 4, f"{loss:.1f}", "end")]
    parts += [_draw_text(scale_point(epoch, 0)[0], 278, str(epoch))
              for epoch in range(0, epochs + 1, 25)]
    for row, (name, colour) in enumerate(zip(curves, ("#0072b2", "#d55e00", "#009e73"))):
        parts.append(_draw_text(465, 50 + 20 * row, name, "start", f'fill="{colour}"'))
        parts += [
            _draw_line((scale_point(k, losses[part]) for k, losses in enumerate(curves[name], 1)),
                       f'stroke="{colour}" stroke-width="1.5" stroke-dasharray="{dashes}"', name)
            for part, dashes in (("training", "none"), ("validation", "4 3"))]
    return _format_svg(640, 305, parts)
