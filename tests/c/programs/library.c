/* The library, as far as every machine has it. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct card { int rank; char suit; };

static int by_rank(const void *a, const void *b) {
    return ((const struct card *) a)->rank - ((const struct card *) b)->rank;
}

static void goodbye(void) { puts("goodbye"); }

static void formats(void) {
    char small[6];
    int length = snprintf(small, sizeof small, "%s%d", "abc", 12345);
    printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%.0d] %s %d\n", 42, 42, -42, 42, 42, 7, 0, small, length);
    printf("[%x|%#X|%#o|%u|%hhd|%hu|%zu|%c|%%]\n", 255, 255, 8, -1, 200, 70000, sizeof small, 'x');
    printf("[%8s|%-8s|%.2s|%*d|%-*d|%.*s|%p]\n", "ab", "ab", "abc", 4, 1, -3, 2, 1, "yz", NULL);
}

static void scanning(void) {
    int a, b, used;
    short half;
    char word[8], rest[8], letter;
    int count = sscanf(" 12,0x1f seven 300x[ab]", "%d,%i %7s %hd%c[%[^]]%n", &a, &b, word, &half, &letter, rest, &used);
    printf("%d: %d %d %s %d %c %s %d\n", count, a, b, word, half, letter, rest, used);
    printf("%d %d %d\n", sscanf("", "%d", &a), sscanf("x", "%d", &a), sscanf("1 2", "%*d %d", &a));
    char *end;
    long number = strtol(" -077z", &end, 0);
    printf("%ld %s %d %lu\n", number, end, atoi("12ab"), strtoul("-1", NULL, 10));
    number = strtol("99999999999", NULL, 10);
    printf("%ld %d\n", number, errno == ERANGE);
}

static void strings(void) {
    char text[32] = "one";
    strncat(strcat(text, ", two"), ";three!", 6);
    printf("%s %s %s %d\n", strchr(text, 't'), strrchr(text, 't'), strstr(text, "wo"), (int) strcspn(text, ";"));
    for (char *token = strtok(text, ", ;"); token; token = strtok(NULL, ", ;"))
        printf("<%c%s>", toupper(*token), token + 1);
    char *copy = strdup("abcdef");
    memmove(copy + 1, copy, 4);
    copy = realloc(copy, 100);
    printf(" %s %d %d\n", copy, strcmp(copy, "ab") < 0, !memcmp(copy, "aab", 3) && isdigit('7') && !isspace('x'));
    free(copy);
}

static void files(void) {
    FILE *file = tmpfile();
    fprintf(file, "%d apples\nsecond line\nlast", 3);
    rewind(file);
    char buffer[8], *line = NULL;
    size_t room;
    int count;
    assert(fscanf(file, "%d ", &count) == 1);
    ungetc('A', file);
    printf("%d %s|", count, fgets(buffer, sizeof buffer, file));
    while (getline(&line, &room, file) > 0)
        fputs(line, stdout);
    printf(" %d %ld\n", feof(file) != 0, ftell(file));
    free(line);
    fclose(file);
    printf("%s\n", fopen("/no/such/file", "r") ? "found" : strerror(errno));
}

int main(void) {
    atexit(goodbye);
    formats();
    scanning();
    strings();
    files();

    struct card hand[] = {{9, 'a'}, {2, 'b'}, {9, 'c'}, {5, 'd'}, {2, 'e'}}, key = {5};
    qsort(hand, 5, sizeof *hand, by_rank);
    for (int i = 0; i < 5; i++)
        putchar(hand[i].suit);
    printf(" %c\n", ((struct card *) bsearch(&key, hand, 5, sizeof *hand, by_rank))->suit);

    int first = rand(), *zeros = calloc(4, sizeof *zeros), copied;
    int *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(&copied, &first, sizeof first);
    srand(2024);
    printf("%d %d %d\n", copied, rand(), zeros[3] + mapped[100]);
    free(zeros);
    munmap(mapped, 4096);
    fflush(stdout);
    write(STDOUT_FILENO, "written\n", 8);
}
