"""Draws bars as SVG, for the README."""

from html import escape

Panel = tuple[str, list[tuple[str, float]]]  # a title, and each bar's label and length

_WIDTH, _LABELS, _BARS, _LINE = 750, 320, 360, 24


def draw(panels: list[Panel]) -> str:
    shapes, y = [], 6
    for title, bars in panels:
        y += _LINE
        shapes.append(f'<text x="14" y="{y}" font-weight="bold">{escape(title)}</text>')
        longest = max(value for _, value in bars)
        for label, value in bars:
            y += _LINE
            width = round(_BARS * value / longest)
            colour = "#1f7a4d" if label.startswith("secretgate") else "#9aa3ad"
            shapes += [
                f'<text x="{_LABELS - 10}" y="{y}" text-anchor="end">{escape(label)}</text>',
                f'<rect x="{_LABELS}" y="{y - 13}" width="{width}" height="17" fill="{colour}"/>',
                f'<text x="{_LABELS + width + 6}" y="{y}">{value:.2f}x</text>',
            ]
        y += _LINE // 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + 6}"'
            ' font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
