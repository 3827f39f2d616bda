// Run with --machine sm213. The caller builds one part of the frame, and the callee the other.
int fence(int width, int depth) {
    int front = width + width;
    int sides = depth + depth;
    int gate = 1;
    return front + sides - gate;
}

int metres;

int main(void) {
    metres = fence(12, 7);
    return 0;
}
