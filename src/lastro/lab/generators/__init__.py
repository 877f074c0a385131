"""Generators of input values, which the fuzzer, `lastro explore` and the gate's fresh cases share.

`schema_sampling` draws from a JSON Schema. Without one, `parsing` splits sample input into records of `fields`, and
`ordinary` and `unusual` give those other values.
"""
