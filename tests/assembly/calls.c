/* Calls of many shapes, with no use of the library, so that it runs as assembly on every machine. */
int table[4] = {3, 1, 4, 1};

int leaf(int a, int b) { return a - b; }

int unused(int a, int b) { return a; }

int many(int a, int b, int c, int d, int e) {
    int first = leaf(a, b), second = leaf(c, d);
    return first + second + e;
}

void fill(int *cells, int count) {
    for (int i = 0; i < count; i++) cells[i] = table[i] * count;
}

int depth(int n) {
    int cells[2];
    fill(cells, 2);
    return n == 0 ? cells[1] : depth(n - 1) + cells[0] / 3;
}

int apply(int (*f)(int, int), int x) { return f(x, 1); }

int main(void) {
    int total = many(9, 2, 8, 3, 1);
    total += depth(2);
    total += unused(1, 2);
    return apply(leaf, total);
}
