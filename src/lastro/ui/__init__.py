"""Tests the user interface of any engine that provides a control tree, input and screenshots.

`screens` runs a scenario to reach a screen. `linting` checks the controls there against reference tables, and finds
overlaps and dead buttons. `screenshots` compares pictures control by control. `clicking` clicks a control and reports
its `effects`.
"""
