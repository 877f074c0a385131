"""Analysis of x86 and x86-64 machine code: functions, cross-references, strings and disassembly."""
