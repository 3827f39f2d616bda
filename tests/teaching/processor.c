/* Runs short stretches of code on the real processor. Each record on standard input is a state and
 * its code, and is written to standard output as the code leaves it. */

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* As in processor.rs. */
#define CODE ((unsigned char *)0x200000)
#define MEMORY ((unsigned char *)0x201000)

struct {
  unsigned registers[8], flags, division_failed;
  unsigned char memory[64], code[32];
} state;
unsigned host_stack;
static sigjmp_buf escape;

void run(void), finish(void);
void (*finish_address)(void) = finish;

__asm__(".text\n"
        "run: pushal; movl %esp, host_stack\n"
        "  movl state, %eax; movl state+4, %ecx; movl state+8, %edx; movl state+12, %ebx\n"
        "  movl state+16, %esp; movl state+20, %ebp; movl state+24, %esi; movl state+28, %edi\n"
        "  jmp 0x200000\n"
        "finish:\n"
        "  movl %eax, state; movl %ecx, state+4; movl %edx, state+8; movl %ebx, state+12\n"
        "  movl %esp, state+16; movl %ebp, state+20; movl %esi, state+24; movl %edi, state+28\n"
        "  movl host_stack, %esp; pushfl; popl state+32; popal; ret\n");

static void on_division_error(int signal) { siglongjmp(escape, signal); }

int main(void) {
  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  sigaction(SIGFPE, &(struct sigaction){.sa_handler = on_division_error, .sa_flags = SA_ONSTACK}, NULL);
  int access = PROT_READ | PROT_WRITE | PROT_EXEC, how = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
  if (mmap(CODE, 0x2000, access, how, -1, 0) == MAP_FAILED) return 1;

  /* After the code: jmp [finish_address]. */
  void *slot = &finish_address;
  memcpy(CODE + sizeof state.code, "\xFF\x25", 2);
  memcpy(CODE + sizeof state.code + 2, &slot, 4);

  while (fread(&state, sizeof state, 1, stdin)) {
    memcpy(CODE, state.code, sizeof state.code);
    memcpy(MEMORY, state.memory, sizeof state.memory);
    if (sigsetjmp(escape, 1)) state.division_failed = 1;
    else run();
    memcpy(state.memory, MEMORY, sizeof state.memory);
    fwrite(&state, sizeof state, 1, stdout);
  }
  return 0;
}
