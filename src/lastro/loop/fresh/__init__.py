"""Cases that nobody has seen, so that a remake cannot pass by knowing the recorded answers.

`cases` draws them from the recorded scenarios and runs both programs. `held_out` serves where the original cannot run.
"""
