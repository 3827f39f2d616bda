// `oldest` returns the address of its own local.
int *oldest(int a, int b) {
    int age = a > b ? a : b;
    return &age;
}

int report(int *found, int year) {
    int born = year - 30;
    return born + *found;
}

int main(void) {
    int *found = oldest(31, 58);
    return report(found, 2000);
}
