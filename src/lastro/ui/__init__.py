"""Checks on the interface of any engine that offers a control tree, clicks and screenshots."""
