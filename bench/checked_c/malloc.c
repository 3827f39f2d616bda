/* Builds, searches and frees a binary search tree. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    unsigned key;
    struct node *left, *right;
};

static struct node *insert(struct node *tree, unsigned key) {
    if (!tree) {
        tree = malloc(sizeof *tree);
        tree->key = key;
        tree->left = tree->right = NULL;
    } else if (key < tree->key) {
        tree->left = insert(tree->left, key);
    } else {
        tree->right = insert(tree->right, key);
    }
    return tree;
}

static int release(struct node *tree) {
    if (!tree)
        return 0;
    int left = release(tree->left), right = release(tree->right);
    free(tree);
    return 1 + (left > right ? left : right);
}

int main(int argc, char **argv) {
    unsigned seed = 1, heights = 0;
    for (int round = atoi(argv[1]); round > 0; round--) {
        struct node *tree = NULL;
        for (int i = 0; i < 40000; i++)
            tree = insert(tree, (seed = seed * 1103515245 + 12345) >> 8);
        heights += release(tree);
    }
    printf("%u\n", heights);
}
