// Run with -O1, so that variables get registers.
void halve(int *value) {
    *value = *value >> 1;
}

int spread(int size) {
    int whole = size + 1;   // lives across the call
    halve(&size);           // so `size` escapes
    int gap = whole - size; // lives between calls
    return gap + gap;
}

int main(void) {
    return spread(10) - 12;
}
