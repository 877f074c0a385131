"""Writes the classes of order_programs.py as assembly in the manner of Visual C++ 6 when it optimises for size.

Clang emits none of these idioms: arguments popped together, the position in an argument's slot, adding to `this`
itself, constants by push and pop, a frame from `_EH_prolog`, and a zero that is kept in a register.
"""

from executable_builder import build_pe
from order_programs import FIRST_ID, FIXED, HEAD, IMPORTS, LAST_ID, MEMBERS, STORE, UNMADE_ID, source_file

_NAMES = {
    "head": HEAD,
    "store": STORE,
    "fetch_head": "?FetchHead@Envelope@@QAEIPAE@Z",
    "stored_size": "?StoredSize@Caption@@QBEIXZ",
    "caption": "??0Caption@@QAE@XZ",
    "envelope": "??0Envelope@@QAE@E@Z",
    "insist": "?Insist@@YAXPBDI0@Z",
}
CALL = {key: f'call dword ptr ["__imp_{name}"]' for key, name in _NAMES.items()}
PUSH_TEXT = ".byte 0x68; .long text"  # LLVM assembles `push offset` wrongly.
INSIST = f"{PUSH_TEXT}; push 77; {PUSH_TEXT}; {CALL['insist']}; add esp, 12"
HEADER = (
    "mov dword ptr [esi + 4], 1; or byte ptr [esi + 9], 0xFF; or byte ptr [esi + 10], 0xFF; and byte ptr [esi + 11], 0"
)
RUNTIME = f"""
.globl _start
_start: mov eax, offset registry; mov dword ptr [eax], offset factory; ret
reserve: push dword ptr [esp + 4]; call "??2@YAPAXI@Z"; pop ecx; ret
linked_prolog: push -1; push eax; mov eax, fs:[0]; push eax; mov eax, [esp + 12]; mov fs:[0], esp
    mov [esp + 12], ebp; lea ebp, [esp + 12]; push eax; ret
destroy: push esi; mov esi, ecx; mov dword ptr [esi], offset Order_table; test byte ptr [esp + 8], 1; je 1f
    push esi; call "??3@YAXPAX@Z"; pop ecx; 1: mov eax, esi; pop esi; ret 4
nothing: xor al, al; ret
run: movzx eax, byte ptr [ecx + 12]; mov eax, [4 * eax + registry]; mov ecx, [ecx + 16]; mov [eax + 8], ecx; ret
name: mov eax, offset text; ret
unpack: push esi; push edi; mov edi, [esp + 12]; mov esi, ecx; test edi, edi; jne 1f; {INSIST}
    1: push edi; mov ecx, esi; {CALL["fetch_head"]}; push 1; add eax, edi; add esi, 12; push eax; push esi
    call _memcpy; add esp, 12; pop edi; pop esi; ret 4
order_constructor: push esi; mov esi, ecx; push dword ptr [esp + 8]; {CALL["envelope"]}; and byte ptr [esi + 13], 0
    mov dword ptr [esi], offset Order_table; mov eax, esi; pop esi; ret 4
clear: mov eax, 3000; 1: dec eax; jne 1b; ret 4
post: mov ecx, [registry]; mov eax, [ecx]; push 0xFF; push dword ptr [esp + 8]; call [eax + 24]; ret
"""


def _count(offset, shift):
    """Leaves a vector's length in eax."""
    first, last = f"[esi + {offset + 4}]", f"[esi + {offset + 8}]"
    return f"""mov ecx, {first}; test ecx, ecx; jne 1f; xor eax, eax; jmp 2f
1: mov eax, {last}; sub eax, ecx; sar eax, {shift}; 2:"""


def _measure(order):
    if all(kind in FIXED for kind, _ in order.sent):
        return f"push {order.fixed_bytes}; pop eax; ret"
    code = [f"push esi; push edi; mov esi, ecx; push {order.fixed_bytes}; pop edi"]
    for index, (kind, offset) in enumerate(order.sent):
        code += {
            "Caption": [f"lea ecx, [esi + {offset}]; {CALL['stored_size']}; add edi, eax"],
            "array": [f"movzx eax, byte ptr [esi + {order.sent[index - 1][1]}]; add edi, eax"],
            "Vector<u16>": [_count(offset, 1), "movzx eax, al; lea edi, [edi + 2 * eax]"],
            "Vector<u32>": [_count(offset, 2), "lea edi, [edi + 4 * eax]"],
        }.get(kind, [])
    return "\n".join([*code, "mov eax, edi; pop edi; pop esi; ret"])


class _Serialiser:
    """`this` is in esi, and the first argument in edi. The position is in ebx, or in that argument's slot."""

    def __init__(self, order):
        has_loop = any(kind.startswith("Vector") for kind, _ in order.sent)
        self.position = "dword ptr [ebp + 8]" if has_loop or order.type_id % 3 == 0 else "ebx"
        self.unpopped = 0
        self.code = ["push ebp; mov ebp, esp; push ecx; push ecx; push ecx; push ebx; push esi; mov esi, ecx; push edi"]
        self.code.append("mov eax, [esi]; call [eax + 28]; mov [ebp - 4], eax")
        for kind, offset in order.sent:
            self.code += [_count(offset, 1), "mov [ebp - 5], al"] * (kind == "Vector<u16>")
            self.code += [_count(offset, 2), "mov [ebp - 8], eax"] * (kind == "Vector<u32>")
        self.code.append("push dword ptr [ebp - 4]; call reserve; mov edi, [ebp + 8]; pop ecx; test eax, eax")
        self.code.append(f"mov [edi], eax; je 9f; push eax; mov ecx, esi; {CALL['head']}; mov {self.position}, eax")
        for index, (kind, offset) in enumerate([("u8", 12), *order.sent]):
            self._member(kind, offset, order.sent[index - 2][1] if kind == "array" else 0, index == len(order.sent))
        self._pop()
        self.code.append(f"mov esi, [ebp - 4]; cmp {self.position}, esi; je 8f; {INSIST}")
        self.code.append("8: mov eax, [ebp + 12]; mov [eax], esi; 9: pop edi; pop esi; pop ebx; leave; ret 8")

    def _member(self, kind, offset, length_offset, is_last):
        if kind in FIXED:
            address = f"add esi, {offset}; push esi" if is_last else f"lea eax, [esi + {offset}]; push eax"
            self._copy(MEMBERS[kind][0], address)
        elif kind == "array":
            self.code.append(f"movzx eax, byte ptr [esi + {length_offset}]; mov [ebp - 8], eax")
            self._copy("eax", f"add esi, {offset}; push esi")
        elif kind == "Caption":
            self.code.append(f"mov eax, [edi]; lea ecx, [esi + {offset}]; add eax, {self.position}")
            self._pop()
            self.code.append(f"push eax; {CALL['store']}; lea ecx, [esi + {offset}]; {CALL['stored_size']}")
            self.code.append(f"add {self.position}, eax")
        elif kind == "Vector<u16>":
            self._copy(1, "lea eax, [ebp - 5]; push eax", pops=True)
            self.code.append(f"cmp byte ptr [ebp - 5], 0; jbe 4f; mov ebx, [esi + {offset + 4}]")
            self.code.append(f"3: cmp ebx, [esi + {offset + 8}]; je 4f; mov ax, [ebx]; mov [ebp - 12], eax")
            self._copy(2, "lea eax, [ebp - 12]; push eax", pops=True)
            self.code.append("inc ebx; inc ebx; jmp 3b; 4:")
        else:
            self._copy(4, "lea eax, [ebp - 8]; push eax", pops=True)
            self.code.append("xor ebx, ebx; cmp [ebp - 8], ebx; jbe 4f; 3:")
            self._copy(4, f"mov eax, [esi + {offset + 4}]; lea eax, [eax + 4 * ebx]; push eax", pops=True)
            self.code.append("inc ebx; cmp ebx, [ebp - 8]; jb 3b; 4:")

    def _copy(self, width, push_address, *, pops=False):
        self.code.append(f"push {width}; {push_address}; mov eax, [edi]; add eax, {self.position}; push eax")
        self.code.append("call _memcpy" + "; mov eax, [ebp - 8]" * (width == "eax"))
        self.code += [f"inc {self.position}"] * width if width in (1, 2) else [f"add {self.position}, {width}"]
        self.unpopped += 1
        if pops or self.unpopped == 6:
            self._pop()

    def _pop(self):
        self.code += [f"add esp, {12 * self.unpopped}"] * bool(self.unpopped)
        self.unpopped = 0


def _construct(order, number, *, is_passed):
    """The object is in esi, and ebx is 0. The base's constructor is called or inlined."""
    code = [f"push {number}; mov ecx, esi; call order_constructor"]
    if not is_passed:
        code = [HEADER, f"mov byte ptr [esi + 8], {number}; mov [esi + 13], bl"]
    code += [f"mov dword ptr [esi], offset {order.parent}_table"] * (order.parent != "Order")
    for kind, offset in order.sent:
        vector = f"mov al, [ebp + 11]; mov [esi + {offset}], al; mov [esi + {offset + 4}], ebx"
        code += {
            "Caption": [f"lea ecx, [esi + {offset}]; mov byte ptr [ebp - 4], 1; {CALL['caption']}"],
            "Point2": [f"fldz; fst dword ptr [esi + {offset}]; fstp st(0)"],
            "array": [f"push 200; lea ecx, [esi + {offset}]; call clear"],
        }.get(kind, [vector] * kind.startswith("Vector"))
    return "\n".join([*code, f"mov dword ptr [esi], offset {order.name}_table"])


def _guarded(label, body, prolog, popped):
    return f"""{label}: mov eax, offset nothing; call {prolog}; push ecx; push ebx; push esi; xor ebx, ebx
{body}
mov ecx, [ebp - 12]; mov eax, esi; pop esi; pop ebx; mov fs:[0], ecx; leave; ret {popped or ""}"""


def _new(order, failure):
    return f"""push {order.size}; call reserve; mov esi, eax; pop ecx; mov [ebp - 16], esi
cmp esi, ebx; mov [ebp - 4], ebx; je {failure}"""


def _factory(orders, prolog):
    made = {each.type_id: each for each in orders if each.type_id != UNMADE_ID}
    code = [f"mov eax, [ebp + 8]; movzx eax, byte ptr [eax + 1]; add eax, -{FIRST_ID}; cmp eax, {LAST_ID - FIRST_ID}"]
    code.append("ja refused; jmp [4 * eax + cases]")
    for number, each in made.items():
        inline = _construct(each, FIRST_ID, is_passed=number % 2)
        called = f"mov ecx, esi; call {each.name}_constructor; mov esi, eax"
        code += [f"case_{number}:", _new(each, "failed"), called if each.has_constructor else inline, "jmp made"]
    code.append(f"refused: {INSIST}; failed: xor esi, esi; made: or dword ptr [ebp - 4], -1; cmp esi, ebx; je 1f")
    code.append("push dword ptr [ebp + 8]; mov eax, [esi]; mov ecx, esi; call [eax + 32]; 1:")
    cases = (f"case_{number}" if number in made else "refused" for number in range(FIRST_ID, FIRST_ID + 256))
    return _guarded("factory", "\n".join(code), prolog, 0) + f"\ncases: .long {', '.join(cases)}"


def _senders(order, prolog):
    """A key's handler has a `switch` too, whose numbers are not type ids."""
    for numbering in "stored", "passed":
        if order.numbering in (numbering, "both"):
            body = [f"cmp dword ptr [ebp + 8], {order.type_id - 40}; jne 5f", _new(order, "5f")]
            body += [
                _construct(order, order.type_id, is_passed=numbering == "passed"),
                "push esi; call post; pop ecx; 5:",
            ]
            yield _guarded(f"{order.name}_{numbering}", "\n".join(body), prolog, 4)


def _tables(name, bases, slots):
    """The RTTI and the vtable. `bases` begin with the nearest."""
    line = [name, *bases]
    return f""".data
.balign 4; {name}_type: .long "??_7type_info@@6B@", 0; .asciz ".?AV{name}@@"
.section .rdata, "dr"
{name}_base: .long {name}_type, {len(bases)}, 0, -1, 0, 0
{name}_bases: .long {", ".join(f"{each}_base" for each in line)}
{name}_hierarchy: .long 0, 0, {len(line)}, {name}_bases
{name}_locator: .long 0, 0, 0, {name}_type, {name}_hierarchy
{f".long {name}_locator; {name}_table: .long {', '.join(slots)}" if slots else ""}"""


def assembly_source(orders, prolog):
    first = ["destroy", '"?Hold@Envelope@@UAEIXZ"', '"?Drop@Envelope@@UAEIXZ"', *["nothing"] * 3]
    tables = [_tables("Envelope", [], []), _tables("Order", ["Envelope"], [*first, *["__purecall"] * 6])]
    functions: dict[str, str] = {}
    code = [RUNTIME]
    for each in orders:
        # As the linker does, equal functions are merged.
        pack = functions.setdefault("\n".join(_Serialiser(each).code), f"{each.name}_pack")
        measure = functions.setdefault(_measure(each), f"{each.name}_measure")
        bases = [each.parent] * (each.parent != "Order") + ["Order", "Envelope"]
        tables.append(_tables(each.name, bases, [*first, pack, measure, "unpack", "nothing", "run", "name"]))
        if each.has_constructor:
            body = "mov esi, ecx; mov [ebp - 16], esi\n" + _construct(each, FIRST_ID, is_passed=True)
            code.append(_guarded(f"{each.name}_constructor", body, prolog, 0))
        code += _senders(each, prolog)
    code += [*(f"{label}:\n{body}" for body, label in functions.items()), _factory(orders, prolog)]
    data = '.data\nregistry: .fill 16, 4, 0\ntext: .asciz "orders.cpp"'
    return "\n".join([".intel_syntax noprefix", ".text", *code, data, *tables])


def build_assembled_orders(orders, prolog="__EH_prolog"):
    """`prolog` is the imported helper, or `linked_prolog`."""
    return build_pe((source_file(assembly_source(orders, prolog), ".s"),), 32, "-O1", imports=IMPORTS)
