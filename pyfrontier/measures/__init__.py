"""How far points are from a technology, and which units they are judged against.

A measure that only one verb uses stands beside that verb, in `models`.
"""
