# Habits of Microsoft's 32-bit compilers, Visual C++ 6 among them, that Clang does not share.
.intel_syntax noprefix
.macro named name
.globl _\name
_\name:
.endm

.text
named start
    call _switch_with_bytes
    call _with_finally
    call _linked_first
    ret

# The tables follow the function. Read as code, the bytes would swallow the start of the next one.
named switch_with_bytes
    cmp eax, 5
    ja 3f
    xor ecx, ecx
    mov cl, [eax + _byte_table]
    jmp dword ptr [ecx*4 + _jump_table]
1:  mov eax, [_numbers]
    ret
2:  mov eax, [_numbers + 4]
    ret
3:  ret
named jump_table
    .long 1b, 2b, 3b
named byte_table
    .byte 0, 1, 2, 2, 1, 1
named never_called
    push esi
    mov esi, [_numbers + 8]
    pop esi
    ret

.p2align 4, 0x90
named with_finally
    push ebp
    mov ebp, esp
    call 1f
    jmp 2f
1:  inc eax
    ret
2:  pop ebp
    ret

.p2align 4, 0xcc
named linked_first
    .byte 0xe9
    .long _accesses - . - 4
named linked_second
    .byte 0xe9
    .long _strides - . - 4
named import_thunk
    .byte 0xff, 0x25  # jmp [slot], which the assembler would make direct
    .long __imp__ExitProcess@4
named adjustor
    sub ecx, 8
    jmp _accesses
named not_a_thunk
    mov ecx, offset _numbers
    jmp _accesses

.p2align 4, 0xcc
named accesses
    mov eax, [_cells]
    mov [_cells + 1], al
    cmp word ptr [_cells + 2], 7
    add dword ptr [_cells + 3], 7
    add eax, [_cells + 4]
    fld qword ptr [_cells + 5]
    fstp dword ptr [_cells + 6]
    fistp qword ptr [_cells + 7]
    fadd dword ptr [_cells + 8]
    movups [_cells + 9], xmm0
    movss xmm0, [_cells + 10]
    push dword ptr [_cells + 11]
    pop dword ptr [_cells + 12]
    setne byte ptr [_cells + 13]
    test byte ptr [_cells + 14], 1
    xchg [_cells + 15], eax
    idiv dword ptr [_cells + 16]
    fnstcw [_cells + 17]
    lock inc dword ptr [_cells + 18]
    lea eax, [_cells + 19]
    mov eax, offset _cells + 20
    .byte 0xff, 0x15  # call [address]
    .long _cells + 21
    cmovne eax, [_cells + 22]
    imul dword ptr [_cells + 23]
    ret

named strides
    lea eax, [ecx + ecx*4]
    mov eax, [eax*8 + _rows]
    lea eax, [ecx*8]
    sub eax, ecx
    shl eax, 4
    mov eax, [eax + _rows + 1]
    imul eax, edx, 0x348
    mov eax, [eax + _rows + 2]
    lea eax, [ecx + ecx*2]
    lea eax, [ecx + eax*4]
    mov eax, [eax*4 + _rows + 3]
    imul eax, edx, 24
    mov eax, [esi]
    mov eax, [eax + _rows + 4]
    imul eax, edx, 36
    add eax, offset _rows + 5
    ret

# With a frame for exceptions, a helper runs before `this` is saved.
named constructor
    mov eax, offset _never_called
    call _with_finally
    push esi
    mov esi, ecx
    mov [ebp - 16], esi
    call _strides
    mov dword ptr [ecx], offset _vtable
    mov dword ptr [esi], offset _vtable
    mov eax, [ebp - 16]
    mov dword ptr [eax + 12], offset _vtable
    ret

named text_among_code
    .asciz "old linkers merge constants into the code"
.p2align 4, 0xcc
named after_text
    mov eax, offset _text_among_code
    ret

.data
named vtable
    .long _accesses, _strides
named numbers
    .long 1, 2, 3
named unsound_pointer
    .long _accesses + 1
named cells
    .zero 64
named rows
    .zero 64
