"""The expressions of measures, assertions and `stop_when`.

An expression is never run as it was written. `checker` reads its Python syntax tree, resolves every name, checks
every type, and builds a new tree that contains only constants, operators and slots. A slot stands for `t`, a gauge, an
aggregate or an earlier measure, and is named by its canonical spelling, so equal things share one slot and letter
case cannot change a hash. `evaluator` gives that tree to simpleeval with the slots' present values.
"""
