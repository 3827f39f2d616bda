// The calls of this program form a tree.
#include <stdio.h>

int square(int side) {
    return side * side;
}

int pyramid(int layers) {
    if (layers == 0)
        return 0;
    int below = pyramid(layers - 1);
    return below + square(layers);
}

int main(void) {
    int blocks = pyramid(2);
    printf("%d\n", blocks + square(3));
    return 0;
}
