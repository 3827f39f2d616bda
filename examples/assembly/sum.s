# SM213: the sum of an array, by recursion. Try: fox run sum.s --call 'sum([4, 5, 6], 3)'
.pos 0x100
start:  ld   $stack, r5
        inca r5
        ld   $-8, r0            # room for two arguments
        add  r0, r5
        ld   $values, r0
        st   r0, 0(r5)
        ld   $count, r0
        ld   (r0), r0
        st   r0, 4(r5)
        gpc  $6, r6
        j    sum
        ld   $8, r1
        add  r1, r5
        ld   $total, r1
        st   r0, (r1)
        halt

# sum(first, count)
sum:    deca r5
        st   r6, (r5)
        ld   8(r5), r0
        beq  r0, done
        dec  r0
        ld   4(r5), r1
        inca r1
        ld   $-8, r2
        add  r2, r5
        st   r1, 0(r5)
        st   r0, 4(r5)
        gpc  $6, r6
        j    sum
        ld   $8, r2
        add  r2, r5
        ld   4(r5), r1
        ld   (r1), r1
        add  r1, r0
done:   ld   (r5), r6
        inca r5
        j    (r6)

.pos 0x1000
count:  .long 3
values: .long 10
        .long 20
        .long 30
total:  .long 0

.pos 0x2000
        .long 0, 31
stack:  .long 0
