/* A stack machine with a `switch`, which counts the steps of Collatz sequences. */
#include <stdio.h>
#include <stdlib.h>

enum opcode { PUSH, LOAD, STORE, ADD, TIMES, HALVE, ODD, SAME, JUMP, JUMP_IF, STOP };

struct instruction {
    unsigned char opcode;
    short operand;
};

struct machine {
    unsigned stack[16], variables[2], *top;
    const struct instruction *next;
};

static const struct instruction collatz[] = {
    {LOAD, 0}, {PUSH, 1}, {SAME, 0},  {JUMP_IF, 22}, {LOAD, 1},  {PUSH, 1},  {ADD, 0},   {STORE, 1},
    {LOAD, 0}, {LOAD, 0}, {ODD, 0},   {JUMP_IF, 15}, {HALVE, 0}, {STORE, 0}, {JUMP, 0},  {PUSH, 3},
    {TIMES, 0}, {PUSH, 1}, {ADD, 0},  {STORE, 0},    {JUMP, 0},  {STOP, 0},  {STOP, 0},
};

static unsigned run(struct machine *m, const struct instruction *code) {
    for (m->next = code, m->top = m->stack;;) {
        struct instruction now = *m->next++;
        switch (now.opcode) {
        case PUSH: *m->top++ = now.operand; break;
        case LOAD: *m->top++ = m->variables[now.operand]; break;
        case STORE: m->variables[now.operand] = *--m->top; break;
        case ADD: m->top--, m->top[-1] += *m->top; break;
        case TIMES: m->top--, m->top[-1] *= *m->top; break;
        case HALVE: m->top[-1] >>= 1; break;
        case ODD: m->top[-1] &= 1; break;
        case SAME: m->top--, m->top[-1] = m->top[-1] == *m->top; break;
        case JUMP: m->next = code + now.operand; break;
        case JUMP_IF:
            if (*--m->top)
                m->next = code + now.operand;
            break;
        default: return m->variables[1];
        }
    }
}

int main(int argc, char **argv) {
    unsigned total = 0;
    for (int start = atoi(argv[1]) * 1500; start > 0; start--) {
        struct machine machine = {.variables = {start, 0}};
        total += run(&machine, collatz);
    }
    printf("%u\n", total);
}
