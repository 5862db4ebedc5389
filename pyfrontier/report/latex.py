"""The users' words as LaTeX text that pdflatex can set without further packages."""

import functools
import unicodedata

ESCAPES = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": r"\`{}",
    "[": "{[}",  # after the \\ that ends a row, [ and * would be read as its options
    "]": "{]}",
    "*": "{*}",
}
_ASCII = str.maketrans(ESCAPES | dict.fromkeys(map(chr, [*range(32), 127]), " "))

NEEDS_T1 = "ĄąĘęĮįŲųǪǫÐðÞþĐđŊŋ«»‹›‚„"  # LaTeX's default font encoding lacks them  # noqa: RUF001
# pylatexenc knows many more signs, but the others need packages.
SIGNS = "≤≥≠≈≡∼∝∞√∑∏∫∂∆∇∈∉⊂⊃⊆⊇∩∪∧∨∀∃∓−∗∘∙⋅≪≫′″↔⇐⇒⇔ℓħ"  # noqa: RUF001
SPELT_OUT = {"₹": "INR", "₽": "RUB", "₺": "TRY", "₴": "UAH", "₪": "ILS", "₸": "KZT"}  # not in LaTeX's fonts
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True))
ACCENTS |= {"\u0323": "d", "\u0327": "c", "\u0331": "b"}


def latex_text(text: str) -> str:
    if text.isascii():
        return text.translate(_ASCII)
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


@functools.cache
def _character(character: str) -> str:
    """Letters of other scripts stay as they are, for XeLaTeX or LuaLaTeX."""
    from pylatexenc.latexencode import unicode_to_latex

    category, decomposition = unicodedata.category(character), unicodedata.decomposition(character)
    if character.isascii():
        return character.translate(_ASCII)
    if character in NEEDS_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {unicode_to_latex(character, unknown_char_warning=False)}}}"
    if character in SIGNS or "\u0391" <= character <= "\u03c9":  # Greek letters are set as mathematics
        return str(unicode_to_latex(character, unknown_char_warning=False))
    if category == "Cf":  # invisible, such as a zero-width space
        return ""
    if category == "Cc" or category.startswith("Z"):
        return " "
    plain = unicodedata.normalize("NFKC", character)
    if decomposition.startswith("<sub>"):
        return rf"\textsubscript{{{latex_text(plain)}}}"
    if decomposition.startswith("<super>") and character > "\xff":
        return rf"\textsuperscript{{{latex_text(plain)}}}"
    if character in SPELT_OUT:
        return SPELT_OUT[character]
    if decomposition.startswith("<") and character > "\xff":  # wide letters, Roman numerals, fractions and the like
        return latex_text("".join(chr(int(code, 16)) for code in decomposition.split()[1:]))
    return _with_accents(character)


def _with_accents(character: str) -> str:
    """pdflatex knows the letters of Western Europe. Other Latin letters are built from their accents."""
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if character < "\u0180" or not letter.isascii() or not all(accent in ACCENTS for accent in accents):
        return character
    for accent in accents:
        letter = f"\\{ACCENTS[accent]}{{{letter}}}"
    return letter
