#include <stdio.h>
#include <unistd.h>

static void parse(const char *options, char **words) {
    int count = 0;
    while (words[count])
        count++;
    optind = opterr = 0;
    for (int letter; (letter = getopt(count, words, options)) != -1;)
        printf("%c %s, ", letter, optarg ? optarg : letter == '?' || letter == ':' ? (char[]){optopt, 0} : "-");
    printf("then %d\n", optind);
}

int main(void) {
    parse("ab:c::", (char *[]){"p", "-a", "-bone", "-ab", "two", "-c", "-cthree", "file", NULL});
    parse("ab:", (char *[]){"p", "-xa", "-:", "--", "-a", NULL});
    parse("ab:", (char *[]){"p", "-b", NULL});
    parse(":ab:", (char *[]){"p", "-b", NULL});
    parse("a", (char *[]){"p", "-", NULL});
}
