// A small Windows program, built as games of about 2000 were: orders are message objects in a queue, which the next
// tick carries out on whatever is selected. windows_game.toml is its profile.
//
// Slots of Message: 0 destructor, 1 type, 2 serialise, 3 execute.
#include "../../binary/fixtures/stream.h"

#define IMPORT extern "C" __declspec(dllimport)
IMPORT void __stdcall Sleep(u32 time_ms);
IMPORT const char *__stdcall GetCommandLineA();
IMPORT const char *strstr(const char *, const char *);

const u32 TICK_MS = 50, SELECTED_MAX = 8, QUEUED_MAX = 32;
const float STRIDE = 0.5f;
enum Trouble { NONE, CRASH, HANG };

struct Boat {
    int id;
    float x, y, goal_x, goal_y;
    int cargo_tons;
    int fuel;  // The profile lacks it. It falls by one in each tick of sailing.
    Boat *next;
    virtual void advance();
};

struct Harbour {
    Boat *first;
    u32 selected_count;
    int selected[SELECTED_MAX];
    Boat *find(int id);
};

struct Message {
    u8 sender;
    virtual ~Message() {}
    virtual int type() const { return 0; }
    virtual SERIALISE(serialise);
    virtual void execute() = 0;
};

struct Queue {
    u32 count;
    Message *messages[QUEUED_MAX];
    void post(Message *message);
    void drain();
};

extern "C" {
Harbour harbour;
Queue queue;
volatile u32 ticks, time_ms, modal, trouble, faults_handled;
// The latest message, as the program itself would send it.
u8 sent[64];
u32 sent_size;
}

static float towards(float from, float to) {
    return to > from + STRIDE ? from + STRIDE : to < from - STRIDE ? from - STRIDE : to;
}

void Boat::advance() {
    if (x == goal_x && y == goal_y) return;
    x = towards(x, goal_x);
    y = towards(y, goal_y);
    fuel--;
}

OPAQUE Boat *Harbour::find(int id) {
    Boat *boat = first;
    while (boat && boat->id != id) boat = boat->next;
    return boat;
}

OPAQUE void Stream::write(const void *from, u32 size) {
    if (cursor + size > end) { overflowed = true; return; }
    memcpy(cursor, from, size);
    cursor += size;
}

OPAQUE SERIALISE(Message::serialise) {
    u8 kind = type();
    PUT(kind);
    PUT(sender);
}

#define KIND(id) int type() const override { return id; }
#define SENDS(body) SERIALISE(serialise) override { Message::serialise(out); body; }
#define ORDERS(body) \
    void execute() override { \
        for (u32 i = 0; i < harbour.selected_count; i++) \
            if (Boat *boat = harbour.find(harbour.selected[i])) { body; } \
    }

struct Select : Message {
    u8 count;
    int ids[SELECTED_MAX];
    KIND(0x21) SENDS(PUT(count); for (int i = 0; i < count; i++) PUT(ids[i]))
    void execute() override {
        harbour.selected_count = count < SELECTED_MAX ? count : SELECTED_MAX;
        memcpy(harbour.selected, ids, harbour.selected_count * sizeof(int));
    }
};
// It sends its members in another order than they lie in, so the wire cannot be mistaken for the object.
struct Sail : Message {
    short x, y;
    KIND(0x22) SENDS(PUT(y); PUT(x)) ORDERS(boat->goal_x = x; boat->goal_y = y)
};
struct Anchor : Message { KIND(0x23) ORDERS(boat->goal_x = boat->x; boat->goal_y = boat->y) };
struct Load : Message { u32 tons; KIND(0x24) SENDS(PUT(tons)) ORDERS(boat->cargo_tons += tons) };
// Accepted, and then ignored.
struct Scuttle : Message { KIND(0x25) void execute() override {} };

// For messages from the network, which never come. Without it the compiler would leave the classes out.
extern "C" OPAQUE Message *make_message(int type) {
    if (type == 0x21) return new Select;
    if (type == 0x22) return new Sail;
    if (type == 0x23) return new Anchor;
    if (type == 0x24) return new Load;
    if (type == 0x25) return new Scuttle;
    return nullptr;
}

// The queue owns the message, which must come from `allocate_message`.
OPAQUE void Queue::post(Message *message) {
    if (count < QUEUED_MAX) messages[count++] = message;
    else delete message;
}

OPAQUE void Queue::drain() {
    for (u32 i = 0; i < count; i++) {
        Stream out = {sent, sent + sizeof sent};
        messages[i]->serialise(out);
        sent_size = out.cursor - sent;
        messages[i]->execute();
        delete messages[i];
    }
    count = 0;
}

extern "C" {
OPAQUE void *allocate_message(u32 size) { return operator new(size); }

// Each result shows the order of the arguments.
OPAQUE int __cdecl fare(int adults, int children) { return 10 * adults + 3 * children; }
OPAQUE int __stdcall toll(int tons, int rebate) { return 7 * tons - rebate; }
OPAQUE int __fastcall berth(int quay, int row, int place) { return 100 * quay + 10 * row + place; }
OPAQUE double __stdcall crossing_s(float length, double speed) { return length / speed; }

int *volatile nowhere;
OPAQUE void crash() { *nowhere = 1; }
OPAQUE void hang() { for (;;) Sleep(100); }

// A fault that the program handles itself, by structured exception handling.
OPAQUE u32 survive_fault() {
    __try { crash(); } __except (1) { faults_handled++; }
    return faults_handled;
}

OPAQUE void tick() {
    ticks++;
    survive_fault();
    if (trouble == CRASH) crash();
    if (trouble == HANG) hang();
    if (modal) return;
    time_ms += TICK_MS;
    queue.drain();
    for (Boat *boat = harbour.first; boat; boat = boat->next) boat->advance();
}

OPAQUE void add_boat(int id, int x, int y) {
    Boat *boat = new Boat();
    boat->id = id;
    boat->x = boat->goal_x = x;
    boat->y = boat->goal_y = y;
    boat->fuel = 70000 + id;
    boat->next = harbour.first;
    harbour.first = boat;
}

void start() {
    modal = strstr(GetCommandLineA(), "--modal=1") != nullptr;
    add_boat(9, 30, 5);
    add_boat(7, 20, 5);
    add_boat(4, 10, 5);
    for (;;) {
        tick();
        Sleep(1);
    }
}
}
