! LC-2200: Fibonacci numbers. Try: fox run fib.s --call 'fib(12)'
main:   lea  $sp, top
        lw   $sp, 0($sp)
        lea  $a0, n
        lw   $a0, 0($a0)
        lea  $at, fib
        jalr $at, $ra
        lea  $t0, answer
        sw   $v0, 0($t0)
        halt

fib:    addi $sp, $sp, -1
        sw   $fp, 0($sp)
        addi $fp, $sp, 0
        addi $sp, $sp, -2
        sw   $s0, -1($fp)       ! it will hold n
        sw   $s1, -2($fp)       ! it will hold fib(n - 1)
        addi $s0, $a0, 0
        addi $v0, $a0, 0
        addi $t0, $zero, 1
        beq  $a0, $zero, done
        beq  $a0, $t0, done
        addi $a0, $s0, -1
        addi $sp, $sp, -1
        sw   $ra, 0($sp)
        lea  $at, fib
        jalr $at, $ra
        addi $s1, $v0, 0
        addi $a0, $s0, -2
        lea  $at, fib
        jalr $at, $ra
        lw   $ra, 0($sp)
        addi $sp, $sp, 1
        add  $v0, $v0, $s1
done:   lw   $s1, -2($fp)
        lw   $s0, -1($fp)
        addi $sp, $fp, 0
        lw   $fp, 0($sp)
        addi $sp, $sp, 1
        jalr $ra, $zero

top:    .fill 0xA000
n:      .fill 0x7
answer: .fill 0x0
