"""Attaching to a program that spends its time in the very bytes that a hook overwrites."""

import hashlib
import subprocess

from lastro.live import attach

SOURCE = r"""
__attribute__((naked)) void tick(void) { __asm__("nop; pause; pause; nop; ret"); }
__attribute__((aligned(256))) int main(void) { for (;;) tick(); }
"""
PROFILE = """
pointer_bytes = 8
tunings.retail = "True"
builds.only.sha256 = "{sha256}"
clock = {{ hook = "base + 0x{tick}", tick_s = 0.01 }}
"""


def test_it_survives_being_attached_to_again_and_again(example_game):
    program = example_game.root / "busy"
    subprocess.run(["cc", "-O0", "-x", "c", "-", "-o", program], input=SOURCE, text=True, check=True)
    symbols = subprocess.check_output(["nm", program], text=True).split()
    text = PROFILE.format(
        sha256=hashlib.sha256(program.read_bytes()).hexdigest(), tick=symbols[symbols.index("tick") - 2]
    )
    (example_game.root / "profiles" / "busy.toml").write_text(text)
    with subprocess.Popen([program]) as running:
        try:
            for _ in range(6):
                with attach("busy", running.pid) as session:
                    session.step(3)
                    assert session.ticks == 3
            assert running.poll() is None
        finally:
            running.kill()
