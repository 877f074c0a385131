/* A small program to drive: boats that sail where messages tell them, and a screen that freezes them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct Boat { int32_t id, kind, side; float x, y, goal; int32_t hull, cargo; struct Boat *next; };
struct Message { int32_t kind, boat; float x; };

uint32_t ticks, time_ms, seed;
uint8_t is_modal, is_online, is_paused, is_deaf;
int32_t launched, fare = 7;
struct Boat *boats;
char title[16] = "Ferry";

void set_seed(uint32_t given) { seed = given; }

struct Boat *boat_by_id(int32_t id) {
    struct Boat *boat = boats;
    while (boat && boat->id != id) boat = boat->next;
    return boat;
}

int32_t launch_boat(int32_t kind, int32_t side, float x, float y) {
    struct Boat **last = &boats;
    while (*last) last = &(*last)->next;
    *last = malloc(sizeof **last);
    **last = (struct Boat){++launched, kind, side, x, y, x, 30, 7000, NULL};
    return launched;
}

void scrape(struct Boat *boat, int32_t depth) { boat->hull -= depth; }

void handle(struct Message *message) {
    struct Boat *boat = boat_by_id(message->boat);
    if (boat && message->kind == 1) boat->goal = message->x;
    if (boat && message->kind == 2) launch_boat(boat->kind, boat->side, boat->x, boat->y + 10);
    if (message->kind == 3) is_modal = 1;
}

double scale(double value, int64_t factor) { return value * factor; }
void crash(void) { fputs("the hull gave way\n", stderr); abort(); }
void hang(void) { for (;;) sleep(1); }

void tick(void) {
    ticks++;
    if (is_modal || is_paused) return;
    time_ms += 50;
    for (struct Boat **link = &boats; *link;) {
        struct Boat *boat = *link;
        if (boat->x < boat->goal) boat->x += boat->kind, boat->cargo -= 3;
        if (boat->x >= 500) scrape(boat, 10);
        if (boat->x >= 900) crash();
        if (boat->hull <= 0) *link = boat->next; else link = &boat->next;
    }
}

void fetch_input(void) {}

int main(int count, char **arguments) {
    set_seed(1);
    launch_boat(1, 0, 0, 0);
    for (;;) {
        fetch_input();
        if (!is_deaf) tick();
        if (count > 1 || is_deaf) usleep(1000);
    }
}
