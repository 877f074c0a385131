"""The world record, the compiler that turns functions over it into machine code, and its basic operations."""
