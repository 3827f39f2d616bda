/* A runtime for running the output of `fox asm` as a real 32-bit process.
 *
 *     program LAYOUT stress|roomy [ARG...]
 *
 * It shares nothing with fox. Its collector copies between two spaces, and takes every word of
 * every frame for a root, which holds only if compiled code keeps no dead pointer. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned word;

/* Compiled code passes arguments in eax and edx, and keeps its stack aligned to 4 bytes only. */
#define ENTRY __attribute__((regparm(2), force_align_arg_pointer))
#define SPACE_WORDS (1 << 22)
#define TRUE 0xFFFFFFFFu
#define FALSE 0x7FFFFFFFu

word *fox_heap_end;
static word spaces[2][SPACE_WORDS] __attribute__((aligned(8)));
static word *from_space = spaces[0], *to_space = spaces[1], *next_free;
static word forwarded[SPACE_WORDS];
static int compact, even_sizes, stress, input_count;
static char **inputs;

static word *object(word pointer) { return (word *)(pointer & (even_sizes ? ~7u : ~3u)); }
static int has_tagged_header(word *o) { return (*o & 7) == 3; }
static int is_tuple(word *o) { return !has_tagged_header(o) || !(*o & 8); }
static word *fields(word *o) { return o + (compact ? has_tagged_header(o) : 2); }

static word length(word *o) {
  if (has_tagged_header(o)) return *o >> (is_tuple(o) ? 4 : 5);
  return compact ? 2 : *o / 2;
}

static word size(word *o) {
  word words = fields(o) - o + length(o);
  return words + (even_sizes && words % 2);
}

struct path {
  word *tuple;
  struct path *outer;
};

static void show(FILE *out, word value, struct path *outer) {
  if (value % 2 == 0) { fprintf(out, "%d", (int)value >> 1); return; }
  if (value == TRUE || value == FALSE) { fputs(value == TRUE ? "true" : "false", out); return; }
  struct path here = {object(value), outer};
  if (!is_tuple(here.tuple)) { fputs("<function>", out); return; }
  for (; outer; outer = outer->outer)
    if (outer->tuple == here.tuple) { fputs("(...)", out); return; }
  fputc('(', out);
  for (word i = 0; i < length(here.tuple); i++) {
    if (i) fputs(", ", out);
    show(out, fields(here.tuple)[i], &here);
  }
  fputs(length(here.tuple) == 1 ? ",)" : ")", out);
}

static void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  exit(1);
}

static void wrong_kind(const char *kind, word value) {
  char *text;
  size_t bytes;
  FILE *out = open_memstream(&text, &bytes);
  show(out, value, NULL);
  fclose(out);
  fail("expected a %s but got %.80s", kind, text);
}

ENTRY void fox_not_number(word value) { wrong_kind("number", value); }
ENTRY void fox_not_boolean(word value) { wrong_kind("boolean", value); }
ENTRY void fox_not_tuple(word value) { wrong_kind("tuple", value); }
ENTRY void fox_not_function(word value) { wrong_kind("function", value); }
ENTRY void fox_bad_index(int index) { fail("tuple index too %s.", index < 0 ? "small" : "large"); }
ENTRY void fox_negative_size(void) { fail("array size too small"); }
ENTRY void fox_huge_size(void) { fail("out of memory"); }
ENTRY void fox_overflow(void) { fail("arithmetic overflow."); }
ENTRY void fox_division_by_zero(void) { fail("division by zero"); }

ENTRY void fox_wrong_arity(word function, word given) {
  fail("arity mismatch: the function takes %u, not %u", fields(object(function))[1] / 2, given / 2);
}

ENTRY word fox_print(word value) {
  show(stdout, value, NULL);
  putchar('\n');
  return value;
}

ENTRY word fox_input(int position) {
  position >>= 1;
  if (position < 0 || position >= input_count) fail("input %d was not given", position);
  char *text = inputs[position];
  return !strcmp(text, "true") ? TRUE : !strcmp(text, "false") ? FALSE : (word)atoi(text) * 2;
}

static void evacuate(word *slot) {
  word *old = object(*slot);
  if ((*slot & 3) != 1 || old < from_space || old >= from_space + SPACE_WORDS) return;
  word *copy = &forwarded[old - from_space];
  if (!*copy) {
    *copy = (word)memcpy(next_free, old, 4 * size(old));
    next_free += size(old);
  }
  *slot = *copy + (*slot - (word)old);
}

/* Returns the new heap pointer. */
__attribute__((force_align_arg_pointer))
word *collect(word *wanted_end, word *heap_pointer, word *top, word *frame) {
  next_free = to_space;
  for (; frame; top = frame + 2, frame = (word *)*frame)
    while (top < frame) evacuate(top++);
  for (word *o = to_space; o < next_free; o += size(o))
    for (word i = 0; i < length(o); i++) evacuate(fields(o) + i);

  word used = heap_pointer - from_space, wanted = wanted_end - heap_pointer;
  memset(forwarded, 0, 4 * used);
  memset(from_space, 0xED, 4 * used);
  word *emptied = from_space;
  from_space = to_space, to_space = emptied;
  if (next_free - from_space + wanted > SPACE_WORDS) fail("out of memory");
  fox_heap_end = stress ? next_free + wanted : from_space + SPACE_WORDS;
  return next_free;
}

word enter(word *heap);

__asm__(".text\n"
        ".globl fox_collect\n"
        "fox_collect: leal 4(%esp), %edx; pushl %ebp; pushl %edx; pushl %esi; pushl %eax\n"
        "  call collect; addl $16, %esp; movl %eax, %esi; ret\n"
        "enter: pushl %ebp; pushl %esi; movl 12(%esp), %esi; xorl %ebp, %ebp\n"
        "  call fox_main; popl %esi; popl %ebp; ret\n");

int main(int argc, char **argv) {
  compact = !strcmp(argv[1], "compact");
  even_sizes = strcmp(argv[1], "course") != 0;
  stress = !strcmp(argv[2], "stress");
  inputs = argv + 3, input_count = argc - 3;
  fox_heap_end = from_space + (stress ? 0 : SPACE_WORDS);
  fox_print(enter(from_space));
  return 0;
}
