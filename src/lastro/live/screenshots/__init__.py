"""Displays to run a program on, and screenshots of it that are verified before they are believed."""
