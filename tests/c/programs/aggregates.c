/* Structs, unions, bit-fields and arrays: initialised, copied, passed and returned. */
#include <stdio.h>

enum suit { CLUBS, HEARTS = 5, SPADES };
struct point { int x, y; };
struct odd { char tag[3]; };
struct wide { short kind; struct point corners[6]; char name[5]; };
struct flags { unsigned on : 1; int level : 5; char letter; unsigned big : 20; enum suit suit : 3; };
union either { int number; struct point point; };

struct wide shape = {2, {[1] = {3, 4}, [5].y = 9}, "box"};
struct flags preset = {1, -3, 'q', 1000000, SPADES};
int *inside = &shape.corners[1].y;
const char *names[] = {"one", "two" + 1};

static struct point swap(struct point p) { return (struct point){p.y, p.x}; }
static struct odd shout(struct odd o) { o.tag[0] -= 32; return o; }
static struct wide grown(struct wide w, int by) { w.corners[5].y += by; return w; }

int main(void) {
    struct point p = swap(swap(swap(shape.corners[1]))), q, *to = &q;
    *to = p.x > p.y ? p : swap(p);
    printf("%d %d %d %d %s\n", p.x, p.y, q.x, *inside, names[1]);

    struct odd odds[2] = {{"ab"}};
    odds[1] = shout(odds[0]);
    struct wide copy = grown(shape, 10);
    printf("%s %s %d %d %s\n", odds[0].tag, odds[1].tag, copy.corners[5].y, shape.corners[5].y, grown(copy, 0).name);

    struct flags f;
    f.level = 15;
    f.level++;
    f.big = preset.big + 100000;
    f.letter = 'z';
    printf("%d %d %c, %d %d %c %d\n", f.level, f.big, f.letter, preset.on, preset.level, preset.letter, preset.suit);

    union either e = {.point = {7, 8}};
    int grid[3][4] = {{1}, [2] = {[3] = 6}}, (*row)[4] = grid + 2;
    printf("%d %d %d %d\n", e.number, (*row)[3], grid[1][2], (int) (&grid[2][3] - &grid[2][0]));
}
