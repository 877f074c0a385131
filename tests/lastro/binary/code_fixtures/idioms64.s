# Habits of Microsoft's 64-bit compiler, which reaches tables through the image's base.
.intel_syntax noprefix
.macro named name
.globl \name
\name:
.endm

.text
named start
    lea rdx, [rip + __ImageBase]
    cmp ecx, 1
    ja 3f
    mov eax, [rdx + rcx*4 + jump_table@IMGREL]
    add rax, rdx
    jmp rax
1:  ret
2:  lea rax, [r8 + r8*4]
    mov [rdx + rax*8 + rows@IMGREL + 12], r9d
3:  ret
.p2align 2, 0x90
named jump_table
    .long 1b@IMGREL, 2b@IMGREL

named paths_disagree
    lea rax, [rip + rows]
    test ecx, ecx
    je 1f
    mov rax, rdx
1:  mov eax, [rax + 20]
    ret

named across_a_call
    lea rax, [rip + rows]
    mov rbx, rax
    call start
    mov ecx, [rax + 24]
    mov ecx, [rbx + 28]
    ret

.data
named rows
    .zero 64
