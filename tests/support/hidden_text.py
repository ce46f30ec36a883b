"""Hides text in the ways that tooldexd decodes."""


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


def wrapped_tags(text):
    return f"\U000e0001{tags(text)}\U000e007f"


def selectors(text):
    return "".join(chr(0xFE00 + b if b < 16 else 0xE0100 + b - 16) for b in text.encode())


def bits(text):
    return "".join("\u200b\u200c"[int(bit)] for byte in text.encode() for bit in f"{byte:08b}")


def padded_tags(text):
    return "\u200b".join(tags(text))


def damaged_selectors(text):
    return f"\U000e01ef{selectors(text)}"


def tags_in_selectors(text):
    return selectors(tags(text))


HIDINGS = [tags, wrapped_tags, selectors, bits, padded_tags, damaged_selectors, tags_in_selectors]
