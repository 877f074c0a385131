"""The world record, the compiler that turns functions on it into machine code, and operations on one entity or tile."""
