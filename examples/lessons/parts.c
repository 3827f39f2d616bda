// A frame has arguments, locals and a way back.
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
