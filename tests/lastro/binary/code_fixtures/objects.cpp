// Constructors, virtual calls and a switch, for any compiler.
#define OPAQUE __attribute__((noinline))

struct Left {
    virtual int first();
    virtual int second();
    virtual int third();
    long long left;
};
struct Right {
    virtual int fourth();
    virtual int fifth();
};
struct Both : Left, Right {
    Both();
    int fifth() override;
    int use(Left *other);
};

volatile int sink;
int Left::first() { return 1; }
int Left::second() { return 2; }
int Left::third() { return 3; }
int Right::fourth() { return 4; }
int Right::fifth() { return 5; }
int Both::fifth() { return sink; }
OPAQUE Both::Both() { left = sink; }

OPAQUE int Both::use(Left *other) {
    sink = third();
    sink = other->second();
    sink = fourth();
    return 0;
}

// Its two vtable pointers are neighbours, which GCC stores with one instruction.
struct Bare {
    virtual void sixth() {}
};
struct Close : Bare, Right {
    Close();
    int fifth() override { return 6; }
    void sixth() override { sink = 6; }
};
OPAQUE Close::Close() {}

extern "C" OPAQUE void choose(int value) {
    switch (value) {
    case 0: sink = 11; break;
    case 1: sink += 7; break;
    case 2: sink *= 5; break;
    case 3: sink ^= 9; break;
    case 4: sink |= 64; break;
    case 5: sink <<= 3; break;
    }
}

extern "C" void start() {
    Both both;
    choose(both.use(&both));
}
