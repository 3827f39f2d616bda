// `guess` is never set, yet its slot is not blank.
#include <stdio.h>

void unlock(void) {
    int pin = 2718;
}

void snoop(void) {
    int guess;
    printf("%d\n", guess);
}

int main(void) {
    unlock();
    snoop();
    return 0;
}
