; IA-32, for NASM. It prints a wrong number, because ecx is not saved around the second call.
global main
extern printf

section .rodata
format: db "fib(6) = %d", 10, 0

section .text
fib:    push ebp
        mov  ebp, esp
        mov  eax, [ebp+8]
        cmp  eax, 2
        jl   .done
        dec  eax
        push eax
        call fib
        add  esp, 4
        mov  ecx, eax
        mov  eax, [ebp+8]
        sub  eax, 2
        push eax
        call fib
        add  esp, 4
        add  eax, ecx
.done:  pop  ebp
        ret

main:   push 6
        call fib
        add  esp, 4
        push eax
        push format
        call printf
        add  esp, 8
        xor  eax, eax
        ret
