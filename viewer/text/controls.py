"""Make control characters harmless, one character for one, so that columns keep their meaning."""

_CONTROL_PICTURES = 0x2400
_LAYOUT_CONTROLS = (0x061C, 0x200E, 0x200F, 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_PLACEHOLDERS = {
    **{code: _CONTROL_PICTURES + code for code in range(0x20) if code != ord("\t")},
    0x7F: 0x2421,
    **dict.fromkeys([*range(0x80, 0xA0), *_LAYOUT_CONTROLS, *range(0xD800, 0xE000)], 0xFFFD),
}


def defuse(text: str) -> str:
    """Text that cannot steer a terminal, end a line or reverse what follows it. Tabs stay."""
    return text if text.isprintable() else text.translate(_PLACEHOLDERS)
