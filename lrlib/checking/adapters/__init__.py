"""Call answers that take or give more than plain data, such as an Axes or a SymPy expression.

An adapter is a module with two functions. `call(function, *arguments)` runs beside the answer, and
goes from plain arguments to a plain result. `spell(name, *arguments)` writes that call for the
student to read.
"""
