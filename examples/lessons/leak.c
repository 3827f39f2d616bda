// The only pointer to the block dies with a frame.
#include <stdlib.h>

int total(int first, int second) {
    int *prices = malloc(2 * sizeof(int));
    prices[0] = first;
    prices[1] = second;
    return prices[0] + prices[1];
}

int main(void) {
    int bill = total(4, 9);
    return bill - 13;
}
